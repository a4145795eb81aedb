import pytest

from cellsight.models.backend import Mark
from cellsight.nodes.overlap import Overlap
from cellsight.nodes.shortlist import Shortlist
from cellsight.tables.layout import Layout
from cellsight.tables.periods import runs_backwards, timing
from cellsight.tables.programs.syntax import Column, Row
from cellsight.tables.table import Table

ROWS = [
    ["Item", "Qty", "Earnings per share", "GDP", "Disabilities"],
    ["Cups", "4", "6", "1", "2"],
    ["Pens", "5", "1", "7", "3"],
]
LAYOUT = Layout(Table.from_rows(ROWS))


@pytest.mark.parametrize(
    ("question", "col"),
    [("quantity of cups", 1), ("EPS of cups", 2), ("gross domestic product", 3), ("dsabilities", 4)],
)
def test_a_header_is_found_through_its_kin(question, col):
    overlap = Overlap(question, LAYOUT)
    assert max(overlap.vocabulary.columns, key=overlap.scores.get) == Column(col)
    assert Mark.SIMILAR in dict(overlap.mark(ROWS[0][col])).values()


def test_a_terse_cell_is_quoted_with_its_header():
    layout = Layout(Table.from_rows([["Layers", "Heads", "Score"], ["4", "2", "0.9"], ["2", "4", "0.8"]]))
    assert Overlap("4 layers and 2 heads", layout).describe(Row(1), 8) == "Layers 4 | Heads 2"


@pytest.mark.parametrize(
    ("late", "early"), [("2023", "2019"), ("FY24", "FY23"), ("Q1 2024", "Q4 2023"), ("June", "May"), ("H2", "H1")]
)
def test_periods_are_ordered_wherever_their_columns_stand(late, early):
    layout = Layout(
        Table.from_rows([["Item", late, early, "Margin"], ["Cups", "4", "6", "1"], ["Pens", "5", "1", "2"]])
    )
    assert timing(layout, map(Column, layout.columns)) == {Column(1): "late", Column(2): "early"}
    odds = {Row(1): 3.0, Column(1): 3.0, Column(2): 2.0}
    assert f"late: {late}" in Shortlist(Overlap("change in cups", layout), odds).prompt().text


def test_a_row_labelled_by_a_date_shows_what_it_is_about():
    rows = [["Date", "Payee", "Paid"], ["27 Oct", "Pharmacy", "12.50"], ["29 Oct", "Bakery", "3.10"]]
    assert Overlap("the chemist?", Layout(Table.from_rows(rows))).describe(Row(1), 8) == "27 Oct | Pharmacy"


@pytest.mark.parametrize(("years", "backwards"), [("2021 2020 2018", True), ("2018 2020 2021", False)])
def test_a_table_that_runs_backwards_in_time_is_noticed(years, backwards):
    rows = [["Chair", "From"], *zip(("Ada", "Bo", "Cy"), years.split(), strict=True)]
    assert runs_backwards(Layout(Table.from_rows(rows))) == backwards
