"""Decides how many rows are headings, and how deeply each row label is nested."""

import re
from math import inf
from statistics import median

from cellsight.tables.reading.grids.blocks import Block
from cellsight.tables.reading.grids.lattice import Lattice

MAX_HEADER_ROWS = 6
SHADE_CONTRAST = 6  # grey levels
BOLD = 1.2  # times the body's stroke width
INDENT_STEP = 0.4  # ems

_YEAR = re.compile(r"\b(19|20)\d\d(?![\d.,]\d)")
_ORDINAL = re.compile(r"\d+(st|nd|rd|th)")
_AMOUNT = re.compile(r"[$€£¥]\s?\d|\d{1,2}:\d\d")


def count_header_rows(lattice: Lattice) -> int:
    rows = [lattice.starting_in(row) for row in lattice.rows]
    limit = min(MAX_HEADER_ROWS, len(rows) - 1)
    styled = max(_shaded_rows(rows, limit, lattice), _bold_rows(rows, limit, lattice))
    marked = max(styled, _ruled_off_rows(limit, lattice))
    marked = next((row for row in range(1, marked) if _is_record(rows[row]) or _is_section(rows[row])), marked)
    if not marked and _is_like_the_body(rows, lattice):
        return 0
    count = max(marked, 1)
    while count < limit and _continues_header(count, rows, lattice, marked):
        count += 1
    # A unit in the body's type, or one that changes further down, heads a part of the body.
    ends_in_unit = count > 1 and len(lattice.cols) > 2 and _is_unit(rows[count - 1]) and len(rows[count - 2]) > 1
    return count - (ends_in_unit and (0 < styled < count or any(map(_is_unit, rows[count:]))))


def indent_levels(lattice: Lattice, header_rows: int) -> dict[Block, int]:
    """The level of each row label. A centred or right-aligned column has none."""
    labels = [block for block in lattice.blocks if block.cols.start == 0 and block.rows.start >= header_rows]
    step = INDENT_STEP * lattice.sheet.em
    lefts = _clusters([block.words[0].x1 for block in labels], step)
    others = (_clusters([block.centre_x for block in labels], step), _clusters([block.x2 for block in labels], step))
    if len(lefts) > min(map(len, others)) or all(block.is_value for block in labels):
        return {}
    return {block: sum(left <= block.words[0].x1 for left in lefts) - 1 for block in labels}


def _clusters(positions: list[float], step: float) -> list[float]:
    starts: list[float] = []
    for position in sorted(positions):
        if not starts or position - starts[-1] > step:
            starts.append(position)
    return starts


def _is_figure(block: Block) -> bool:
    return (block.is_value and not _YEAR.search(block.text) and not _ORDINAL.fullmatch(block.text)) or bool(
        _AMOUNT.match(block.text)
    )


def _is_section(row: list[Block]) -> bool:
    return len(row) == 1 and row[0].cols.start == 0


def _is_record(row: list[Block]) -> bool:
    """Whether the row has a label and figures."""
    figures = sum(_is_figure(block) and any(map(str.isdigit, block.text)) for block in row[1:])
    return bool(row) and row[0].cols.start == 0 and figures > (len(row) - 1) / 3


def _is_unit(row: list[Block]) -> bool:
    return len(row) == 1 and row[0].cols.start > 0 and not row[0].is_value


def _beside_stub(row: list[Block]) -> list[Block]:
    return [block for block in row if block.cols.stop > 1]


def _shaded_rows(rows: list[list[Block]], limit: int, lattice: Lattice) -> int:
    """How many opening rows have a shade that the rest lack, a total row apart."""
    shades = [median(map(lattice.sheet.shade, _beside_stub(row)[-3:] or row)) if row else -inf for row in rows]
    alike = [abs(shade - shades[0]) < SHADE_CONTRAST for shade in shades]
    count = alike.index(False) if False in alike else 0
    return count if count <= limit and sum(alike[count:]) <= (len(rows) > 4) else 0


def _bold_rows(rows: list[list[Block]], limit: int, lattice: Lattice) -> int:
    width = lattice.sheet.stroke_width
    regular = width([block for row in rows[len(rows) // 2 :][:10] for block in _beside_stub(row)])
    plain = (index for index in range(limit) if width(_beside_stub(rows[index])) < BOLD * regular)
    return next(plain, limit) if regular else 0


def _ruled_off_rows(limit: int, lattice: Lattice) -> int:
    """The rows above the first full rule, where rules are few enough to mean something."""
    ruled = [row for row in lattice.rows[1:] if lattice.ruled_above(row, lattice.cols)]
    full = [row for row in ruled if lattice.ruled_above(row, range(1))]
    return full[0] if full and full[0] <= limit and len(ruled) <= max((len(lattice.rows) - 1) / 2, 1) else 0


def _shape(text: str) -> str:
    return re.sub(r"[^\W\d]+", "a", re.sub(r"[-−]?\d[\d,.]*", "9", _YEAR.sub("#", text)))


def _is_like_the_body(rows: list[list[Block]], lattice: Lattice) -> bool:
    """Whether the first row holds figures of the kind that stand below them, as in a price list."""
    if not rows[0] or rows[0][0].cols.start > 0:
        return False
    matches = []
    for block in rows[0][1:]:
        below = lattice.below(1, block.cols.start)
        if sum(map(_is_figure, below)) > len(below) / 2:
            same_shape = any(_shape(other.text) == _shape(block.text) for other in below)
            matches.append(_is_figure(block) and (same_shape or bool(_AMOUNT.match(block.text))))
    return sum(matches) > len(matches) / 2


def _continues_header(index: int, rows: list[list[Block]], lattice: Lattice, marked: int) -> bool:
    row = rows[index]
    if not row or _is_record(row) or _is_section(row):
        return False
    reaches_in = any((block := lattice.at(index, col)) and block.rows.start < index for col in lattice.cols)
    figures = sum(_is_figure(block) and any(map(str.isdigit, block.text)) for block in row)
    if reaches_in:
        return True
    if figures > len(row) / 2:
        return False
    if row[0].cols.start > 0:
        return _heads_figures(row, index, lattice) or not marked
    above = rows[index - 1]
    has_groups = len(above) + (0 if any(len(block.cols) > 1 for block in above) else 1) < len(row)
    return has_groups and _heads_figures(row[1:], index, lattice)


def _heads_figures(row: list[Block], index: int, lattice: Lattice) -> bool:
    """Whether the row has words or years where the rows below have figures."""
    headings = 0
    for block in row:
        below = lattice.below(index + 1, block.cols.start)
        headings += not _is_figure(block) and sum(map(_is_figure, below)) > len(below) / 2
    return headings > len(row) / 2 or (len(row) == 1 and not _is_figure(row[0]) and len(row[0].cols) > 1)
