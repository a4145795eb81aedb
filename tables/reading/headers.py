"""Decides how many rows are headings, and how deeply each row label is nested."""

import re
from statistics import median

from cellsight.tables.reading.blocks import Block
from cellsight.tables.reading.lattice import Lattice

MAX_HEADER_ROWS = 6
SHADE_CONTRAST = 6  # grey levels
BOLD = 1.2  # times the body's stroke width
INDENT_STEP = 0.4  # ems

_YEAR = re.compile(r"\b(19|20)\d\d(?![\d.,]\d)")
_AMOUNT = re.compile(r"[$€£¥]\s?\d|\d{1,2}:\d\d")


def count_header_rows(lattice: Lattice) -> int:
    rows = [lattice.starting_in(row) for row in lattice.rows]
    limit = min(MAX_HEADER_ROWS, len(rows) - 1)
    marked = _marked_rows(rows, limit, lattice)
    if not marked and _is_like_the_body(rows, lattice):
        return 0
    count = max(marked, 1)
    while count < limit and _continues_header(count, rows, lattice, marked):
        count += 1
    while count > 1 and _is_section(rows[count - 1]) and count > marked:
        count -= 1
    return count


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
    return (block.is_value and not _YEAR.search(block.text)) or bool(_AMOUNT.match(block.text))


def _is_section(row: list[Block]) -> bool:
    return len(row) == 1 and row[0].cols.start == 0


def _is_record(row: list[Block]) -> bool:
    """Whether the row has a label and figures."""
    figures = sum(_is_figure(block) and any(map(str.isdigit, block.text)) for block in row[1:])
    return bool(row) and row[0].cols.start == 0 and figures > (len(row) - 1) / 3


def _marked_rows(rows: list[list[Block]], limit: int, lattice: Lattice) -> int:
    """How many opening rows the design sets apart: by a shade of their own, by the only rule, or by bold type."""
    sheet = lattice.sheet
    cells = [[block for block in row if block.cols.stop > 1] for row in rows]
    shades = [median(sheet.shade(block) for block in row[-3:]) if row else None for row in cells]
    alike = [
        shade is not None and shades[0] is not None and abs(shade - shades[0]) < SHADE_CONTRAST for shade in shades
    ]
    shaded = alike.index(False) if False in alike else 0
    if shaded > limit or sum(alike[shaded:]) > (len(rows) > 4) or shades[shaded] is None:
        shaded = 0
    ruled = [row for row in lattice.rows[1:] if lattice.ruled_above(row, lattice.cols)]
    full = [row for row in ruled if lattice.ruled_above(row, range(1))]
    ruled_off = full[0] if full and full[0] <= limit and len(ruled) <= max((len(rows) - 1) / 2, 1) else 0
    body = [block for row in cells[len(rows) // 2 :][:10] for block in row] if len(rows) > 1 else []
    regular = sheet.stroke_width(body)
    bold = next((row for row in range(limit) if sheet.stroke_width(cells[row]) < BOLD * regular), limit) if body else 0
    count = max(shaded, ruled_off, bold)
    return next((row for row in range(1, count) if _is_record(rows[row]) or _is_section(rows[row])), count)


def _shape(text: str) -> str:
    return re.sub(r"[^\W\d]+", "a", re.sub(r"[-−]?\d[\d,.]*", "9", _YEAR.sub("#", text)))


def _is_like_the_body(rows: list[list[Block]], lattice: Lattice) -> bool:
    """Whether the first row holds figures of the kind that stand below them, as in a price list."""
    if not rows[0] or rows[0][0].cols.start > 0:
        return False
    matches = []
    for block in rows[0][1:]:
        below = [other for row in lattice.rows[1:] if (other := lattice.at(row, block.cols.start))]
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
    if marked and len(row) == 1 and len(lattice.cols) > 2:
        return False  # a unit, which may change further down
    if row[0].cols.start > 0:
        return _heads_figures(row, index, lattice) or not marked
    above = rows[index - 1]
    has_groups = len(above) < len(row) - 1 or any(len(block.cols) > 1 for block in above)
    return has_groups and _heads_figures(row[1:], index, lattice)


def _heads_figures(row: list[Block], index: int, lattice: Lattice) -> bool:
    """Whether the row has words or years where the rows below have figures."""
    headings = 0
    for block in row:
        below = [other for later in lattice.rows[index + 1 :] if (other := lattice.at(later, block.cols.start))]
        headings += not _is_figure(block) and sum(map(_is_figure, below)) > len(below) / 2
    return headings > len(row) / 2 or (len(row) == 1 and not _is_figure(row[0]) and len(row[0].cols) > 1)
