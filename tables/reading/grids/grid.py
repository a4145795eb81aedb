"""From the words and the picture of one upright table to its grid."""

import re
from dataclasses import dataclass, replace
from statistics import median

import numpy as np

from cellsight.tables.reading.grids.blocks import Block, Sheet
from cellsight.tables.reading.grids.columns import find_borders, place_in_columns
from cellsight.tables.reading.grids.headers import count_header_rows, indent_levels
from cellsight.tables.reading.grids.lattice import Lattice
from cellsight.tables.reading.grids.margins import split_margins
from cellsight.tables.reading.grids.phrases import find_lines, without_leaders
from cellsight.tables.reading.grids.rows import place_in_rows
from cellsight.tables.reading.grids.rules import find_rules
from cellsight.tables.reading.grids.spans import span_by_rules, span_centred, span_headings
from cellsight.tables.reading.grids.wrapping import join_wrapped
from cellsight.tables.reading.ink import separate_ink, to_grey
from cellsight.tables.reading.words import Word

PixelBox = tuple[int, int, int, int]

CAPITAL_HEIGHT = 0.72  # ems
PROSE_WORDS_PER_LINE = 5
MIN_MEDIAN_SCORE = 0.6

_LOOKALIKE_FIGURE = re.compile(r"[-−($]*[\dOo]+(?:[.,][\dOo]+)*[%)]*|[lI|]")
_DIGITS = str.maketrans("OolI|", "00111")


@dataclass(frozen=True, slots=True)
class GridCell:
    row: int
    col: int
    row_span: int
    col_span: int
    text: str
    box: PixelBox  # the whole cell, not its ink
    indent: int = 0


@dataclass(frozen=True, slots=True)
class Grid:
    """Cells in reading order that fill every slot once, the empty ones included."""

    cells: tuple[GridCell, ...]
    header_rows: int
    title: str = ""
    notes: tuple[str, ...] = ()


def read_grid(image: np.ndarray, words: list[Word], region: PixelBox | None = None) -> Grid | None:
    """The one table in `region` of an RGB picture, or None if what is there is no table."""
    left, top, right, bottom = (max(int(edge), 0) for edge in region or (0, 0, image.shape[1], image.shape[0]))
    picture = image[top:bottom, left:right]
    inside = [
        replace(word, x1=word.x1 - left, y1=word.y1 - top, x2=word.x2 - left, y2=word.y2 - top)
        for word in without_leaders(words)
        if 0 <= word.centre_x - left < picture.shape[1] and 0 <= word.centre_y - top < picture.shape[0]
    ]
    if len(inside) < 3 or median(word.score for word in inside) < MIN_MEDIAN_SCORE:
        return None
    sheet = _survey(picture, inside)
    lines = find_lines(inside, sheet)
    if not (borders := find_borders(lines, sheet)):
        return None
    title, lines, notes = split_margins(lines, borders, sheet)
    if not (borders := find_borders(lines, sheet)):
        return None
    lines = place_in_columns(lines, borders, sheet)
    if _is_prose(lines, sheet):
        return None
    blocks = join_wrapped(lines, sheet)
    lattice = Lattice(blocks, borders, place_in_rows(blocks, sheet), sheet)
    span_by_rules(lattice)
    header_rows = count_header_rows(lattice)
    _mend_lookalikes(lattice, header_rows)
    span_headings(lattice, header_rows)
    span_centred(lattice, header_rows)
    return Grid(_cells(lattice, header_rows, left, top), header_rows, title, notes)


def _survey(picture: np.ndarray, words: list[Word]) -> Sheet:
    em = max(median(word.height for word in words), 4)
    ink = separate_ink(to_grey(picture), CAPITAL_HEIGHT * em)
    return Sheet(ink, *find_rules(ink, words, em), em)


def _is_prose(lines: list[list[Block]], sheet: Sheet) -> bool:
    """Whether too few lines are divided, or the columns are those of running text or of a list."""
    divided = [line for line in lines if len(line) > 1]
    if len(divided) < 2:
        return True
    if len(sheet.horizontal.all) > 1:
        return False
    shortest = median(min(len(block.text.split()) for block in line) for line in divided)
    return shortest >= PROSE_WORDS_PER_LINE or len(divided) < len(lines) / 6


def _mend_lookalikes(lattice: Lattice, header_rows: int) -> None:
    """Among figures, a recognised "O" is a zero and an "l" is a one. A text layer's letters are certain."""
    for col in lattice.cols:
        column = lattice.below(header_rows, col)
        digits = [block for block in column if block.is_value and any(map(str.isdigit, block.text))]
        for block in column:
            is_doubtful = _LOOKALIKE_FIGURE.fullmatch(block.text) and block.words[0].score < 1
            if is_doubtful and len(digits) > len(column) / 2:
                block.text, block.is_value = block.text.translate(_DIGITS), True


def _cells(lattice: Lattice, header_rows: int, left: int, top: int) -> tuple[GridCell, ...]:
    xs, ys = [round(x + left) for x in lattice.xs], [round(y + top) for y in lattice.ys]

    def cell(rows: range, cols: range, text: str = "", indent: int = 0) -> GridCell:
        box = (xs[cols.start], ys[rows.start], xs[cols.stop], ys[rows.stop])
        return GridCell(rows.start, cols.start, len(rows), len(cols), text, box, indent)

    indents = indent_levels(lattice, header_rows)
    cells = [cell(block.rows, block.cols, block.text, indents.get(block, 0)) for block in lattice.blocks]
    cells += [cell(range(row, row + 1), range(col, col + 1)) for row, col in lattice.empty_slots()]
    return tuple(sorted(cells, key=lambda cell: (cell.row, cell.col)))
