"""Gathers marks of ink into strips: stretches of one line of text, which are read in one go.

Unlike a learned detector this loses no lone digit or dash, never joins text across a rule, and costs little.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from cellsight.tables.reading.ink import Ink, components

# Lengths are multiples of the height of a capital letter.
STRIP_GAP = 1.0
SMALL_MARK = 0.5  # dots, commas and dashes are lower than this
SMALL_MARK_REACH = 0.36
LONG_COMMA = 0.62
LARGEST_LETTER = 7
TWO_LINES = 1.9
VALLEY = 0.18  # share of the fullest row of pixels, between two lines that touch
DOT = 0.36
LEADER_DOTS = 5
LEADER_STEP = 1.3
DOTTED_RULE_DOTS = 15
DESCENDER = 0.35
BLOT = 0.3  # no stroke of a letter is twice as thick as this
SPECK_AREA = 0.012
PRINT_CONTRAST = 205  # grey levels; the recogniser reads dark grey better than black


@dataclass(frozen=True)
class Strip:
    marks: np.ndarray  # one `(x1, y1, x2, y2)` for each, in pixels of the picture
    shade: np.ndarray  # the strength of the ink in and just around its box, less that of rules and other strips
    left: int
    top: int
    baseline: float
    letter_height: float

    def picture(self, above: float, below: float, beside: float) -> tuple[np.ndarray, int]:
        """The strip in dark grey on white, with margins in letter heights, and the x of its left edge."""
        height, width = self.shade.shape
        top = max(round(self.top - self.baseline + (1 + above) * self.letter_height), 0)
        bottom = max(round(self.baseline + below * self.letter_height - self.top - height), 0)
        side = round(beside * self.letter_height)
        grey = 255 - cv2.convertScaleAbs(self.shade, alpha=PRINT_CONTRAST / max(int(self.shade.max()), 1))
        padded = np.full((top + height + bottom, width + 2 * side, 3), 255, np.uint8)
        padded[top : top + height, side : side + width] = grey[..., None]
        return padded, self.left - side

    def part(self, x1: int, x2: int) -> Strip:
        marks = self.marks[(self.marks[:, 0] >= x1) & (self.marks[:, 2] <= x2)]
        left = max(x1 - 1, self.left)
        shade = self.shade[:, left - self.left : x2 + 1 - self.left]
        return Strip(marks, shade, left, self.top, self.baseline, self.letter_height)


def find_strips(ink: Ink) -> list[Strip]:
    fences = (ink.vertical | ink.horizontal) & ~ink.text
    labels, boxes, groups = _group(ink.text, fences, ink.letter_height)
    valleys = [valley for group in groups for valley in _valleys(ink.text, boxes[group], ink.letter_height)]
    if valleys:
        for valley in valleys:
            fences[valley] = True
        labels, boxes, groups = _group(ink.text & ~fences, fences, ink.letter_height)
    return [_strip(group, labels, boxes, ink) for group in groups]


def _group(text: np.ndarray, fences: np.ndarray, unit: float) -> tuple[np.ndarray, np.ndarray, list[list[int]]]:
    """The labelled marks, their boxes, and the indices of those of each strip."""
    labels, stats = components(text)
    boxes = np.column_stack([stats[:, :2], stats[:, :2] + stats[:, 2:4]])
    is_speck = stats[:, 4] < SPECK_AREA * unit**2
    kept = (stats[:, 3] < LARGEST_LETTER * unit) & ~is_speck
    kept &= ~_leaders(boxes, unit) & ~_pictures(text, labels, boxes, unit)
    indices = np.flatnonzero(kept).tolist()
    canvas = np.zeros(text.shape, np.uint8)
    for x1, y1, x2, y2 in boxes[kept].tolist():
        height, middle = y2 - y1, (y1 + y2) / 2
        reach = SMALL_MARK_REACH * unit if height < LONG_COMMA * unit else min(height / 4, 0.3 * unit)
        gap = round(STRIP_GAP * min(max(unit, 0.7 * height), 2 * unit) / 2)
        canvas[max(round(middle - reach), 0) : round(middle + reach) + 1, max(x1 - gap, 0) : x2 + gap] = 1
    canvas[fences] = 0
    areas = cv2.connectedComponents(canvas, connectivity=4)[1]
    groups = defaultdict(list)
    for index, (x1, y1, x2, y2) in zip(indices, boxes[kept].tolist(), strict=True):
        groups[areas[(y1 + y2) // 2, x1:x2].max() or -index].append(index)
    labels[np.concatenate([[False], is_speck])[labels]] = 0  # one within a strip may be a thin decimal point
    return labels, boxes, _with_stray_marks(list(groups.values()), boxes, unit)


def _with_stray_marks(groups: list[list[int]], boxes: np.ndarray, unit: float) -> list[list[int]]:
    """Gives large print its dots and commas, which lie further out than those of the usual size."""
    extents = np.array([[*boxes[group, :2].min(axis=0), *boxes[group, 2:].max(axis=0)] for group in groups])
    if not len(extents):
        return groups
    heights = extents[:, 3] - extents[:, 1]
    reach = extents + np.outer(np.minimum(heights, 4 * unit), [-0.3, -0.3, 0.3, 0.3])
    for index in np.argsort(heights).tolist():
        x, y = (extents[index, :2] + extents[index, 2:]) / 2
        around = (reach[:, 0] < x) & (x < reach[:, 2]) & (reach[:, 1] < y) & (y < reach[:, 3])
        hosts = np.flatnonzero(around & (SMALL_MARK * heights > heights[index]))
        if len(hosts) and extents[index, 2] - extents[index, 0] < heights[hosts[0]]:
            groups[hosts[0]] += groups[index]
            groups[index] = []
    return [group for group in groups if group]


def _leaders(boxes: np.ndarray, unit: float) -> np.ndarray:
    """Which marks are in a long level row of dots or dashes: a leader, or a broken rule."""
    is_leader = np.zeros(len(boxes), bool)
    low = np.flatnonzero(boxes[:, 3] - boxes[:, 1] <= max(DOT * unit, 2))
    letters = boxes[boxes[:, 3] - boxes[:, 1] > SMALL_MARK * unit]
    chains: dict[int, list[int]] = {}  # the latest at each level
    for index in low[np.argsort(boxes[low, 0])].tolist():
        x1, _, _, y = boxes[index].tolist()
        near = (chains[level] for level in (y, y - 1, y + 1) if level in chains)
        chain = next((chain for chain in near if x1 - boxes[chain[-1], 2] < LEADER_STEP * unit), [])
        if chain:
            beside = (letters[:, 1] < y) & (letters[:, 3] >= y - 1)
            middles = (letters[beside, 0] + letters[beside, 2]) / 2
            chain = [] if ((middles > boxes[chain[-1], 0]) & (middles < x1 + 1)).any() else chain
        chain.append(index)
        chains[y] = chain
        if len(chain) >= LEADER_DOTS:
            is_leader[chain[-LEADER_DOTS:]] = True
    # A faint dotted rule breaks up. Its scraps are level with it, where no letter is.
    for y in np.flatnonzero(np.bincount(boxes[is_leader, 3]) >= DOTTED_RULE_DOTS).tolist():
        if not ((letters[:, 1] < y) & (letters[:, 3] >= y)).any():
            is_leader[low[boxes[low, 3] == y]] = True
    return is_leader


def _pictures(text: np.ndarray, labels: np.ndarray, boxes: np.ndarray, unit: float) -> np.ndarray:
    """Which marks are icons, being tall and solid, or belong to one, being close by and centred on it."""
    is_picture = np.zeros(len(boxes), bool)
    heights = boxes[:, 3] - boxes[:, 1]
    for index in np.flatnonzero(heights > 1.25 * unit).tolist():
        x1, y1, x2, y2 = boxes[index].tolist()
        solid = np.pad(labels[y1:y2, x1:x2] == index + 1, 1).astype(np.uint8)
        if cv2.distanceTransform(solid, cv2.DIST_L2, 3).max() > max(BLOT * unit, 0.2 * (y2 - y1), 3.5):
            centred = np.abs(boxes[:, 1] + boxes[:, 3] - y1 - y2) <= 2
            is_picture |= centred & (boxes[:, 0] >= x1) & (boxes[:, 2] < x2 + (y2 - y1))
    return is_picture


def _valleys(text: np.ndarray, marks: np.ndarray, unit: float) -> Iterator[tuple[int, slice]]:
    """The thinnest rows of pixels between lines whose letters or commas have run together."""
    (x1, y1), (x2, y2) = marks[:, :2].min(axis=0), marks[:, 2:].max(axis=0)
    if y2 - y1 < TWO_LINES * unit:
        return
    profile = text[y1:y2, x1:x2].sum(axis=1)
    margin, row = max(round(0.7 * unit), 1), 0
    while (row := row + margin) < len(profile) - margin:
        stop = min(row + round(1.2 * unit), len(profile) - margin)
        row += int(profile[row:stop].argmin())
        if profile[row] <= VALLEY * min(profile[:row].max(), profile[row:].max()):
            yield y1 + row, slice(max(x1 - round(unit), 0), x2 + round(unit))


def _strip(group: list[int], labels: np.ndarray, boxes: np.ndarray, ink: Ink) -> Strip:
    marks = boxes[group]
    left, top = np.maximum(marks[:, :2].min(axis=0) - 2, 0).tolist()
    right, bottom = (marks[:, 2:].max(axis=0) + 2).tolist()
    window = (slice(top, bottom), slice(left, right))
    own = np.isin(labels[window], np.array(group) + 1)
    foreign = ((labels[window] > 0) | ink.horizontal[window] | ink.vertical[window]) & ~own
    shade = np.where(foreign, 0, ink.strength[window]).astype(np.uint8)
    return Strip(marks[np.argsort(marks[:, 0])], shade, left, top, *_metrics(marks, ink.letter_height))


def _metrics(marks: np.ndarray, unit: float) -> tuple[float, float]:
    """The baseline and the letter height of a strip."""
    heights = marks[:, 3] - marks[:, 1]
    letters = marks[heights >= max(SMALL_MARK * unit, 0.45 * heights.max())]
    if not len(letters):
        is_dash = (marks[:, 2] - marks[:, 0]).max() > 1.6 * heights.max()
        return float(marks[:, 3].max()) + (0.35 * unit if is_dash else 0), unit
    bottoms = letters[:, 3]
    # Most letters stand on the baseline, unless the others end a descender higher.
    votes = (np.abs(bottoms[:, None] - bottoms) <= 0.08 * unit) @ (letters[:, 2] - letters[:, 0])
    baseline = float(np.median(bottoms[votes == votes.max()]))
    higher = (baseline - bottoms > 0.12 * unit) & (baseline - bottoms <= DESCENDER * unit)
    if higher.any() and len(letters) <= 4 * higher.sum():
        baseline = float(np.median(bottoms[higher]))
    rise = baseline - float(np.percentile(letters[:, 1], 10, method="lower"))
    return baseline, rise if rise > 1.3 * unit else unit
