"""Wipes the rows of dots that lead from a label to its figures, which would pass for dotted rules."""

import re
import statistics
from collections.abc import Sequence

import cv2
import numpy as np

from cellsight.tables.reading.view import crop
from cellsight.tables.reading.words import Word

MIN_CONTRAST = 30
MIN_DOTS = 30
# In line heights.
MAX_DOT_SIZE = 0.3
BASELINE_BAND = (0.62, 0.88)  # from the top of a line; a dotted rule lies between lines

LEADER_END = re.compile(r"^[.·…_–—-]{3,}\s+(?=\S)|\s*[.·…]{3,}$")  # as OCR reads the part that reaches into a cell


def without_leader_dots(image: np.ndarray, words: Sequence[Word]) -> np.ndarray:
    if not words:
        return image
    largest = MAX_DOT_SIZE * statistics.median(word.height for word in words) + 1
    grey = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)
    window = np.ones((2 * round(largest) + 1,) * 2, np.uint8)
    dark = cv2.morphologyEx(grey, cv2.MORPH_BLACKHAT, window) > MIN_CONTRAST
    _, _, stats, centres = cv2.connectedComponentsWithStats(dark.view(np.uint8))

    on_baseline = np.zeros(grey.shape, bool)
    for word in words:
        top, bottom = (word.y1 + share * word.height for share in BASELINE_BAND)
        crop(on_baseline, (word.x2, top, grey.shape[1], bottom))[:] = True
    for word in words:
        if any(map(str.isalnum, word.text)):
            crop(on_baseline, (word.x1, word.y1, word.x2, word.y2), 1)[:] = False
    x, y = centres[1:].astype(int).T
    dots = stats[1:][(stats[1:, 2:4].max(axis=1) <= largest) & on_baseline[y, x]]
    if len(dots) < MIN_DOTS:
        return image
    wiped = image.copy()
    for left, top, width, height, _ in dots.tolist():
        patch = crop(wiped, (left, top, left + width, top + height), 1)
        patch[:] = patch.max(axis=(0, 1))
    return wiped
