"""Separates a picture into paper, rules and text, whatever their colours."""

from dataclasses import dataclass

import cv2
import numpy as np

# Contrasts are grey levels. Lengths are multiples of the height of a capital letter.
TEXT_CONTRAST = 30
RULE_CONTRAST = 9
FAINT = 0.3  # share of the strength of other ink
FLAT_CONTRAST = 12
RIPPLE = 5  # ink is this many times stronger
MIN_FLAT_SHARE = 0.2  # a picture with less flat colour is grainy
FLAT_RUN = 2.2  # longer than any stroke of a letter
HORIZONTAL_RULE = 2.6  # longer than an em dash
VERTICAL_RULE = 1.8  # taller than a bracket
LARGEST_LETTER = 5
THINNEST_STROKE = 0.07
MIN_LETTER_PIXELS = 4
DEFAULT_LETTER_PIXELS = 10


@dataclass(frozen=True)
class Ink:
    grey: np.ndarray
    paper: np.ndarray  # the grey level behind the ink
    strength: np.ndarray  # how far each pixel is from the paper
    text: np.ndarray  # masks
    horizontal: np.ndarray
    vertical: np.ndarray
    letter_height: float


def to_grey(image: np.ndarray) -> np.ndarray:
    return cv2.cvtColor(np.ascontiguousarray(image), cv2.COLOR_RGB2GRAY)


def components(mask: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Labels from 1, and one `(x, y, width, height, area)` for each."""
    _, labels, stats, _ = cv2.connectedComponentsWithStats(mask.astype(np.uint8))
    return labels, stats[1:]


def opened(picture: np.ndarray, width: float, height: float) -> np.ndarray:
    """What remains of `picture` where a rectangle of this size fits."""
    return cv2.morphologyEx(
        picture.astype(np.uint8), cv2.MORPH_OPEN, _kernel(width, height), borderType=cv2.BORDER_CONSTANT, borderValue=0
    )


def dilated(picture: np.ndarray, width: float, height: float) -> np.ndarray:
    return cv2.dilate(picture.astype(np.uint8), _kernel(width, height))


def measure_letters(grey: np.ndarray) -> float:
    """The height in pixels of the picture's usual capital or digit."""
    window = min(max(min(grey.shape) // 12, 31), 127) | 1
    marks = _marks(cv2.absdiff(grey, cv2.medianBlur(grey, window)), share_of_peak=0.45)
    _, _, width, height, area = components(marks)[1].T
    letters = (
        (height >= MIN_LETTER_PIXELS) & (width < 6 * height) & (height < 8 * width) & (area > 0.15 * width * height)
    )
    if not letters.any():
        return DEFAULT_LETTER_PIXELS
    heights = np.sort(height[letters])
    weights = np.minimum(heights, np.percentile(heights, 90)).cumsum()  # so that specks count for little
    middle = heights[np.searchsorted(weights, weights[-1] / 2)]
    return float(np.percentile(heights[(heights >= 0.7 * middle) & (heights <= 1.6 * middle)], 80))


def separate_ink(grey: np.ndarray, letter_height: float) -> Ink:
    paper = _paper(grey, letter_height)
    strength = cv2.absdiff(grey, paper)
    # Paper is taken at the extremes of its grain, so grain lifts every pixel.
    strength -= np.minimum(strength, min(int(np.median(strength[::3, ::3])), TEXT_CONTRAST))
    marks = _marks(strength, share_of_peak=0.3)
    outside_letters = ~_letter_shaped(marks, letter_height)
    horizontal = _rules(strength, HORIZONTAL_RULE * letter_height) & outside_letters
    vertical = _rules(strength.T, VERTICAL_RULE * letter_height).T & outside_letters
    rules = horizontal | vertical
    text = _without_scraps(marks & ~rules, rules, paper, strength, letter_height)
    return Ink(grey, paper, strength, text, horizontal, vertical, letter_height)


def _kernel(width: float, height: float) -> np.ndarray:
    return np.ones((int(height) | 1, int(width) | 1), np.uint8)


def _marks(strength: np.ndarray, share_of_peak: float) -> np.ndarray:
    """Ink without the halo that blur and compression put around it."""
    return (strength > TEXT_CONTRAST) & (strength > cv2.convertScaleAbs(dilated(strength, 5, 5), alpha=share_of_peak))


def _paper(grey: np.ndarray, letter_height: float) -> np.ndarray:
    """The picture with its thin marks wiped: dark ones or light ones, whichever leaves the surrounding colour."""
    size = max(0.8 * letter_height, 5)
    without_dark = cv2.morphologyEx(grey, cv2.MORPH_CLOSE, _kernel(size, size))
    without_light = cv2.morphologyEx(grey, cv2.MORPH_OPEN, _kernel(size, size))
    reach = min(int(0.75 * size), 63)
    # Mirrored, as a frame on the very edge would otherwise be repeated outwards and pass for paper.
    flat = np.pad(_nearest_flat_colour(grey, letter_height), reach, mode="reflect")
    surround = cv2.medianBlur(flat, 2 * reach + 1)[reach:-reach, reach:-reach]
    is_dark_ink = cv2.absdiff(without_dark, surround) <= cv2.absdiff(without_light, surround)
    return np.where(is_dark_ink, without_dark, without_light)


def _nearest_flat_colour(grey: np.ndarray, letter_height: float) -> np.ndarray:
    flat = _flat_runs(grey, letter_height) | _flat_runs(np.ascontiguousarray(grey.T), letter_height).T
    if flat.mean() < MIN_FLAT_SHARE:
        return cv2.medianBlur(grey, min(int(3 * letter_height), 127) | 1)
    _, nearest = cv2.distanceTransformWithLabels(
        (~flat).astype(np.uint8), cv2.DIST_L1, 3, labelType=cv2.DIST_LABEL_PIXEL
    )
    return grey[flat][nearest - 1]


def _flat_runs(grey: np.ndarray, letter_height: float) -> np.ndarray:
    """Horizontal runs of one colour that are not rules."""
    length = FLAT_RUN * letter_height
    spread = cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, _kernel(length, 1))
    # Blur and compression ripple the paper beside strong ink.
    tolerance = np.maximum(dilated(spread, 1, letter_height) // RIPPLE, FLAT_CONTRAST)
    centres = spread <= tolerance
    level = cv2.absdiff(grey[1:], grey[:-1]) <= tolerance[1:]
    thick = np.pad(level, ((1, 0), (0, 0))) | np.pad(level, ((0, 1), (0, 0)))
    across = _kernel(1, max(0.4 * letter_height, 3))
    ridges = cv2.morphologyEx(grey, cv2.MORPH_BLACKHAT, across) > tolerance
    return (dilated(centres & thick, length, 1) > 0) & (opened(ridges, letter_height, 1) == 0)


def _letter_shaped(marks: np.ndarray, letter_height: float) -> np.ndarray:
    """Marks whose straight strokes belong to a letter, even one of a large heading."""
    labels, stats = components(marks)
    width, height = stats[:, 2], stats[:, 3]
    is_letter = (np.maximum(width, height) < LARGEST_LETTER * letter_height) & (width < 3 * height)
    # Large letters have thick strokes, which the corner of two rules has not.
    is_stout = (height < 8 * width) & (stats[:, 4] > THINNEST_STROKE * height * (width + height))
    is_letter &= is_stout | (height < VERTICAL_RULE * letter_height)
    one_line = (height > 0.7 * letter_height) & (height < 1.6 * letter_height)
    is_blurred_word = one_line & (stats[:, 4] > 0.4 * width * height)
    return np.concatenate([[False], is_letter | is_blurred_word])[labels]


def _rules(strength: np.ndarray, length: float) -> np.ndarray:
    """Horizontal runs of even strength. Blurred text also runs together, but unevenly."""
    strength = np.ascontiguousarray(strength)
    weakest = opened(strength, length, 1)
    even = (weakest > RULE_CONTRAST) & (weakest > dilated(strength, 1, 3) // 2)
    solid = opened(cv2.morphologyEx(even.astype(np.uint8), cv2.MORPH_CLOSE, _kernel(3, 1)), length, 1)
    return (dilated(solid, length, 3) > 0) & (weakest > RULE_CONTRAST) & (weakest > strength // 2)


def _without_scraps(
    marks: np.ndarray, rules: np.ndarray, paper: np.ndarray, strength: np.ndarray, letter_height: float
) -> np.ndarray:
    """The marks less grain, the ripples beside strong ink, and what a ragged rule or edge leaves."""
    labels, stats = components(marks)
    owners = labels[marks] - 1

    def peaks(picture: np.ndarray) -> np.ndarray:
        found = np.zeros(len(stats), np.uint8)
        np.maximum.at(found, owners, picture[marks])
        return found

    reach = max(0.4 * letter_height, 3)
    shade_edges = cv2.morphologyEx(paper, cv2.MORPH_GRADIENT, _kernel(reach, reach)) > TEXT_CONTRAST
    off_rules, off_edges = (
        np.bincount(owners[zone[marks] == 0], minlength=len(stats)) > 0.25 * stats[:, 4]
        for zone in (dilated(rules, reach, reach), shade_edges)
    )
    own, nearby = peaks(strength), peaks(dilated(strength * marks, letter_height, letter_height))
    is_letter = stats[:, 3] > letter_height / 2
    usual = np.median(own[is_letter]) if is_letter.any() else 0
    kept = (
        off_rules
        & (own > FAINT * nearby)
        & np.where(is_letter, off_edges | (stats[:, 2] > reach), off_edges & (own > FAINT * usual))
    )
    return np.concatenate([[False], kept])[labels]
