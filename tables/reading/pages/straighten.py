"""Finds the views in which a picture's text is upright, level, dark on light and of a workable size."""

from dataclasses import replace

import cv2
import numpy as np

from cellsight.tables.reading.pages.letters import Letters, find_letters, word_boxes
from cellsight.tables.reading.pages.skew import straightening
from cellsight.tables.reading.recognition.ocr import Ocr
from cellsight.tables.reading.view import Rect, View, crop

MAX_SURVEY_PIXELS = 4_000_000
MAX_VIEW_PIXELS = 24_000_000
MAX_LETTER_SIZE = 36  # pixels; larger print is shrunk to the size below
SHRUNK_LETTER_SIZE = 24
MAX_FLAT_PAPER_NOISE = 0.5  # the share of neighbouring pixels that differ; a screenshot's paper is all one level
LETTER_GAP = 0.35  # letter sizes between the letters of one word
WORD_THICKNESS = (0.6, 2.5)
MIN_WORD_ASPECT = 1.6
PROBED_WORDS = 6
PROBED_ASPECT = 4  # words of this shape show their direction and are still quick to read
SURE_SCORE = 0.97
MIN_TURN_GAIN = 0.04
MIN_SIDEWAYS_WORDS = 20
MIN_SIDEWAYS_SCORE = 0.9
MIN_SIDEWAYS_GAP = 6  # letter sizes
MIN_SIDEWAYS_DEPTH = 20
MAX_INTRUDER_SHARE = 0.15
NEIGHBOURS = 3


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
    if block := _sideways_block(other, main, letters.size, view.size):
        scores = {each: _legibility(image, other, each, ocr) for each in (turns + 1, turns + 3)}
        if max(scores.values()) > MIN_SIDEWAYS_SCORE:
            views.append(view.cropped(block).turned(max(scores, key=scores.__getitem__)))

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
    one_line = (thickness > WORD_THICKNESS[0] * letters.size) & (thickness < WORD_THICKNESS[1] * letters.size)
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


def _sideways_block(words: np.ndarray, main: np.ndarray, letter_size: float, size: tuple[int, int]) -> Rect | None:
    """The part of the page that turned text has to itself: a table, or a running head beside a turned table."""
    if len(words) < NEIGHBOURS or len(main) < NEIGHBOURS:
        return None
    words, main = _among_their_own(words, main), _among_their_own(main, words)
    if not len(words) or not len(main):
        return None
    start, end = words[:, :2].min(axis=0), (words[:, :2] + words[:, 2:]).max(axis=0)
    main_start, main_end = main[:, :2].min(axis=0), (main[:, :2] + main[:, 2:]).max(axis=0)
    gaps = np.concatenate([start - main_end, main_start - end]) / letter_size
    # Turned column headings are one band of words, close to their table.
    if gaps.max() < MIN_SIDEWAYS_GAP and (
        len(words) < MIN_SIDEWAYS_WORDS or min(end - start) < MIN_SIDEWAYS_DEPTH * letter_size
    ):
        return None
    block = [*start.tolist(), *end.tolist()]
    centres = main[:, :2] + main[:, 2:] / 2
    if ((centres > start) & (centres < end)).all(axis=1).sum() > MAX_INTRUDER_SHARE * len(words):
        return None
    for axis in (1, 0):  # short cells are not among the words, so the block grows halfway to the other text
        facing = main[(centres[:, 1 - axis] > block[1 - axis]) & (centres[:, 1 - axis] < block[3 - axis])]
        near, far = facing[:, axis], facing[:, axis] + facing[:, axis + 2]
        before, after = far[far <= block[axis]], near[near >= block[axis + 2]]
        block[axis] = (block[axis] + before.max()) / 2 if len(before) else 0
        block[axis + 2] = (block[axis + 2] + after.min()) / 2 if len(after) else size[axis]
    return block[0], block[1], block[2], block[3]


def _among_their_own(words: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Without the chance stacks of letters that look like a word running the other way."""
    every = np.vstack([words, others]).astype(np.float32)
    centres = every[:, :2] + every[:, 2:] / 2
    nearest = (
        np.argpartition(np.abs(centres - centre).sum(axis=1), NEIGHBOURS)[:NEIGHBOURS]
        for centre in centres[: len(words)]
    )
    return words[[bool((indices < len(words)).sum() > NEIGHBOURS / 2) for indices in nearest]]
