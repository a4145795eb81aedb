"""Holds a PDF's text layer against the pixels, and lets OCR fill in where the two disagree."""

import re
import statistics
from collections.abc import Sequence
from dataclasses import replace
from difflib import SequenceMatcher

import cv2
import numpy as np

from cellsight.tables.reading.pages.letters import find_letters, word_boxes
from cellsight.tables.reading.pages.page_lines import is_inside
from cellsight.tables.reading.pages.text_layer import UNKNOWN
from cellsight.tables.reading.recognition.ocr import Ocr
from cellsight.tables.reading.view import Rect, crop
from cellsight.tables.reading.words import Word

MIN_INK_CONTRAST = 24  # grey levels
MAX_UNKNOWN_SHARE = 0.2
SAMPLED_WORDS = 4  # of each kind: with digits, and without
MIN_SIMILARITY = 0.6
SURE_SCORE = 0.85
MIN_COVERED_SHARE = 0.15  # of the letters on the page
MIN_UNREAD_WORDS = 6  # fewer are a logo
NUMBER_START = re.compile(r"[$€£¥]?\.?\d")

# A minus sign, in line heights.
MINUS_LENGTH = (0.2, 1.05)
MAX_MINUS_THICKNESS = 0.2
MAX_MINUS_DISTANCE = 0.4
FIRST_GLYPH = 0.3  # no wider than a hyphen
MINUS_LEVEL = (0.35, 0.68)  # from the top of the line


def is_sound(image: np.ndarray, words: Sequence[Word], ocr: Ocr) -> bool:
    """False for a font whose codes do not mean what it draws, as a sample of words read from the pixels shows."""
    if sum(UNKNOWN in word.text for word in words) > MAX_UNKNOWN_SHARE * len(words):
        return False
    long = [word for word in words if 3 <= len(word.text) <= 12 and UNKNOWN not in word.text]
    for has_digits in (True, False):
        kind = [word for word in long if any(map(str.isdigit, word.text)) == has_digits]
        sample = kind[len(kind) // (2 * SAMPLED_WORDS) :: len(kind) // SAMPLED_WORDS + 1]
        readings = ocr.recognise([_crop(image, word) for word in sample])
        wrong = sum(
            score > SURE_SCORE and SequenceMatcher(None, word.text.lower(), text.lower()).ratio() < MIN_SIMILARITY
            for word, (text, score) in zip(sample, readings, strict=True)
        )
        if wrong > max(len(sample) / 2, 1):
            return False
    return True


def visible(image: np.ndarray, words: Sequence[Word]) -> list[Word]:
    """Without the words that are painted over, or in the colour of the paper."""
    grey = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)
    return [word for word in words if (ink := crop(grey, _rect(word))).size and np.ptp(ink) > MIN_INK_CONTRAST]


def completed(image: np.ndarray, words: Sequence[Word], others: Sequence[Rect], ocr: Ocr) -> list[Word]:
    """The words with their unknown characters and lost minus signs, and whatever text is only in the pixels.

    `others` are the places of text that runs in another direction. Empty if the layer is only a stamp on a scan.
    """
    grey = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)
    letters = find_letters(grey)
    covered = np.zeros(grey.shape, bool)
    for rect in [*map(_rect, words), *others]:
        crop(covered, rect, 1)[:] = True
    loose_ink = letters.ink & ~covered
    words = [_with_minus(word, loose_ink) for word in _with_unknowns_read(image, words, ocr)]
    words = [_with_true_sign(word, image, letters.ink, ocr) for word in words]

    if not words or np.count_nonzero(letters.mask & covered) < MIN_COVERED_SHARE * np.count_nonzero(letters.mask):
        return []
    height = statistics.median(word.height for word in words)
    boxes = word_boxes(letters.mask & ~covered, height / 4)
    boxes = boxes[(boxes[:, 3] > height / 3) & (boxes[:, 3] < 3 * height) & (boxes[:, 2] > boxes[:, 3])]
    boxes = boxes[[_has_several_letters(letters.boxes, box) for box in boxes]]
    if len(boxes) < MIN_UNREAD_WORDS:
        return words
    left, top = (boxes[:, :2].min(axis=0) - 3 * height).clip(min=0).round().tolist()
    area = (left, top, *((boxes[:, :2] + boxes[:, 2:]).max(axis=0) + 3 * height).tolist())
    blanked = image.copy()
    for word in words:
        if (patch := crop(blanked, _rect(word))).size:
            patch[:] = np.median(patch, axis=(0, 1))
    found = [
        replace(word, x1=word.x1 + left, y1=word.y1 + top, x2=word.x2 + left, y2=word.y2 + top)
        for word in ocr.words(np.ascontiguousarray(crop(blanked, area)))
    ]
    known = [*map(_rect, words), *others]
    return words + [word for word in found if not any(is_inside(word, rect) for rect in known)]


def _has_several_letters(letters: np.ndarray, box: np.ndarray) -> bool:
    inside = (letters[:, :2] >= box[:2]) & (letters[:, :2] + letters[:, 2:] <= box[:2] + box[2:])
    return bool(inside.all(axis=1).sum() > 1)


def _with_unknowns_read(image: np.ndarray, words: Sequence[Word], ocr: Ocr) -> list[Word]:
    unknown = [word for word in words if UNKNOWN in word.text]
    readings = dict(zip(unknown, ocr.recognise([_crop(image, word) for word in unknown]), strict=True))
    read = (
        replace(word, text=readings[word][0], score=readings[word][1]) if word in readings else word for word in words
    )
    return [word for word in read if word.text]


def _with_minus(word: Word, loose_ink: np.ndarray) -> Word:
    """Restores a sign that was drawn as a line, or with a glyph that the text layer leaves out."""
    if not NUMBER_START.match(word.text):
        return word
    left = max(round(word.x1 - (MINUS_LENGTH[1] + MAX_MINUS_DISTANCE + 0.2) * word.height), 0)
    before = crop(loose_ink, (left, word.y1, word.x1, word.y2))
    if not before.any():
        return word
    marks = cv2.connectedComponentsWithStats(np.ascontiguousarray(before))[2][1:, :4] / word.height
    is_leader = sum(mark[2] > 2 * mark[3] for mark in marks) > 1
    for x, y, length, thickness in marks.tolist():
        is_dash = MINUS_LENGTH[0] <= length <= MINUS_LENGTH[1] and thickness <= min(MAX_MINUS_THICKNESS, length / 1.8)
        is_near = x > 0 and before.shape[1] / word.height - x - length < MAX_MINUS_DISTANCE
        if is_dash and is_near and not is_leader and MINUS_LEVEL[0] <= y + thickness / 2 <= MINUS_LEVEL[1]:
            return replace(word, text=f"-{word.text}", x1=left + x * word.height)
    return word


def _with_true_sign(word: Word, image: np.ndarray, ink: np.ndarray, ocr: Ocr) -> Word:
    """Some publishers' symbol fonts draw a minus and call it "2" or "K"."""
    if not (word.text[0].isalnum() and NUMBER_START.match(word.text[1:])):
        return word
    start = crop(ink, (word.x1, word.y1, word.x1 + FIRST_GLYPH * word.height, word.y2 - word.height / 10))
    rows = np.flatnonzero(start.any(axis=1))
    if not rows.size or np.ptp(rows) > MAX_MINUS_THICKNESS * word.height:
        return word
    ((text, _),) = ocr.recognise([_crop(image, word)])
    return replace(word, text=f"-{word.text[1:]}") if text.startswith(("-", "−", "–", "—")) else word


def _rect(word: Word) -> Rect:
    return word.x1, word.y1, word.x2, word.y2


def _crop(image: np.ndarray, word: Word) -> np.ndarray:
    return crop(image, _rect(word), word.height / 8)
