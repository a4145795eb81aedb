"""The lines that a table draws between its cells: rules, and the edges of shaded bands."""

from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np

from cellsight.tables.reading.ink import Ink, components, dilated, opened
from cellsight.tables.reading.words import Word

SHADE_CONTRAST = 5  # grey levels
# Lengths are in ems.
MIN_HORIZONTAL = 1.6
MIN_VERTICAL = 1.3
DOUBLE_RULE_GAP = 0.4
MIN_FAINT = 5
DRAWN_SHARE = 0.7  # of a stretch, for it to count as ruled


@dataclass(frozen=True)
class Rule:
    """All the ink at one `position` across the axis, as `(start, end)` stretches along it."""

    position: float
    stretches: tuple[tuple[float, float], ...]

    @property
    def start(self) -> float:
        return self.stretches[0][0]

    @property
    def end(self) -> float:
        return self.stretches[-1][1]

    def share(self, start: float, end: float) -> float:
        drawn = sum(max(min(end, last) - max(start, first), 0) for first, last in self.stretches)
        return drawn / max(end - start, 1)

    def covers(self, start: float, end: float) -> bool:
        return self.share(start, end) >= DRAWN_SHARE


@dataclass(frozen=True)
class Rules:
    """The rules of one direction, in order of position."""

    all: tuple[Rule, ...]

    def between(self, low: float, high: float) -> list[Rule]:
        return [rule for rule in self.all if low < rule.position < high]

    def divide(self, low: float, high: float, start: float, end: float) -> bool:
        """Whether a rule positioned between `low` and `high` runs from `start` to `end`."""
        return any(rule.covers(start, end) for rule in self.between(low, high))


def find_rules(ink: Ink, words: list[Word], em: float) -> tuple[Rules, Rules]:
    """The horizontal rules and the vertical ones."""
    clear = np.ones(ink.paper.shape, bool)
    cores = np.ones(ink.paper.shape, bool)
    for word in words:
        columns = slice(max(int(word.x1), 0), max(int(word.x2) + 1, 0))
        clear[max(int(word.y1), 0) : max(int(word.y2) + 1, 0), columns] = False
        cores[max(int(word.y1 + 0.1 * word.height), 0) : max(int(word.y2 - 0.1 * word.height), 0), columns] = False
    plain = ink.horizontal | _shade_edges(ink.paper, em)
    across = (plain | _faint(ink, clear, plain, em)) & cores
    down = (ink.vertical.T | _shade_edges(ink.paper.T, em)) & cores.T
    return _trace(across, MIN_HORIZONTAL * em, em), _trace(down, MIN_VERTICAL * em, em)


def _shade_edges(paper: np.ndarray, em: float) -> np.ndarray:
    """Horizontal steps in the colour of the paper."""
    edges = np.zeros(paper.shape, bool)
    steps = paper[2:].astype(np.int16) - paper[:-2]
    for sign in (1, -1):
        edges[1:-1] |= opened(sign * steps >= SHADE_CONTRAST, MIN_VERTICAL * em, 1) > 0
    return edges


def _faint(ink: Ink, clear: np.ndarray, plain: np.ndarray, em: float) -> np.ndarray:
    """Dotted rules, and rules and edges under grain, which show once rows of pixels are averaged."""
    wordless = np.where(dilated(~clear, 5, 3) > 0, ink.paper, ink.grey)
    means = cv2.blur(wordless.astype(np.float32), (int(2 * em), 1))
    steps = np.zeros(means.shape, bool)
    steps[1:-1] = np.abs(means[2:] - means[:-2]) >= SHADE_CONTRAST
    long = opened(steps, MIN_FAINT * em, 1) > 0
    # Averaging would stretch a plain rule over the gaps that part the headings.
    rows = long.sum(axis=1) > 1.5 * dilated(plain, 1, 7).sum(axis=1)
    return long & rows[:, None]


def _trace(mask: np.ndarray, min_length: float, em: float) -> Rules:
    labels, stats = components(opened(mask, min_length, 1))
    pieces = []
    for label, (x, y, width, height, _) in enumerate(stats.tolist(), 1):
        weights = (labels[y : y + height, x : x + width] == label).sum(axis=1)
        pieces.append((y + 0.5 + float(np.average(np.arange(height), weights=weights)), x, x + width))
    pieces.sort()
    breaks = [index for index, (a, b) in enumerate(pairwise(pieces), 1) if b[0] - a[0] > DOUBLE_RULE_GAP * em]
    groups = (pieces[first:last] for first, last in pairwise([0, *breaks, len(pieces)]))
    return Rules(tuple(_join(group) for group in groups if group))


def _join(pieces: list[tuple[float, int, int]]) -> Rule:
    stretches: list[tuple[float, float]] = []
    for _, start, end in sorted(pieces, key=lambda piece: piece[1]):
        if stretches and start <= stretches[-1][1] + 2:
            stretches[-1] = (stretches[-1][0], max(stretches[-1][1], end))
        else:
            stretches.append((start, end))
    position = np.average([piece[0] for piece in pieces], weights=[end - start for _, start, end in pieces])
    return Rule(float(position), tuple(stretches))
