"""Joins the lines of text that wrap within one cell."""

import re
from bisect import bisect
from collections import Counter

import numpy as np

from cellsight.tables.reading.grids.blocks import Block, Line, Sheet, overlap
from cellsight.tables.reading.grids.stacks import Pair, stacked_pairs

# Pitches run from the centre of a line to the centre of the next, in ems.
MIN_LEADING = 1.2
MAX_LEADING = 1.75
LEADING_SPREAD = 1.25
MAX_ROW_PITCH = 3.5
TIGHTER_THAN_ROWS = 0.87
PADDED_ROW_PITCH = 1.6
MISALIGNED = 0.7
MAX_HEADER_LINES = 8
MIN_RULED_ROWS = 3

_UNFINISHED = re.compile(r"(\b(and|or|of|the|to|in|for|with|by|from|on|at|per|a)|[,&/(]|\w-)$")


def join_wrapped(lines: list[Line], sheet: Sheet) -> list[Block]:
    """One block for each cell that has text."""
    pairs = stacked_pairs(lines, sheet)
    blocks = [block for line in lines for block in line]
    cuts = _row_rules(blocks, sheet)
    single_rows = _bands_of_one_row(lines, pairs, cuts)
    lowest_band = float(np.percentile(np.diff(cuts), 25)) if len(cuts) > 1 else np.inf
    header_end = _header_end(lines, cuts, sheet)
    row_pitch = _row_pitch([pair for pair in pairs if pair.upper.y1 > header_end] or pairs, sheet.em)
    uses_capitals = (
        sum(block.text[0].isupper() for block in blocks) > sum(block.text[0].islower() for block in blocks) / 3
    )
    records = {id(pair.lower_line) for pair in pairs if pair.starts_record and pair.pitch < MAX_LEADING * sheet.em}
    max_leading = _max_leading(pairs, sheet.em)
    joins = []
    for pair in pairs:
        band = bisect(cuts, pair.upper.centre_y)
        same_band = band == bisect(cuts, pair.lower.centre_y)
        in_header = pair.lower.centre_y < header_end
        close = pair.pitch < max_leading
        if in_header and (_heads_several(pair) or _is_group_heading(pair, sheet.em)):
            wraps = False
        elif not in_header and pair.upper.cols != pair.lower.cols and (pair.upper.is_value or pair.lower.is_value):
            wraps = False  # a label that overhangs the figures of the next column
        elif same_band and band in single_rows and not in_header:
            # As far apart as ruled rows are, with padding: the rule between them was too faint to find.
            wraps = pair.pitch < max(TIGHTER_THAN_ROWS * lowest_band, PADDED_ROW_PITCH * sheet.em)
        elif pair.pitch < TIGHTER_THAN_ROWS * row_pitch and (in_header or not pair.stacks_values):
            wraps = close and not _heads_several(pair) and (in_header or id(pair.lower_line) not in records)
        elif in_header:
            wraps = close and row_pitch < PADDED_ROW_PITCH * sheet.em
        else:
            wraps = close and _reads_on(pair, blocks, uses_capitals)
        if wraps:
            joins.append(pair)
    absorbed = set()
    for pair in reversed(joins):
        if pair.lower not in absorbed:
            pair.upper.absorb(pair.lower)
            absorbed.add(pair.lower)
    return [block for block in blocks if block not in absorbed]


def _row_rules(blocks: list[Block], sheet: Sheet) -> list[float]:
    """The rules that cross most of the table's columns."""
    top, bottom = min(block.centre_y for block in blocks), max(block.centre_y for block in blocks)
    left, right = min(block.x1 for block in blocks), max(block.x2 for block in blocks)
    return [rule.position for rule in sheet.horizontal.between(top, bottom) if rule.share(left, right) > 0.5]


def _bands_of_one_row(lines: list[Line], pairs: list[Pair], cuts: list[float]) -> set[int]:
    """In a table that rules off its rows, the bands between rules that hold just one."""
    sizes = Counter(bisect(cuts, line[0].centre_y) for line in lines)
    stacks = Counter(
        (bisect(cuts, pair.upper.centre_y), id(pair.lower_line))
        for pair in pairs
        if pair.stacks_values
        and bisect(cuts, pair.upper.centre_y) == bisect(cuts, pair.lower.centre_y)
        and len(pair.lower_line) >= (2 if pair.lower_line[0].cols.start == 0 else max(len(pair.upper_line) - 1, 2))
    )
    several = {band for band, _ in stacks}
    several |= {band for band in sizes if _has_short_stacks(band, pairs, cuts)}
    single = set(sizes) - several
    in_single = sum(sizes[band] for band in single)
    return single if len(single) >= MIN_RULED_ROWS and in_single > len(lines) / 2 else set()


def _has_short_stacks(band: int, pairs: list[Pair], cuts: list[float]) -> bool:
    """Whether the band's labels follow one another without having had to wrap."""
    labels = [
        pair
        for pair in pairs
        if pair.lower.cols.start == 0 and bisect(cuts, pair.upper.centre_y) == band == bisect(cuts, pair.lower.centre_y)
    ]
    return sum(pair.had_room and len(pair.lower_line) > 1 and len(pair.upper_line) > 1 for pair in labels) > 1


def _header_end(lines: list[Line], cuts: list[float], sheet: Sheet) -> float:
    """The y above which lines are likely to be headings: the first rule across the table, or the first figures."""
    opening = lines[: MAX_HEADER_LINES + 1]
    left, right = min(line[0].x1 for line in lines), max(line[-1].x2 for line in lines)
    across = [rule.position for rule in sheet.horizontal.all if rule.position in cuts and rule.share(left, right) > 0.9]
    records = [line[0] for line in opening[1:] if _is_record(line)]
    # The last line of a heading may look like a record, as "$10,000" under "Less than" does.
    limit = (records[1] if len(records) > 1 else opening[-1][0]).centre_y
    if ends := [y for y in across if y < limit] or [y for y in cuts if records and y < records[0].centre_y]:
        return ends[0]
    return records[0].y1 if records and not cuts else 0.0


def _is_record(line: Line) -> bool:
    figures = [block for block in line[1:] if block.is_value and re.search(r"\d", block.text)]
    years = [block for block in figures if re.search(r"\b(19|20)\d\d\b", block.text)]
    return line[0].cols.start == 0 and len(figures) > len(years) and not line[-1].text.startswith("(")


def _row_pitch(pairs: list[Pair], em: float) -> float:
    """How far apart two rows of one line each are."""
    near = [pair for pair in pairs if pair.pitch < MAX_ROW_PITCH * em]
    values = [pair.pitch for pair in near if pair.stacks_values]
    unforced = values if len(values) > 1 else [pair.pitch for pair in near if pair.had_room or pair.stacks_values]
    if unforced:
        return float(np.percentile(unforced, 25, method="lower"))
    return max((pair.pitch for pair in near), default=0.0)


def _max_leading(pairs: list[Pair], em: float) -> float:
    """Wrapped lines are evenly spaced, and are the closest in the table."""
    pitches = [pair.pitch for pair in pairs if not pair.stacks_values and not pair.had_room]
    closest = max(min(pitches, default=np.inf), MIN_LEADING * em)
    return min(LEADING_SPREAD * closest, MAX_LEADING * em)


def _heads_several(pair: Pair) -> bool:
    """Whether either block lies against more than one block of the other's line."""
    below = sum(overlap(block.cols, pair.upper.cols) for block in pair.lower_line)
    above = sum(overlap(block.cols, pair.lower.cols) for block in pair.upper_line)
    return max(below, above) > 1


def _is_group_heading(pair: Pair, em: float) -> bool:
    """The lines of one heading share an edge or their centre. One over a group is aligned with the group."""
    upper, lower = pair.upper, pair.lower
    offset = min(abs(upper.x1 - lower.x1), abs(upper.centre_x - lower.centre_x), abs(upper.x2 - lower.x2))
    return offset > MISALIGNED * em and len(pair.upper_line) < len(pair.lower_line) and upper.cols.start > 0


def _reads_on(pair: Pair, blocks: list[Block], uses_capitals: bool) -> bool:
    """Where spacing does not tell, whether the wording and the neighbouring cells say that the text goes on."""
    upper, lower = pair.upper, pair.lower
    if _heads_several(pair) or upper.text.endswith(":"):
        return False
    stub_is_empty = pair.lower_line[0].cols.start > 0
    if stub_is_empty and all(block.text.startswith("(") for block in pair.lower_line) and upper.text[0] != "(":
        return True
    if pair.stacks_values or pair.had_room:
        return False
    upper_has_values, lower_has_values = (
        any(block.is_value and block not in (upper, lower) for block in line)
        for line in (pair.upper_line, pair.lower_line)
    )
    if upper_has_values and lower_has_values:
        return False
    goes_on = (
        bool(_UNFINISHED.search(upper.text)) or (uses_capitals and lower.text[0].islower()) or lower.text[0] == "("
    )
    if len(pair.lower_line) == len(pair.upper_line) > 1:
        first = pair.lower_line[0].text
        return (
            not lower_has_values
            and uses_capitals
            and first[0].islower()
            and (goes_on or not stub_is_empty)
            and (pair.upper_line[0].text[0].isupper())
        )
    if goes_on or (stub_is_empty and not lower_has_values and len(pair.lower_line) < len(pair.upper_line)):
        return True
    middle, slack = (upper.centre_y + lower.centre_y) / 2, pair.pitch / 5
    centred = any(block.is_value and abs(block.centre_y - middle) < slack for block in blocks)
    return centred and not upper_has_values and not lower_has_values
