from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from cellsight.tables.reading.grids.grid import read_grid
from cellsight.tables.reading.recognition.ocr import Ocr
from cellsight.tables.reading.words import Word

OCR = Ocr()
SIZE = 16
FONT = ImageFont.load_default(SIZE)
LEADING = 19
SALES = [["Branch", "Sales", "Change"], ["North Quay", "1,204", "-37"], ["Elm", "", "6"], ["Harbour", "98", "-"]]


class Drawing:
    """A table's picture, with the words that a text layer would give for it."""

    def __init__(self, widths, heights, top=40):
        self.xs, self.ys = np.cumsum([20, *widths]).tolist(), np.cumsum([top, *heights]).tolist()
        self.image = Image.new("RGB", (self.xs[-1] + 20, self.ys[-1] + 50), "white")
        self.pen = ImageDraw.Draw(self.image)
        self.words = []

    def write(self, x, y, text, ink="black"):
        for word in text.split(" "):
            width = FONT.getlength(word)
            if word:
                self.pen.text((x, y), word, ink, FONT, anchor="lm")
                self.words.append(Word(word, x, y - SIZE / 2, x + width, y + SIZE / 2))
            x += width + 0.28 * SIZE

    def put(self, row, col, text, rows=1, cols=1, align=None, top=False, ink="black"):
        left, right = self.xs[col] + 8, self.xs[col + cols] - 8
        lines = text.split("\n")
        middle = (self.ys[row] + self.ys[row + rows] - LEADING * (len(lines) - 1)) / 2
        for index, line in enumerate(lines):
            spare = right - left - FONT.getlength(line)
            x = left + spare * (bool(col) if align is None else align)
            self.write(x, (self.ys[row] + 14 if top else middle) + index * LEADING, line, ink)

    def fill(self, rows, first=0, **options):
        for row, texts in enumerate(rows, first):
            for col, text in enumerate(texts):
                self.put(row, col, text, **options)
        return self

    def rule(self, row, first=0, stop=-1, inset=0):
        self.pen.line((self.xs[first] + inset, self.ys[row], self.xs[stop] - inset, self.ys[row]), "#555555")

    def box(self, row, col, rows=1, cols=1, **options):
        self.pen.rectangle((self.xs[col], self.ys[row], self.xs[col + cols], self.ys[row + rows]), **options)

    def read(self):
        return read_grid(np.array(self.image), OCR.words(np.array(self.image)))

    def read_layer(self, region=None):
        return read_grid(np.array(self.image), self.words, region)


def texts(grid):
    return [[cell.text for cell in grid.cells if cell.row == row] for row in range(grid.cells[-1].row + 1)]


def spans(grid):
    large = (cell for cell in grid.cells if cell.row_span * cell.col_span > 1)
    return {cell.text: (cell.row, cell.col, cell.row_span, cell.col_span) for cell in large}


def sales(style):
    drawing = Drawing([120, 70, 80], [28] * 4)
    if style == "ruled":
        for row, col in product(range(4), range(3)):
            drawing.box(row, col, outline="#888888")
    elif style == "striped":
        drawing.box(0, 0, cols=3, fill="#204060")
        drawing.box(2, 0, cols=3, fill="#e8eef6")
    elif style == "three rules":
        for row in (0, 1, 4):
            drawing.rule(row)
    return drawing.fill(SALES[:1], ink="white" if style == "striped" else "black").fill(SALES[1:], first=1)


@pytest.mark.parametrize("style", ["ruled", "striped", "three rules", "borderless"])
def test_each_style_with_its_title_and_note(style):
    drawing = sales(style)
    drawing.write(20, 20, "Sales by branch in March")
    drawing.write(20, drawing.ys[-1] + 20, "Source: the tills")
    grid = drawing.read()
    assert texts(grid) == SALES
    assert (grid.header_rows, grid.title, grid.notes) == (1, "Sales by branch in March", ("Source: the tills",))


def test_boxes_are_whole_cells_in_the_picture_and_not_the_region():
    drawing = sales("ruled")
    for cell in drawing.read_layer(region=(10, 30, 300, 170)).cells:
        true = (drawing.xs[cell.col], drawing.ys[cell.row], drawing.xs[cell.col + 1], drawing.ys[cell.row + 1])
        assert cell.box == pytest.approx(true, abs=2)


def test_a_title_row_inside_the_frame_is_the_title():
    drawing = Drawing([120, 70, 80], [28] * 5).fill(SALES, first=1)
    drawing.box(0, 0, cols=3, outline="black")
    drawing.put(0, 0, "March", cols=3, align=0.5)
    for row, col in product(range(1, 5), range(3)):
        drawing.box(row, col, outline="black")
    grid = drawing.read()
    assert (grid.title, texts(grid), grid.header_rows) == ("March", SALES, 1)


@pytest.mark.parametrize("values", [["$4.50", "$12.00", "$0.75"], ["9:15 A.M.", "10:40 A.M.", "1:05 P.M."]])
def test_a_list_has_no_header(values):
    rows = [list(row) for row in zip(["ferry", "night bus", "tram"], values, strict=True)]
    grid = Drawing([120, 110], [28] * 3).fill(rows).read()
    assert (texts(grid), grid.header_rows) == (rows, 0)


def test_years_head_their_columns():
    rows = [["Item", "2022", "2023"], ["Rent", "1,410", "1,520"], ["Fuel", "388", "402"]]
    assert Drawing([90, 70, 70], [28] * 3).fill(rows).read_layer().header_rows == 1


@pytest.mark.parametrize("underlined", [False, True])
def test_group_headings_span_their_columns(underlined):
    drawing = Drawing([100] + [70] * 5, [28] * 5)
    drawing.put(0, 0, "Club", rows=2)
    drawing.put(0, 1, "Home", cols=3, align=0.5)
    drawing.put(0, 4, "Away", cols=2, align=0.5)
    drawing.fill([["", "Won", "Drawn", "Lost", "Won", "Lost"]], first=1, align=0.5)
    drawing.fill([[club, "12", "3", "4", "10", "9"] for club in ("Ash", "Birch", "Cedar")], first=2, align=0.5)
    if underlined:
        drawing.rule(1, 1, 4, inset=5)
        drawing.rule(1, 4, 6, inset=5)
    grid = drawing.read()
    assert grid.header_rows == 2
    assert spans(grid) == {"Club": (0, 0, 2, 1), "Home": (0, 1, 1, 3), "Away": (0, 4, 1, 2)}


@pytest.mark.parametrize("top", [False, True])
@pytest.mark.parametrize("padding", [0, 9])
def test_wrapped_text_is_one_cell(top, padding):
    rows = [["Item", "Cost"], ["Rent", "410"], ["Repairs to the roof and\ngutters", "75"], ["Fuel", "38"], ["Tax", "9"]]
    drawing = Drawing([190, 60], [LEADING * (row[0].count("\n") + 1) + padding for row in rows])
    assert texts(drawing.fill(rows, top=top).read_layer()) == [[a.replace("\n", " "), b] for a, b in rows]


def test_labels_span_the_rows_that_they_are_centred_on():
    drawing = Drawing([90, 70, 70], [28] * 6).fill([["Club", "Year", "Goals"]])
    drawing.fill([["", str(2001 + row), str(7 * row)] for row in range(5)], first=1)
    drawing.put(1, 0, "Ash", rows=2)
    drawing.put(3, 0, "Birch", rows=3)
    assert spans(drawing.read_layer()) == {"Ash": (1, 0, 2, 1), "Birch": (3, 0, 3, 1)}


def test_sections_and_indents():
    rows = [
        ["Group", "Share"],
        ["Age", ""],
        ["   Young", "41"],
        ["      Under ten", "9"],
        ["   Old", "59"],
        ["All", "100"],
    ]
    grid = Drawing([150, 70], [28] * 6).fill(rows).read()
    assert texts(grid) == [[label.strip(), value] for label, value in rows]
    assert [cell.indent for cell in grid.cells if cell.col == 0] == [0, 0, 1, 2, 1, 0]


def test_currency_signs_join_their_figures_and_leaders_go():
    drawing = Drawing([170, 90, 90], [24] * 3)
    drawing.fill(
        [["", "2022", "2023"], ["Cash ..................", "1,200", "(35)"], ["Debt . . . . . . . .", "80", "95"]]
    )
    for col in (1, 2):
        drawing.put(1, col, "$", align=0)
    assert texts(drawing.read_layer())[1:] == [["Cash", "$1,200", "$(35)"], ["Debt", "80", "95"]]


def test_a_stem_and_leaf_plot_keeps_every_leaf_and_empty_row():
    rows = [["Stem", "Leaf"], ["1", "0 0 0 4"], ["2", ""], ["3", "1 1 7 8 9"], ["4", "5"]]
    drawing = Drawing([60, 120], [24] * 5).fill(rows, align=0)
    drawing.rule(1)
    drawing.pen.line((drawing.xs[1], drawing.ys[0], drawing.xs[1], drawing.ys[-1]), "black", 2)
    grid = drawing.read()
    assert (texts(grid), grid.header_rows) == (rows, 1)


def test_narrow_gaps_part_columns():
    rows = [["Site", "Jan", "Feb"], ["Ashby", "640", "614"], ["Leven", "858", "439"], ["Orton", "929", "396"]]
    assert texts(Drawing([62, 38, 38], [20] * 4).fill(rows).read()) == rows


@pytest.mark.parametrize(("score", "expected"), [(0.9, "0"), (1.0, "O")])
def test_a_recognised_letter_o_among_figures_is_a_zero(score, expected):
    drawing = Drawing([90, 70], [28] * 4).fill([["Club", "Wins"], ["Ash", "12"], ["Birch", "O"], ["Cedar", "7"]])
    drawing.words = [replace(word, score=score) for word in drawing.words]
    assert texts(drawing.read_layer())[2] == ["Birch", expected]


def test_a_hundred_rows_by_thirty_columns_lose_no_cell():
    rows = [[f"W{col}" for col in range(11, 41)]] + [[str(row * col % 23) for col in range(30)] for row in range(99)]
    assert texts(Drawing([50] * 30, [22] * 100).fill(rows).read()) == rows


@pytest.mark.parametrize("columns", [1, 2])
def test_prose_is_no_table(columns):
    rows = [["the tide came in and went out again"] * columns] * 6
    assert Drawing([300] * columns, [LEADING] * 6).fill(rows, align=0).read_layer() is None


def test_blank_and_mottled_pictures_are_no_tables():
    mottle = Image.fromarray(np.random.default_rng(0).integers(0, 256, (20, 30, 3), np.uint8)).resize((300, 200))
    for pixels in (np.full((200, 300, 3), 255, np.uint8), np.array(mottle)):
        assert read_grid(pixels, OCR.words(pixels)) is None
