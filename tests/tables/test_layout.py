import pytest

from cellsight.tables.layout import Layout
from cellsight.tables.table import Cell, Table

STATEMENT = [
    ["(in millions)", "Year ended", ""],
    ["", "2023", "2022"],
    ["Assets", "", ""],
    ["  Cash", "10", "20"],
    ["  Stock", "30", "40"],
    ["Total assets", "40", "70"],
    ["Debt", "5", "6"],
]


def lay_out(rows, header_rows=1):
    return Layout(Table.from_rows(rows, header_rows))


def test_a_row_of_years_joins_the_header():
    layout = lay_out(STATEMENT)
    assert (layout.header_rows, layout.column_path(1)) == (2, "Year ended > 2023")


def test_years_that_are_data_stay_in_the_body():
    assert lay_out([["Band", "Formed", "Split"], ["Ash", "1992", "2001"], ["Oak", "1985", "1999"]]).header_rows == 1


def test_a_heading_groups_its_indented_rows():
    layout = lay_out(STATEMENT)
    assert layout.sections == {2}
    assert [layout.row_path(row) for row in (4, 6)] == ["Assets > Stock", "Debt"]


def test_a_heading_without_indents_lasts_until_the_next():
    layout = lay_out([["", "n"], ["Men", ""], ["young", "1"], ["Women", ""], ["young", "2"], ["old", "3"]])
    assert [layout.row_path(row) for row in layout.rows] == ["Men > young", "Women > young", "Women > old"]


def test_a_merged_header_names_every_column_under_it():
    cells = (Cell(0, 0, "Team", row_span=2), Cell(0, 1, "Goals", col_span=2), Cell(1, 1, "For"), Cell(1, 2, "Against"))
    layout = Layout(Table((*cells, Cell(2, 0, "Ayr"), Cell(2, 1, "3"), Cell(2, 2, "1")), header_rows=2))
    assert [layout.column_path(col) for col in layout.columns] == ["Team", "Goals > For", "Goals > Against"]


def test_totals_are_not_data():
    layout = lay_out(STATEMENT)
    assert (layout.total_rows, layout.data_rows) == ({5: [3, 4]}, [3, 4, 6])
    assert lay_out([["", "A", "B", "Total"], ["x", "1", "2", "3"]]).data_columns == [1, 2]


def test_a_total_is_known_by_its_sums_without_a_label():
    rows = [["", "A", "B"], ["x", "1", "5"], ["y", "2", "7"], ["z", "4", "9"]]
    assert lay_out([*rows, ["Europe", "7", "21"]]).data_rows == [1, 2, 3]
    assert lay_out([*rows, ["Europe", "7", "20"]]).data_rows == [1, 2, 3, 4]


def test_a_total_that_does_not_add_up_is_reported():
    layout = lay_out(STATEMENT)
    assert layout.broken_totals(3, 1) == []
    assert [cell.text for cell in layout.broken_totals(3, 2)] == ["20", "40", "70"]


def test_a_column_that_numbers_the_rows_is_not_their_label():
    layout = lay_out([["Rank", "Rider", "Time"], ["1", "Ana", "1:02:03"], ["2", "Bo", "—"]])
    assert (layout.label_column, layout.kinds, layout.row_path(2)) == (1, ["number", "text", "duration"], "Bo")


def test_the_stated_scale():
    assert lay_out(STATEMENT).scale(3, 1) == "million"
    assert [lay_out([["", head], ["x", "1"]]).scale(1, 1) for head in ("$'000", "Over 5,000")] == ["thousand", ""]


def test_a_single_row_is_data():
    assert lay_out([["Cups", "4"]]).rows == [0]


def test_a_label_printed_once_names_the_rows_below_it():
    rows = [["Club", "Season", "Goals"], ["Arden", "2021", "4"], ["", "2022", "9"], ["", "", "13"]]
    layout = Layout(Table.from_rows(rows))
    assert [layout.row_path(row) for row in (1, 2, 3)] == ["Arden", "Arden", ""]


def test_a_column_of_changes_is_not_one_more_year():
    layout = Layout(Table.from_rows([["", "2023", "2022", "% Change"], ["Sales", "110", "100", "10%"]]))
    assert layout.data_columns == [1, 2]


@pytest.mark.parametrize(("label", "total"), [("All ages", True), ("All Saints", False), ("All other", False)])
def test_a_last_row_for_all_of_them_is_a_total(label, total):
    layout = Layout(Table.from_rows([["Group", "Rate"], ["Young", "4"], ["Old", "9"], [label, "6"]]))
    assert (3 in layout.total_rows) == total


def test_a_group_ends_at_its_named_total_and_a_subtotal_needs_no_label():
    rows = [
        ["", "2023", "2022"],
        ["Sales:", "", ""],
        ["Cups", "4", "5"],
        ["Pens", "6", "2"],
        ["Total sales", "10", "7"],
    ]
    rows += [["Rent", "3", "1"], ["Wages", "5", "4"], ["", "8", "5"], ["Tax", "1", "1"]]
    layout = Layout(Table.from_rows(rows))
    assert [layout.row_path(row) for row in (3, 5)] == ["Sales: > Pens", "Rent"]
    assert layout.data_rows == [2, 3, 5, 6, 8]
