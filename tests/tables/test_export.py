import csv
import io
import json

import pytest
from PIL import Image

from cellsight.tables.box import Box
from cellsight.tables.export import draw_grid, to_csv, to_json
from cellsight.tables.table import Cell, Table

TWO_PAGES = Table(
    (
        Cell(0, 0, "Year", col_span=2, box=Box(100, 100, 500, 200), page=2),
        Cell(1, 0, "2023", box=Box(100, 600, 300, 700), page=3),
        Cell(1, 1, 'a, "b"', box=Box(300, 600, 500, 700), page=3),
    ),
    title="Years",
    notes=("in thousands",),
)


def test_json_has_the_table_and_each_cells_page():
    (table,) = json.loads(json.dumps(to_json([TWO_PAGES])))
    cells = table.pop("cells")
    assert table == {
        "page": 2,
        "box": [100, 100, 500, 200],
        "title": "Years",
        "header_rows": 1,
        "notes": ["in thousands"],
    }
    assert cells[1] == {
        "row": 1,
        "col": 0,
        "row_span": 1,
        "col_span": 1,
        "text": "2023",
        "box": [100, 600, 300, 700],
        "page": 3,
    }


def test_csv_keeps_the_grid():
    assert list(csv.reader(io.StringIO(to_csv(TWO_PAGES)))) == [["Year", ""], ["2023", 'a, "b"']]


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ("=1+1", "'=1+1"),
        ("\t=1+1", "'=1+1"),
        ("+A1", "'+A1"),
        ("-2+3", "'-2+3"),
        ("@SUM(A1)", "'@SUM(A1)"),
        ("a;=1+1", "a;'=1+1"),
        ("-1,204.5", "-1,204.5"),
        ("-3%", "-3%"),
        ("-", "-"),
        ("4; -5", "4; -5"),
    ],
)
def test_csv_text_never_becomes_a_formula(text, written):
    assert next(csv.reader(io.StringIO(to_csv(Table((Cell(0, 0, text),)))))) == [written]


def test_the_grid_is_drawn_on_a_copy_of_its_own_page():
    page = Image.new("RGB", (999, 999), "white")
    drawn = draw_grid(page, [TWO_PAGES], 3)
    assert drawn.getpixel((100, 650)) != (255, 255, 255)
    assert drawn.getpixel((100, 150)) == page.getpixel((100, 650)) == (255, 255, 255)
