"""Finds the views in which a picture's text is upright, level, dark on light and of a workable size."""

from dataclasses import replace

import cv2
import numpy as np

from cellsight.tables.reading.letters import Letters, find_letters, word_boxes
from cellsight.tables.reading.ocr import Ocr
from cellsight.tables.reading.skew import straightening
from cellsight.tables.reading.view import Rect, View, crop

MAX_SURVEY_PIXELS = 4_000_000
MAX_VIEW_PIXELS = 24_000_000
MAX_LETTER_SIZE = 36  # pixels; larger print is shrunk to the size below
SHRUNK_LETTER_SIZE = 24
MAX_FLAT_PAPER_NOISE = 0.5  # the share of neighbouring pixels that differ; a screenshot's paper is all one level
LETTER_GAP = 0.35  # letter sizes between the letters of one word
MIN_WORD_ASPECT = 1.6
PROBED_WORDS = 6
PROBED_ASPECT = 4  # words of this shape show their direction and are still quick to read
SURE_SCORE = 0.97
MIN_TURN_GAIN = 0.04
MIN_SIDEWAYS_WORDS = 20
MIN_SIDEWAYS_PURITY = 0.85  # the share of the words in a sideways block that run its way


def upright_views(page: np.ndarray, ocr: Ocr) -> list[View]:
    """The view of the whole page, then that of a sideways block if it has one. Empty for a blank page."""
    whole = View.of((page.shape[1], page.shape[0]))
    scale = min((MAX_SURVEY_PIXELS / page[..., 0].size) ** 0.5, 1)
    view = whole.scaled(scale)
    grey = cv2.cvtColor(view.show(page), cv2.COLOR_RGB2GRAY)
    letters = find_letters(grey)
    if not letters.size:
        return []
    view = replace(view, inverted=letters.light_on_dark)
    photographed = np.mean(grey[::4, 1::2] != grey[::4, :-1:2]) > MAX_FLAT_PAPER_NOISE
    if (matrix := straightening(letters, bool(photographed))) is not None:
        view = view.then(matrix, _inked_area(letters))
        letters = find_letters(cv2.cvtColor(view.show(page), cv2.COLOR_RGB2GRAY))

    image = view.show(page)
    level, upended = (_words_along(letters, axis) for axis in (1, 0))
    turns = _turns(image, level, upended, ocr)
    views = [view.turned(turns)]
    main, other = (upended, level) if turns % 2 else (level, upended)
    if block := _sideways_block(other, main, letters.size):
        other_turns = min((turns + 1) % 4, (turns + 3) % 4)
        other_turns = max(other_turns, other_turns + 2, key=lambda turns: _legibility(image, other, turns, ocr))
        views.append(view.cropped(block).turned(other_turns))

    full_size = letters.size / scale
    zoom = (SHRUNK_LETTER_SIZE / full_size if full_size > MAX_LETTER_SIZE else 1) / scale
    zoom = min(zoom, (MAX_VIEW_PIXELS / (view.size[0] * view.size[1])) ** 0.5)
    return [whole if scale < 1 and _is_whole(each.scaled(zoom)) else each.scaled(zoom) for each in views]


def _is_whole(view: View) -> bool:
    return not view.inverted and np.allclose(view.matrix, np.eye(3), atol=0.01)


def _inked_area(letters: Letters) -> Rect:
    """Far from the text, a perspective transform can blow an empty corner up without bound."""
    x, y, width, height = cv2.boundingRect(letters.ink)
    margin = 2 * letters.size
    return x - margin, y - margin, x + width + margin, y + height + margin


def _words_along(letters: Letters, axis: int) -> np.ndarray:
    boxes = word_boxes(letters.mask, LETTER_GAP * letters.size, axis)
    length, thickness = (boxes[:, 2], boxes[:, 3]) if axis else (boxes[:, 3], boxes[:, 2])
    one_line = (thickness > 0.6 * letters.size) & (thickness < 2.5 * letters.size)
    return boxes[one_line & (length > MIN_WORD_ASPECT * np.maximum(thickness, letters.size))]


def _turns(image: np.ndarray, level: np.ndarray, upended: np.ndarray, ocr: Ocr) -> int:
    """The direction that reads best. Most pages are upright, and cost one reading of a few words."""
    order = (0, 2, 1, 3) if len(level) >= len(upended) else (1, 3, 0, 2)
    scores: dict[int, float] = {}
    for turns in order:
        scores[turns] = _legibility(image, upended if turns % 2 else level, turns, ocr)
        if scores[turns] > SURE_SCORE and turns == 0:
            return 0
        if len(scores) == 2 and max(scores.values()) > SURE_SCORE:
            break
    if len(level) + len(upended) < 3:
        return 0
    return max(scores, key=lambda turns: scores[turns] + MIN_TURN_GAIN * ((turns == 0) + (turns in order[:2])))


def _legibility(image: np.ndarray, words: np.ndarray, turns: int, ocr: Ocr) -> float:
    thickness = words[:, 2:].min(axis=1)
    chosen = words[np.argsort(np.abs(words[:, 2:].max(axis=1) / thickness - PROBED_ASPECT))[:PROBED_WORDS]]
    crops = [np.rot90(crop(image, (x, y, x + w, y + h), min(w, h) / 4), turns) for x, y, w, h in chosen.tolist()]
    # A word on its side is often read, with confidence, as one character.
    scores = [score if len(text) > 1 else 0 for text, score in ocr.recognise([each.copy() for each in crops])]
    return float(np.mean(scores)) if scores else 0.0


def _sideways_block(words: np.ndarray, main_words: np.ndarray, letter_size: float) -> Rect | None:
    if len(words) < MIN_SIDEWAYS_WORDS:
        return None
    left, top = words[:, :2].min(axis=0).tolist()
    right, bottom = (words[:, :2] + words[:, 2:]).max(axis=0).tolist()
    x, y = (main_words[:, :2] + main_words[:, 2:] / 2).T
    intruders = np.count_nonzero((x > left) & (x < right) & (y > top) & (y < bottom))
    lines = len(np.unique(words[:, int(words[0, 2] > words[0, 3])] // (2 * letter_size)))
    places = len(np.unique((words[:, :2] + words[:, 2:] / 2)[:, int(words[0, 2] < words[0, 3])] // (6 * letter_size)))
    # One band of turned words is a row of column headings, not a table.
    if len(words) < MIN_SIDEWAYS_PURITY * (len(words) + intruders) or min(lines, places) < 3:
        return None
    margin = 3 * letter_size
    return left - margin, top - margin, right + margin, bottom + margin
