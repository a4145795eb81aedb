"""The long straight edges of a page: rules, and the borders of fills."""

from dataclasses import dataclass

import cv2
import numpy as np

from cellsight.tables.reading.view import Rect

MIN_STEP = 14  # grey levels
# All in line heights.
MIN_LEVEL_LENGTH = 2.5
MIN_PLUMB_LENGTH = 1.5
MAX_JOINT_GAP = 0.3
MIN_CELL_SIDE = 0.7


@dataclass(frozen=True)
class Edges:
    """Rows of left, top, right, bottom."""

    level: np.ndarray
    plumb: np.ndarray
    frames: list[Rect]  # connected edges with a division both ways, as a ruled table has

    def wall_between(self, left: float, right: float, top: float, bottom: float) -> bool:
        """Whether a plumb edge between `left` and `right` runs all the way from `top` to `bottom`."""
        x1, y1, x2, y2 = self.plumb.T
        return bool(np.any((x1 + x2 >= 2 * left) & (x1 + x2 <= 2 * right) & (y1 <= top) & (y2 >= bottom)))

    def rules_across(self, rect: Rect, share: float) -> np.ndarray:
        """The level edges within a rectangle's height that cover a share of its width."""
        left, top, right, bottom = rect
        x1, y1, x2, y2 = self.level.T
        covered = np.minimum(x2, right) - np.maximum(x1, left)
        return self.level[(y1 + y2 >= 2 * top) & (y1 + y2 <= 2 * bottom) & (covered >= share * (right - left))]


def find_edges(image: np.ndarray, line_height: float) -> Edges:
    grey = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)
    joint = _odd(MAX_JOINT_GAP * line_height)
    down, across = _steps(grey, (3, 1)), _steps(grey, (1, 3))
    shortest = _odd(MIN_PLUMB_LENGTH * line_height)
    # A step pauses where another rule crosses, so each direction bridges the other.
    crossings = cv2.morphologyEx(_runs(down, (1, shortest)), cv2.MORPH_CLOSE, np.ones((joint, joint), np.uint8))
    plumb = _runs([step | crossings for step in across], (shortest, 1))
    crossings = cv2.morphologyEx(plumb, cv2.MORPH_CLOSE, np.ones((1, joint), np.uint8))
    level = _runs([step | crossings for step in down], (1, _odd(MIN_LEVEL_LENGTH * line_height)))
    level = cv2.morphologyEx(level, cv2.MORPH_CLOSE, np.ones((3, joint), np.uint8))
    plumb = cv2.morphologyEx(plumb, cv2.MORPH_CLOSE, np.ones((joint, 3), np.uint8))
    level_boxes, plumb_boxes = _boxes(level), _boxes(plumb)
    groups = _boxes(cv2.dilate(cv2.max(level, plumb), np.ones((joint, joint), np.uint8)))
    margin = MIN_CELL_SIDE * line_height + joint
    frames = [
        (x1, y1, x2, y2)
        for x1, y1, x2, y2 in groups.tolist()
        if _divides(level_boxes, (x1, y1, x2, y2), margin)
        and _divides(plumb_boxes[:, [1, 0, 3, 2]], (y1, x1, y2, x2), margin)
    ]
    return Edges(level_boxes, plumb_boxes, frames)


def _odd(length: float) -> int:
    return max(round(length) // 2 * 2 + 1, 3)


def _steps(grey: np.ndarray, across: tuple[int, int]) -> list[np.ndarray]:
    """Where the grey level rises, and where it falls."""
    slope = cv2.filter2D(grey, cv2.CV_16S, np.array([-1, 0, 1]).reshape(across))
    return [(slope > MIN_STEP).view(np.uint8), (slope < -MIN_STEP).view(np.uint8)]


def _runs(steps: list[np.ndarray], along: tuple[int, int]) -> np.ndarray:
    """Where a step keeps its direction for a long run, which the edges of letters do not."""
    rising, falling = (cv2.morphologyEx(step, cv2.MORPH_OPEN, np.ones(along, np.uint8)) for step in steps)
    return cv2.max(rising, falling)


def _boxes(mask: np.ndarray) -> np.ndarray:
    stats = cv2.connectedComponentsWithStats(mask)[2][1:]
    return np.hstack([stats[:, :2], stats[:, :2] + stats[:, 2:4]])


def _divides(level: np.ndarray, rect: Rect, margin: float) -> bool:
    left, top, right, bottom = rect
    x1, y1, x2, y2 = level.T
    inner = (x1 >= left) & (x2 <= right) & (y1 > top + margin) & (y2 < bottom - margin)
    return bool(np.any(inner & (x2 - x1 > (right - left) / 2)))
