"""A page as it was straightened for reading, and the way back to the page as a viewer shows it."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from cellsight.tables.box import Box

Rect = tuple[float, float, float, float]  # left, top, right, bottom in pixels

MIN_WARP_SCALE = 0.75


@dataclass(frozen=True, eq=False)
class View:
    page_size: tuple[int, int]
    size: tuple[int, int]
    matrix: np.ndarray  # the homography from the page's pixels to the view's, with pixel corners on whole numbers
    inverted: bool = False

    @classmethod
    def of(cls, size: tuple[int, int]) -> View:
        return cls(size, size, np.eye(3))

    def then(self, matrix: np.ndarray, keep: Rect | None = None) -> View:
        """This view under a further transform, on a canvas that just holds `keep` (by default, everything)."""
        left, top, right, bottom = _moved(keep or (0, 0, *self.size), matrix)
        shift = np.array([[1, 0, -round(left)], [0, 1, -round(top)], [0, 0, 1]])
        size = (max(round(right - left), 1), max(round(bottom - top), 1))
        return replace(self, size=size, matrix=shift @ matrix @ self.matrix)

    def turned(self, turns: int) -> View:
        """Turned anticlockwise by quarters."""
        return self.then(np.linalg.matrix_power(np.array([[0, 1, 0], [-1, 0, 0], [0, 0, 1]]), turns % 4))

    def scaled(self, factor: float) -> View:
        return self.then(np.diag([factor, factor, 1]))

    def cropped(self, rect: Rect) -> View:
        return self.then(np.eye(3), rect)

    def show(self, page: np.ndarray) -> np.ndarray:
        """The page's pixels in this view."""
        matrix = self.matrix
        scale = float(np.sqrt(abs(np.linalg.det(matrix[:2, :2] / matrix[2, 2]))))
        if scale < MIN_WARP_SCALE:  # warping samples single pixels, and would skip thin strokes
            width, height = (max(round(side * scale), 1) for side in self.page_size)
            matrix = matrix @ np.diag([self.page_size[0] / width, self.page_size[1] / height, 1])
            page = cv2.resize(page, (width, height), interpolation=cv2.INTER_AREA)
        if self.size != page.shape[1::-1] or not np.allclose(matrix, np.eye(3)):
            to_corner = np.array([[1, 0, 0.5], [0, 1, 0.5], [0, 0, 1]])  # OpenCV has centres on whole numbers
            matrix = np.linalg.inv(to_corner) @ matrix @ to_corner
            paper = np.median(page[::8, ::8], axis=(0, 1))
            page = cv2.warpPerspective(
                page, matrix, self.size, flags=cv2.INTER_CUBIC, borderValue=np.atleast_1d(paper).tolist()
            )
        return 255 - page if self.inverted else page

    @property
    def is_slanted(self) -> bool:
        return bool(np.count_nonzero(np.abs(self.matrix[:, :2]) > 1e-9) > 2)

    def from_page(self, rect: Rect) -> Rect:
        return _moved(rect, self.matrix)

    def to_page(self, rect: Rect) -> Rect:
        return _moved(rect, np.linalg.inv(self.matrix))

    def box(self, rect: Rect) -> Box:
        return Box.from_pixels(self.to_page(rect), self.page_size)


def crop(image: np.ndarray, rect: Rect, margin: float = 0) -> np.ndarray:
    left, top = (max(round(value - margin), 0) for value in rect[:2])
    right, bottom = (max(round(value + margin), 0) for value in rect[2:])
    return image[top:bottom, left:right]


def _moved(rect: Rect, matrix: np.ndarray) -> Rect:
    left, top, right, bottom = rect
    x, y, depth = matrix @ np.array([[left, right, left, right], [top, top, bottom, bottom], [1, 1, 1, 1]])
    across, down = (x / depth).tolist(), (y / depth).tolist()
    return min(across), min(down), max(across), max(down)
