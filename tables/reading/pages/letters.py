"""Letter-sized blobs of a page, found without reading them."""

from dataclasses import dataclass

import cv2
import numpy as np

BACKGROUND_SAMPLES = 11  # across the window whose median is the background
BACKGROUND_WINDOWS = 30  # along the longer side of a page
MIN_BACKGROUND_STEP = 3
MIN_CONTRAST = 25
MIN_LETTER_PIXELS = 4
MAX_LETTER_ASPECT = 8  # small print runs together into whole words
MAX_WEIGHT = 40
LETTER_SIZE_RANGE = (0.5, 3.0)  # of the usual size


@dataclass(frozen=True)
class Letters:
    mask: np.ndarray  # 1 on the letters
    ink: np.ndarray  # 1 on the letters, and on rules and pictures too
    boxes: np.ndarray  # one row of x, y, width, height for each letter
    size: float  # the usual longer side of a letter
    light_on_dark: bool


def find_letters(grey: np.ndarray) -> Letters:
    background = _background(grey)
    contrast = cv2.absdiff(grey, background)
    threshold = max(cv2.threshold(contrast, 0, 1, cv2.THRESH_OTSU)[0], MIN_CONTRAST)
    ink = (contrast > threshold).astype(np.uint8)
    _, labels, stats, _ = cv2.connectedComponentsWithStats(ink)
    longer, shorter = stats[:, 2:4].max(axis=1), stats[:, 2:4].min(axis=1)
    kept = (longer >= MIN_LETTER_PIXELS) & (shorter > 1) & (longer <= MAX_LETTER_ASPECT * shorter)
    kept[0] = False
    if not kept.any():
        return Letters(np.zeros_like(ink), ink, stats[:0, :4], 0.0, False)
    # The weights keep the specks of a noisy scan, and a few pictures, from setting the size.
    size = float(np.quantile(longer[kept], 0.5, weights=shorter[kept].clip(max=MAX_WEIGHT), method="inverted_cdf"))
    kept &= (longer >= LETTER_SIZE_RANGE[0] * size) & (shorter <= LETTER_SIZE_RANGE[1] * size)
    mask = kept.astype(np.uint8)[np.asarray(labels, np.int32)]
    lighter = np.count_nonzero(mask & (grey > background))
    light_on_dark = 2 * lighter > np.count_nonzero(mask) and np.median(grey[::4, ::4]) < 128
    return Letters(mask, ink, stats[kept, :4], size, bool(light_on_dark))


def word_boxes(mask: np.ndarray, gap: float, axis: int = 1) -> np.ndarray:
    """Rows of x, y, width, height for the runs of letters that are at most `gap` apart along an axis."""
    length = round(gap) // 2 * 2 + 3
    joined = cv2.morphologyEx(mask, cv2.MORPH_CLOSE, np.ones((1, length) if axis else (length, 1), np.uint8))
    return cv2.connectedComponentsWithStats(joined)[2][1:, :4]


def _background(grey: np.ndarray) -> np.ndarray:
    step = max(max(grey.shape) // (BACKGROUND_WINDOWS * BACKGROUND_SAMPLES), MIN_BACKGROUND_STEP)
    coarse = cv2.medianBlur(np.ascontiguousarray(grey[::step, ::step]), BACKGROUND_SAMPLES)
    return cv2.resize(coarse, grey.shape[::-1], interpolation=cv2.INTER_NEAREST)
