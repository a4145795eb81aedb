"""Finds the transform that makes a scan's or a photo's lines level and its columns plumb.

Ink piles up in few rows and few columns when a page is straight, so the search maximises that sharpness.
"""

import math

import numpy as np

from cellsight.tables.reading.pages.letters import Letters

SAMPLED_POINTS = 12_000
MIN_LETTERS = 12
MAX_SKEW = math.radians(30)
SKEW_STEP = math.radians(0.5)
MIN_SKEW_GAIN = 1.04
MIN_DRIFT = 0.15  # letter sizes across the page; less is not worth the blur of resampling
MAX_LEAN = 0.16  # the slope of the middle line, left after turning
MAX_CONVERGENCE = 0.24  # the change in scale from the middle of a photo to its edge
MIN_PHOTO_GAIN = (1.04, 1.1)  # for rows and for columns, whose evidence is weaker
MIN_CLEAN_GAIN = (1.15, 1.2)  # a picture with no noise seldom has perspective


def straightening(letters: Letters, photographed: bool) -> np.ndarray | None:
    """A homography about the middle of the ink, or None if the page is straight as it is."""
    if len(letters.boxes) < MIN_LETTERS:
        return None
    points = _sample(letters.ink)
    centre = points.mean(axis=1)
    reach = float(np.abs(points - centre[:, None]).max())
    points = (points - centre[:, None]) / reach
    bins = reach / max(letters.size / 5, 1)

    angle = _skew(points, bins)
    skewed = 2 * reach * abs(angle) > MIN_DRIFT * letters.size
    if not skewed and not photographed:
        return None
    matrix = _rotation(angle if skewed else 0)
    x, y = matrix[:2, :2] @ points
    row_gain, column_gain = MIN_PHOTO_GAIN if photographed else MIN_CLEAN_GAIN
    row_lean, row_convergence = _vanishing(x, y, bins, row_gain)
    column_lean, column_convergence = _vanishing(y, x, bins, column_gain)
    matrix = np.array([[1, column_lean, 0], [row_lean, 1, 0], [row_convergence, column_convergence, 1]]) @ matrix
    if np.allclose(matrix, np.eye(3)):
        return None
    to_unit = np.array([[1, 0, -centre[0]], [0, 1, -centre[1]], [0, 0, reach]]) / reach
    return np.linalg.inv(to_unit) @ matrix @ to_unit


def _sample(ink: np.ndarray) -> np.ndarray:
    random = np.random.default_rng(0)
    rows, columns = np.divmod(random.choice(np.flatnonzero(ink), SAMPLED_POINTS), ink.shape[1])
    # Without the jitter, the pixel grid itself would make every page look straight.
    return np.stack([columns, rows]) + random.random((2, SAMPLED_POINTS))


def _rotation(angle: float) -> np.ndarray:
    return np.array([[math.cos(angle), math.sin(angle), 0], [-math.sin(angle), math.cos(angle), 0], [0, 0, 1]])


def _sharpness(positions: np.ndarray, bins: float) -> float:
    halves = np.bincount(((positions - positions.min()) * 2 * bins).astype(np.intp)).astype(float)
    counts = np.convolve(halves, [1, 2, 1])  # overlapping bins, so that their phase does not matter
    return float(counts @ counts * positions.std())  # the spread takes away the reward for merely shrinking


def _skew(points: np.ndarray, bins: float) -> float:
    def sharpness(angle: float, step: int = 1) -> float:
        return sum(_sharpness(axis, bins / step) for axis in _rotation(angle)[:2, :2] @ points[:, :: step**2])

    coarse = max(np.arange(-MAX_SKEW, MAX_SKEW, SKEW_STEP), key=lambda angle: sharpness(angle, 2))
    best = max(coarse + np.linspace(-SKEW_STEP, SKEW_STEP, 21), key=sharpness)
    return float(best) if sharpness(best) > MIN_SKEW_GAIN * sharpness(0) else 0.0


def _vanishing(along: np.ndarray, across: np.ndarray, bins: float, min_gain: float) -> tuple[float, float]:
    """The lean and the convergence of the lines that run along one axis."""

    def sharpness(pair: tuple[float, float], coarseness: int = 1) -> float:
        return _sharpness((across + pair[0] * along) / (1 + pair[1] * along), bins / coarseness)

    best = (0.0, 0.0)
    for span, count, coarseness in ((1, 17, 2), (1 / 8, 7, 1), (1 / 24, 7, 1)):
        steps = np.linspace(-span, span, count).tolist()
        pairs = [(best[0] + a * MAX_LEAN, best[1] + b * MAX_CONVERGENCE) for a in steps for b in steps]
        best = pairs[int(np.argmax([sharpness(pair, coarseness) for pair in pairs]))]
    return best if sharpness(best) > min_gain * sharpness((0, 0)) else (0.0, 0.0)
