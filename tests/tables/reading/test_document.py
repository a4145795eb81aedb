"""Tables over several pages, and the search of a long file."""

import pytest

from cellsight.tables.reading import document as document_module

HEADER = ["Route", "Stops", "Riders"]


def routes(first, count):
    return [[f"Line {number}", str(number % 17 + 3), str(1000 + 7 * number)] for number in range(first, first + count)]


@pytest.mark.parametrize("repeats", [True, False])
@pytest.mark.parametrize("ruled", [True, False])
def test_a_continued_table_is_one_table_from_any_of_its_pages(reader, new_pdf, rows_of, repeats, ruled):
    pdf = new_pdf()
    for page, rows in enumerate([routes(0, 38), routes(38, 38), routes(76, 4)], 1):
        pdf.text(72, 36, f"Transport review, page {page}")
        if page == 1:
            pdf.text(72, 80, "Bus routes")
        pdf.table(72, 104, [HEADER, *rows] if repeats or page == 1 else rows, ruled=ruled)
        pdf.text(300, 765, str(page))
        pdf.next_page()
    document = reader.open(pdf.bytes())
    (table,) = document.tables(2)
    assert (table.title, rows_of(table)) == ("Bus routes", [HEADER, *routes(0, 80)])
    assert [cell.page for cell in table.cells if cell.text in ("Line 37", "Line 38", "Line 79")] == [1, 2, 3]
    assert document.tables(1) == document.tables(3) == document.tables() == (table,)
    assert document.reread(table.cells[-1:]) == ["1553"]


@pytest.mark.parametrize("rows", [routes(38, 1), routes(38, 2)])
def test_a_last_row_or_two_alone_on_a_page_are_not_lost(reader, new_pdf, rows_of, rows):
    pdf = new_pdf()
    pdf.table(72, 104, [HEADER, *routes(0, 38)])
    pdf.next_page()
    pdf.table(72, 72, rows)
    pdf.prose(72, 140, 460, 4)
    document = reader.open(pdf.bytes())
    assert [rows_of(table)[39:] for table in document.tables(1)] == [rows]
    assert document.tables(2) == document.tables(1)


@pytest.mark.parametrize(
    ("title", "header"),
    [("Routes in district 2", HEADER), ("Table 2. Routes", HEADER), ("", ["Depot", "Buses", "Drivers"])],
)
def test_a_new_table_on_the_next_page_stays_apart(reader, new_pdf, title, header):
    pdf = new_pdf()
    pdf.text(72, 80, "Table 1. Routes in district 1")
    pdf.table(72, 104, [HEADER, *routes(0, 38)])
    pdf.next_page()
    pdf.text(72, 80, title)
    pdf.table(72, 104, [header, *routes(38, 5)])
    assert [table.row_count for table in reader.open(pdf.bytes()).tables()] == [39, 6]


def test_a_long_file_is_read_only_where_the_question_points(reader, new_pdf, monkeypatch):
    pdf = new_pdf()
    for page in range(1, 41):
        pdf.prose(72, 72, 460, 3)
        pdf.text(72, 130, f"Table {page}. {'Night ferries' if page == 27 else 'Bus routes'}")
        pdf.table(72, 150, [HEADER, *routes(page, 4)])
        pdf.next_page()
    pages, read_page = [], document_module.read_page
    monkeypatch.setattr(document_module, "read_page", lambda *args: pages.append(args[2]) or read_page(*args))
    tables = reader.open(pdf.bytes()).tables_about("How many riders do the night ferries have?")
    assert tables[0].title == "Table 27. Night ferries"
    assert len(pages) < 10
