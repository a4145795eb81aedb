from dataclasses import replace

import numpy as np
import pytest

from cellsight.tables.reading.grids.grid import read_grid
from cellsight.tables.reading.monospace import monospace_pitch
from cellsight.tables.reading.reader import Reader
from cellsight.tables.reading.recognition.lookalikes import mend_lookalikes
from cellsight.tables.reading.recognition.strips import Strip
from cellsight.tables.reading.recognition.transcripts import spell, to_words
from cellsight.tables.reading.words import Word
from cellsight.tables.table import Table
from cellsight.training.rendering.drawing import draw
from cellsight.training.rendering.styles import CENTRE, TOP, Style

READER = Reader()
EM = 20
SEVEN = ["########", "......##", ".....##.", ".....##.", "....##..", "....##..", "...##...", "...##...", "..##...."]
FOOTED_ONE = ["..###..", *["...##.."] * 7, "#######"]


def laid_out(*lines, pitch=12):
    """The words of lines of typewriter print."""
    for row, line in enumerate(lines):
        start = 0
        for text in line.split(" "):
            if text:
                x, y = 20 + start * pitch, 20 + row * 32
                yield Word(text, x + 1, y, x + len(text) * pitch - 1, y + EM)
            start += len(text) + 1


def grid_of(words):
    return read_grid(np.full((260, 600, 3), 255, np.uint8), words)


def rows_of(cells):
    return [[cell.text for cell in cells if cell.row == row] for row in range(cells[-1].row + 1)]


def spelt(text, widths=(), gap=1):
    """A reading, and a strip of solid glyphs."""
    widths = widths or [6] * len(text)
    starts = np.cumsum([0, *(width + gap for width in widths[:-1])])
    marks = np.array([(x, 0, x + width, 10) for x, width in zip(starts, widths, strict=True)])
    strip = Strip(marks, np.full((10, marks[-1, 2]), 200, np.uint8), 0, 0, 10, 10)
    return strip, spell(text, (starts + 1).tolist())


def mended(*lines):
    mend_lookalikes(list(lines))
    return "".join(" " * char.after_space + char.text for char in lines[0][1])


def test_typewriter_spaces_part_no_columns_under_a_larger_title():
    body = laid_out("", "Tulips per garden   Count", "North side beds     4", "South side beds     17")
    grid = grid_of([*laid_out("Number of tulips", pitch=15), *body])
    assert grid.title == "Number of tulips"
    assert rows_of(grid.cells) == [["Tulips per garden", "Count"], ["North side beds", "4"], ["South side beds", "17"]]


def test_proportional_print_is_not_monospace():
    widths = {"Mammoth": 92, "little": 36, "Revenue": 76, "tariffs": 50, "Women": 66}
    assert not monospace_pitch([Word(text, 0, 0, width, EM) for text, width in widths.items()])


def test_a_list_of_figures_is_one_cell():
    grid = grid_of(list(laid_out("Stem    Leaf", "3       0, 1, 5", "4       2, 6, 7", "5       1, 1, 8", pitch=16)))
    assert rows_of(grid.cells)[1] == ["3", "0, 1, 5"]


def test_the_last_lines_of_tight_headings_stay_apart():
    def line(row, *placed):
        return [Word(text, x - width / 2, 24 * row, x + width / 2, 24 * row + EM) for text, x, width in placed]

    words = line(1, ("Female", 210, 60), ("Male", 316, 40))
    words += line(2, ("Group", 40, 56), ("attendance", 210, 100), ("attendance", 316, 100))
    for row, label in enumerate(["Town", "Coast", "Hills"]):
        words += line(3.5 + 1.5 * row, (label, 40, 56), ("41", 236, 20), ("7", 350, 10))
    assert rows_of(grid_of(words).cells)[0] == ["Group", "Female attendance", "Male attendance"]


def test_a_centred_title_and_a_scale_note_are_no_rows():
    rows = [["Branch of the firm", "Sales", "Costs"], ["North", "120", "37"], ["Elm", "15", "6"], ["Quay", "98", "9"]]
    table = replace(Table.from_rows(rows, title="Results"), notes=("(in millions)",))
    (read,) = READER.open(draw(table, Style(ruling="rows", title_alignment=CENTRE, stretch=1.5)).image).tables()
    assert (rows_of(read.cells), read.title, read.notes) == (rows, table.title, table.notes)


def test_a_borderless_table_of_long_wrapped_text_is_found():
    guests = "Robert Rankin and Karolina Stewart with Michael Swanson"
    rows = [["Town", "Venue", "Guests"], *([town, "Library", guests] for town in ("Ash", "Elm", "Oak", "Yew", "Fir"))]
    style = Style(ruling="none", wrap_at=9, pad_y=0.6, body_level=TOP)
    (read,) = READER.open(draw(Table.from_rows(rows), style).image).tables()
    assert (read.row_count, read.column_count) == (6, 3)


def test_an_ideograph_is_a_sign_only_where_there_are_no_others():
    assert mended(spelt("y二2x")) == "y=2x"
    assert mended(spelt("二月3")) == "二月3"


@pytest.mark.parametrize(("width", "other", "expected"), [(2, "a", "l 87"), (6, "a", "187"), (2, "A", "187")])
def test_a_bare_stroke_is_an_l_in_print_without_capitals(width, other, expected):
    assert mended(spelt("187", [width, 6, 6], gap=4), spelt("21"), spelt(other + "e" * 40)) == expected


@pytest.mark.parametrize(("shape", "expected"), [(SEVEN, "7"), (FOOTED_ONE, "1")])
def test_the_ink_tells_a_seven_from_a_one(shape, expected):
    shade = np.array([[200 * (pixel == "#") for pixel in row] for row in shape], np.uint8)
    strip = Strip(np.array([(0, 0, *shade.shape[::-1])]), shade, 0, 0, 9, 9)
    assert [word.text for word in to_words(strip, spell("1", [4]), 0.9)] == [expected]


def test_a_percent_sign_adds_no_digit():
    strip, _ = spelt("79%")
    assert [word.text for word in to_words(strip, spell("79%6", [1, 8, 15, 18]), 0.9)] == ["79%"]
