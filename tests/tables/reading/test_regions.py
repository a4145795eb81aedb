"""Finding tables on whole pages, from the text layer and from a scan of the same page."""

import pytest

RAINFALL = [["Month", "Rain", "Sun"], ["March", "61", "118"], ["April", "47", "165"], ["May", "52", "203"]]


@pytest.fixture(params=["text", "scan"])
def tables_of(request, reader):
    def read(pdf):
        document = reader.open(pdf.bytes())
        return (document if request.param == "text" else reader.open(document.render(1))).tables()

    return read


def test_tables_among_prose_keep_their_titles_and_notes(new_pdf, harvest, tables_of, rows_of):
    pdf = new_pdf()
    pdf.prose(72, 72, 460, 3)
    pdf.text(72, 130, "Table 1. Fruit picked")
    pdf.text(72, 144, "(in thousands)")
    pdf.table(72, 166, harvest)
    pdf.text(72, 248, "Source: growers")
    pdf.prose(72, 280, 460, 3)
    pdf.table(72, 350, RAINFALL, ruled=True)
    pdf.text(72, 420, "Table 2. Spring weather")
    first, second = tables_of(pdf)
    assert (rows_of(first), first.title) == (harvest, "Table 1. Fruit picked")
    assert first.notes == ("(in thousands)", "Source: growers")
    assert (rows_of(second), second.title) == (RAINFALL, "Table 2. Spring weather")


def test_a_table_in_one_of_two_columns(new_pdf, harvest, tables_of, rows_of):
    pdf = new_pdf()
    pdf.prose(60, 72, 235, 14)
    pdf.table(320, 80, harvest)
    pdf.prose(320, 180, 235, 5)
    assert [rows_of(table) for table in tables_of(pdf)] == [harvest]


def test_ruled_tables_side_by_side(new_pdf, harvest, tables_of, rows_of):
    pdf = new_pdf()
    pdf.text(60, 78, "Fruit")
    pdf.table(60, 100, harvest, step=70, ruled=True)
    pdf.text(330, 78, "Weather")
    pdf.table(330, 100, RAINFALL, step=70, ruled=True)
    assert [(table.title, rows_of(table)) for table in tables_of(pdf)] == [("Fruit", harvest), ("Weather", RAINFALL)]


def test_stacked_tables_with_the_same_columns(new_pdf, harvest, tables_of, rows_of):
    pdf = new_pdf()
    pdf.table(72, 100, harvest)
    pdf.text(72, 205, "Weather")
    pdf.table(72, 225, RAINFALL)
    assert [rows_of(table) for table in tables_of(pdf)] == [harvest, RAINFALL]


def test_a_sideways_table_on_an_upright_page(new_pdf, harvest, tables_of, rows_of):
    rows = [*harvest, *([f"Lower {label}", *values] for label, *values in harvest[1:])]
    pdf = new_pdf()
    pdf.prose(72, 72, 460, 5)
    pdf.canvas.translate(900, 200)
    pdf.canvas.rotate(90)
    pdf.table(0, 100, rows, step=110, ruled=True)
    (table,) = tables_of(pdf)
    assert rows_of(table) == rows
    assert table.cells[0].box.y1 > table.cells[2].box.y1


def test_dot_leaders_do_not_rule_rows(new_pdf, harvest, tables_of, rows_of):
    pdf = new_pdf()
    pdf.table(72, 100, [harvest[0], *([f"{label} {'.' * 30}", *values] for label, *values in harvest[1:])], step=150)
    assert [rows_of(table) for table in tables_of(pdf)] == [harvest]


def test_columns_of_prose_and_lists_are_no_tables(new_pdf, tables_of):
    pdf = new_pdf()
    pdf.text(60, 40, "Annual report")
    pdf.text(520, 40, "12")
    pdf.prose(60, 72, 235, 6)
    pdf.prose(320, 72, 235, 6)
    for number in range(1, 4):
        pdf.text(60, 160 + 16 * number, f"{number}.")
        pdf.prose(90, 160 + 16 * number, 400, 1)
    assert tables_of(pdf) == ()
