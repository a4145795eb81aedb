"""Finds the borders between rows, and gives each block its rows."""

from bisect import bisect
from itertools import pairwise
from statistics import median

from cellsight.tables.reading.grids.blocks import Block, Sheet, overlap

# Lengths are in ems.
CORE_INSET = 0.25  # blocks of one row overlap by more than their ascenders and descenders
ROOM_FOR_A_ROW = 0.75  # share of the height that a row of its own would need


def place_in_rows(blocks: list[Block], sheet: Sheet) -> list[float]:
    """The y of each border between two rows."""
    rows = _stab(blocks, sheet)
    rows = _without_straddlers(_merge_ruled(rows, sheet), sheet)
    borders = [_border(upper, lower, sheet) for upper, lower in pairwise(rows)]
    own_row = {block: index for index, row in enumerate(rows) for block in row}
    inset = CORE_INSET * sheet.em
    for block in blocks:
        first, last = bisect(borders, block.y1 + inset), bisect(borders, block.y2 - inset)
        index = own_row.get(block, first)
        block.rows = range(min(first, index), max(last, index) + 1)
    return borders


def _stab(blocks: list[Block], sheet: Sheet) -> list[list[Block]]:
    """The fewest rows such that one level passes through all the blocks of each. Taller blocks are in none."""
    inset = CORE_INSET * sheet.em
    levels: list[float] = []
    for block in sorted(blocks, key=lambda block: block.y2):
        if not levels or block.y1 + inset > levels[-1]:
            levels.append(max(block.y2 - inset, block.centre_y))
    rows: list[list[Block]] = [[] for _ in levels]
    for block in blocks:
        first, stop = bisect(levels, block.y1 + inset - 1e-6), bisect(levels, max(block.y2 - inset, block.centre_y))
        if stop - first == 1:
            rows[first].append(block)
    return [row for row in rows if row]


def _share_a_column(first: list[Block], second: list[Block]) -> bool:
    return not {col for block in first for col in block.cols}.isdisjoint(col for block in second for col in block.cols)


def _top(row: list[Block]) -> float:
    return min(block.y1 for block in row)


def _bottom(row: list[Block]) -> float:
    return max(block.y2 for block in row)


def _middle(row: list[Block]) -> float:
    return median(block.centre_y for block in row)


def _merge_ruled(rows: list[list[Block]], sheet: Sheet) -> list[list[Block]]:
    """Joins levels that share a ruled band and no column, as a cell set at the top and one set at the foot do."""
    ruled = [bool(sheet.horizontal.between(_middle(upper), _middle(lower))) for upper, lower in pairwise(rows)]
    if sum(ruled) < 0.6 * len(ruled):
        return rows
    merged = rows[:1]
    for index, row in enumerate(rows[1:]):
        alone = all(ruled[max(index - 1, 0) : index] + ruled[index + 1 : index + 2])
        if (
            not ruled[index]
            and alone
            and not _share_a_column(merged[-1], row)
            and not _cut_by_rule(row, merged[-1], sheet)
        ):
            merged[-1] = merged[-1] + row
        else:
            merged.append(row)
    return merged


def _cut_by_rule(first: list[Block], second: list[Block], sheet: Sheet) -> bool:
    inset = CORE_INSET * sheet.em
    return any(sheet.horizontal.between(block.y1 + inset, block.y2 - inset) for block in first + second)


def _without_straddlers(rows: list[list[Block]], sheet: Sheet) -> list[list[Block]]:
    """Leaves out the labels that are centred on the border of two rows."""
    gaps = [_top(lower) - _bottom(upper) for upper, lower in pairwise(rows) if _share_a_column(upper, lower)]
    usual_gap = max(median(gaps), 0) if gaps else 0
    kept = rows[:1]
    for row, following in pairwise(rows[1:]):
        alone = not _share_a_column(row, kept[-1]) and not _share_a_column(row, following)
        room = _top(following) - _bottom(kept[-1]) - usual_gap
        cramped = room < ROOM_FOR_A_ROW * (sheet.em + usual_gap)
        if not (alone and (cramped or _cut_by_rule(row, [], sheet))):
            kept.append(row)
    return kept + rows[1:][-1:]


def _border(upper: list[Block], lower: list[Block], sheet: Sheet) -> float:
    low, high = max(block.centre_y for block in upper), min(block.centre_y for block in lower)
    if rules := sheet.horizontal.between(low, high):
        return max(rules, key=lambda rule: sum(end - start for start, end in rule.stretches)).position
    stacked = [(a, b) for a in upper for b in lower if overlap(a.cols, b.cols)]
    if stacked and _bottom(upper) > _top(lower):
        return (max(a.y2 for a, _ in stacked) + min(b.y1 for _, b in stacked)) / 2
    return (_bottom(upper) + _top(lower)) / 2
