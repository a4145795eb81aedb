"""Finds the borders between columns: the fewest that keep neighbouring phrases apart."""

from bisect import bisect
from collections import defaultdict
from dataclasses import replace
from itertools import pairwise
from statistics import median

import numpy as np

from cellsight.tables.reading.grids.blocks import Block, Line, Sheet, is_value
from cellsight.tables.reading.grids.wrapping import MAX_LEADING
from cellsight.tables.reading.words import Word

# Lengths are in ems.
CLEAR_GAP = 1.0  # a narrower gap may be a stretched space, and counts for less
TIGHT_GAP = 0.4
OVERHANG = 0.15
MAX_OVERHANG = 0.7
ALIGNED = 0.2
MIN_SPACE = 0.15
JUSTIFIED_GAP_WEIGHT = 0.45  # between words in a ruled cell
LONE_PHRASE_WEIGHT = 0.4  # a phrase with a line to itself often spans columns
MIN_SUPPORT = 0.6  # in clear gaps
SUPPORT_AMONG_RULES = 0.4  # share of the lines: a table that rules its columns seldom leaves one out


def find_borders(lines: list[Line], sheet: Sheet) -> list[float]:
    """The x of each border between two columns."""
    blocks = [block for line in lines if len(line) > 1 for block in line]
    if not blocks:
        return []
    ruled = _ruled_borders(lines, sheet)
    pairs = [pair for line in lines for pair in pairwise(line)]
    gaps = np.array([(left.x2, right.x1) for left, right in pairs])
    extents = np.array([(block.x1, block.x2) for block in blocks])
    weights = np.clip((gaps[:, 1] - gaps[:, 0]) / (CLEAR_GAP * sheet.em), 0, 1) ** 2
    if len(ruled) > 1:
        weights *= [1 if left.is_value or right.is_value else JUSTIFIED_GAP_WEIGHT for left, right in pairs]
    full_lines = sum(len(line) > 1 for line in lines)
    needed = max(SUPPORT_AMONG_RULES * full_lines, 1.5) if len(ruled) > 1 else MIN_SUPPORT
    size = int(extents.max()) + 2
    everything = np.array([(block.x1, block.x2) for line in lines for block in line])
    clutter = _depth(everything, np.full(len(everything), 1 / len(everything)), size)  # only breaks ties
    divided = [index for index, line in enumerate(lines) if len(line) > 1]
    lone = np.array([(line[0].x1, line[0].x2) for line in lines[divided[0] : divided[-1]] if len(line) == 1])
    lone_crossings = _depth(lone.reshape(-1, 2), np.full(len(lone), LONE_PHRASE_WEIGHT), size)
    borders = list(ruled)
    while True:
        open_gaps = ~_holds_any(gaps + np.array([-1, 1]) * OVERHANG * sheet.em, borders)
        support = _depth(gaps[open_gaps], weights[open_gaps], size)
        unspanned = extents[~_holds_any(extents, borders)]
        crossings = _depth(unspanned, np.ones(len(unspanned)), size) + lone_crossings
        merit = np.where(
            (support >= needed) & (support >= crossings - 0.01), support - 1.5 * crossings - clutter, -np.inf
        )
        if merit.max() == -np.inf:
            break
        borders.append(_middle_of_widest(merit >= merit.max() - 1e-6))
    return _centred(_with_filled_columns(sorted(borders), lines), ruled, lines)


def place_in_columns(lines: list[Line], borders: list[float], sheet: Sheet) -> list[Line]:
    """The lines with one block to a cell, each knowing its columns."""
    placed: list[Line] = []
    anchors = _anchors(lines, borders)
    for line in lines:
        cells: Line = []
        phrases = [part for phrase in line for part in _split_at_borders(phrase, borders, anchors, sheet)]
        for block in (
            part for phrase in phrases for part in _split_under(phrase, placed[-1] if placed else [], borders, sheet)
        ):
            inset = min(MAX_OVERHANG * sheet.em, (block.x2 - block.x1) / 5)
            block.cols = range(bisect(borders, block.x1 + inset), bisect(borders, block.x2 - inset) + 1)
            if cells and block.cols.start < cells[-1].cols.stop and not _yield_column(cells[-1], block, borders):
                cells[-1].absorb(block)
            else:
                cells.append(block)
        placed.append(cells)
    return placed


def _yield_column(left: Block, right: Block, borders: list[float]) -> bool:
    """Takes a column that two blocks touch from the one that only overhangs it, if there is one."""
    column = right.cols.start
    from_left = left.x2 - borders[column - 1] if len(left.cols) > 1 else np.inf
    from_right = borders[column] - right.x1 if len(right.cols) > 1 else np.inf
    if from_left < from_right:
        left.cols = left.cols[:-1]
    elif from_right < np.inf:
        right.cols = right.cols[1:]
    return left.cols.stop <= right.cols.start


def _ruled_borders(lines: list[Line], sheet: Sheet) -> list[float]:
    blocks = [block for line in lines for block in line]
    inside = sheet.vertical.between(min(block.x2 for block in blocks) - 1, max(block.x1 for block in blocks) + 1)
    beside_text = [rule for rule in inside if any(rule.covers(line[0].y1, line[0].y2) for line in lines)]
    return _with_filled_columns([rule.position for rule in beside_text], lines)


def _with_filled_columns(borders: list[float], lines: list[Line]) -> list[float]:
    """Drops one side of each column that holds nothing."""
    filled = {bisect(borders, block.centre_x) for line in lines for block in line}
    return [border for index, border in enumerate(borders) if index in filled and index < max(filled)]


def _holds_any(intervals: np.ndarray, borders: list[float]) -> np.ndarray:
    points = np.sort(borders)
    return np.searchsorted(points, intervals[:, 0], "left") < np.searchsorted(points, intervals[:, 1], "right")


def _depth(intervals: np.ndarray, weights: np.ndarray, size: int) -> np.ndarray:
    """For each pixel, the total weight of the intervals that hold it."""
    starts, ends = np.clip(np.ceil(intervals), 0, size - 1).astype(int).T
    return (np.bincount(starts, weights, size) - np.bincount(ends, weights, size)).cumsum()


def _middle_of_widest(mask: np.ndarray) -> float:
    starts, ends = np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2).T
    widest = np.argmax(ends - starts)
    return float(starts[widest] + ends[widest] - 1) / 2


def _centred(borders: list[float], ruled: list[float], lines: list[Line]) -> list[float]:
    """Moves each unruled border to the middle of its gutter. What floats in a gutter spans both its columns."""
    extents = np.array([(block.x1, block.x2) for line in lines for block in line])
    gaps = np.array([(left.x2, right.x1) for line in lines for left, right in pairwise(line)])
    moved = []
    for before, border, after in zip([-np.inf, *borders], borders, [*borders[1:], np.inf], strict=False):
        around = gaps[(before < gaps[:, 0]) & (gaps[:, 0] <= border) & (border <= gaps[:, 1]) & (gaps[:, 1] < after)]
        if border in ruled or not len(around):
            moved.append(border)
            continue
        left, right = around[:, 0].max(), around[:, 1].min()
        left = extents[(extents[:, 0] < left) & (extents[:, 1] <= border), 1].max(initial=left)
        right = extents[(extents[:, 1] > right) & (extents[:, 0] >= border), 0].min(initial=right)
        moved.append(float(left + right) / 2)
    return moved


def _anchors(lines: list[Line], borders: list[float]) -> dict[int, np.ndarray]:
    """The usual left, centre and right of the text of each column."""
    columns = defaultdict(list)
    for block in (block for line in lines for block in line):
        if (column := bisect(borders, block.x1)) == bisect(borders, block.x2):
            columns[column].append((block.x1, block.centre_x, block.x2))
    return {column: np.median(places, axis=0) for column, places in columns.items()}


def _split_at_borders(phrase: Block, borders: list[float], anchors: dict[int, np.ndarray], sheet: Sheet) -> list[Block]:
    """Parts a phrase where two columns come as close as two words."""
    if bisect(borders, phrase.x1) == bisect(borders, phrase.x2):
        return [phrase]
    words = [single for word in phrase.words for single in _single_words(word, sheet)]
    gaps = [right.x1 - left.x2 for left, right in pairwise(words)]
    slack = TIGHT_GAP * sheet.em
    cuts, wide = [], []
    for index, (left, right) in enumerate(pairwise(words), 1):
        if left.text != "$" and bisect(borders, left.x2 - slack) < bisect(borders, right.x1 + slack):
            cuts.append(index)
            figures = phrase.is_value and is_value(left.text) and is_value(right.text)
            if figures or gaps[index - 1] > max(slack, 1.4 * median(gaps)):
                wide.append(index)

    def parts(starts: list[int]) -> list[Block]:
        return [Block(words[start:stop]) for start, stop in pairwise([0, *starts, len(words)])]

    def is_aligned(part: Block) -> bool:
        if bisect(borders, part.x1 + slack) < bisect(borders, part.x2 - slack):
            return False
        anchor = anchors.get(bisect(borders, part.centre_x), np.full(3, np.inf))
        return bool(np.abs(anchor - (part.x1, part.centre_x, part.x2)).min() < ALIGNED * sheet.em)

    # Where columns are ruled, a phrase that no rule runs through spans them.
    is_ruled = any(rule.position in borders for rule in sheet.vertical.between(phrase.x1, phrase.x2))
    return parts(cuts if not is_ruled and all(map(is_aligned, parts(cuts))) else wide)


def _split_under(phrase: Block, above: Line, borders: list[float], sheet: Sheet) -> list[Block]:
    """Parts the last lines of neighbouring headings, each of which is centred under its own first line."""
    heads = [block for block in above if phrase.x1 < block.centre_x < phrase.x2]
    if len(heads) < 2 or bisect(borders, phrase.x1) == bisect(borders, phrase.x2):
        return [phrase]
    if any(head.is_value or phrase.centre_y - head.centre_y > MAX_LEADING * sheet.em for head in heads):
        return [phrase]
    words = [single for word in phrase.words for single in _single_words(word, sheet)]
    parts, start = [], 0
    for head in heads:
        candidates = (Block(words[start:stop]) for stop in range(start + 1, len(words) + 1))
        if not (part := next((c for c in candidates if abs(c.centre_x - head.centre_x) < ALIGNED * sheet.em), None)):
            return [phrase]
        parts.append(part)
        start += len(part.words)
    return parts if start == len(words) else [phrase]


def _single_words(phrase: Word, sheet: Sheet) -> list[Word]:
    """The words of a phrase, which are parted by the widest gaps in its ink."""
    texts = phrase.text.split()
    left = max(int(phrase.x1), 0)
    inked = np.flatnonzero(sheet.ink.text[max(int(phrase.y1), 0) : int(phrase.y2), left : int(phrase.x2)].any(axis=0))
    widths = np.diff(inked) - 1
    spaces = np.sort(np.argsort(-widths)[: len(texts) - 1])
    if not 0 < len(spaces) == len(texts) - 1 or widths[spaces].min() < MIN_SPACE * sheet.em:
        return [phrase]
    starts, ends = [phrase.x1, *(left + inked[spaces + 1]).tolist()], [*(left + inked[spaces] + 1).tolist(), phrase.x2]
    return [replace(phrase, text=text, x1=x1, x2=x2) for text, x1, x2 in zip(texts, starts, ends, strict=True)]
