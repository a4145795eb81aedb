"""Rectangles in page coordinates."""

from collections.abc import Iterable
from typing import NamedTuple

import shapely

SCALE = 999


class _Corners(NamedTuple):
    x1: int
    y1: int
    x2: int
    y2: int


class Box(_Corners):
    """An immutable `[x1, y1, x2, y2]` from the top left of a page, with both axes scaled to 0-999."""

    __slots__ = ()

    def __new__(cls, x1: int, y1: int, x2: int, y2: int) -> Box:
        if not (0 <= x1 <= x2 <= SCALE and 0 <= y1 <= y2 <= SCALE):
            raise ValueError(f"[{x1}, {y1}, {x2}, {y2}] is not an ordered box within 0-{SCALE}")
        return super().__new__(cls, int(x1), int(y1), int(x2), int(y2))

    @classmethod
    def from_pixels(cls, corners: Iterable[float], size: tuple[float, float]) -> Box:
        """The box of `(left, top, right, bottom)` on a page of `(width, height)`, clipped to the page."""
        scaled = (round(value * SCALE / extent) for value, extent in zip(corners, size * 2, strict=True))
        return cls(*(min(max(value, 0), SCALE) for value in scaled))

    @classmethod
    def around(cls, boxes: Iterable[Box]) -> Box:
        x1, y1, x2, y2 = zip(*boxes, strict=True)
        return cls(min(x1), min(y1), max(x2), max(y2))

    def to_pixels(self, size: tuple[int, int]) -> tuple[int, int, int, int]:
        x1, y1, x2, y2 = (round(value * extent / SCALE) for value, extent in zip(self, size * 2, strict=True))
        return x1, y1, x2, y2

    def iou(self, other: Box) -> float:
        first, second = shapely.box(*self), shapely.box(*other)
        overlap = first.intersection(second).area
        return overlap / (first.area + second.area - overlap) if overlap else 0.0
