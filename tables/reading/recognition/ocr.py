"""Words from pixels."""

import numpy as np

from cellsight.tables.reading.ink import Ink, measure_letters, separate_ink, to_grey
from cellsight.tables.reading.recognition.lookalikes import mend_lookalikes
from cellsight.tables.reading.recognition.networks import Recogniser
from cellsight.tables.reading.recognition.strips import Strip, find_strips
from cellsight.tables.reading.recognition.transcripts import Character, glyph_boxes, punctuation, spell, to_words
from cellsight.tables.reading.words import Word

Margins = tuple[float, float, float]  # above, below and beside a strip, in letter heights

FIRST_MARGINS = (0.3, 0.4, 0.35)
SECOND_MARGINS = (0.42, 0.5, 0.6)
MIN_SCORE = 0.35  # below this the ink is no text at all
MIN_SIDE = 4  # pixels


class Ocr:
    """Reads RGB pictures. The network loads on first use, and threads may share one instance."""

    def __init__(self) -> None:
        self._recogniser = Recogniser()

    def words(self, image: np.ndarray) -> list[Word]:
        """All the level text of a picture. A word's box is as wide as its ink and as high as its font."""
        if min(image.shape[:2]) < MIN_SIDE:
            return []
        grey = to_grey(image)
        return self._read(separate_ink(grey, measure_letters(grey)), FIRST_MARGINS)

    def recognise(self, crops: list[np.ndarray]) -> list[tuple[str, float]]:
        """The text and score of each one-line crop."""
        return [(reading.text.strip(), reading.score) for reading in self._recogniser.read(crops)]

    def read_cell(self, crop: np.ndarray) -> str:
        """A second reading of one whole cell, from its pixels alone and at another scale."""
        if min(crop.shape[:2]) < MIN_SIDE:
            return ""
        grey = _without_frame(to_grey(crop))
        words = self._read(separate_ink(grey, measure_letters(grey)), SECOND_MARGINS)
        lines: list[list[Word]] = []
        for word in sorted(words, key=lambda word: word.centre_y):
            if lines and word.centre_y < lines[-1][0].y2:
                lines[-1].append(word)
            else:
                lines.append([word])
        return " ".join(word.text for line in lines for word in sorted(line, key=lambda word: word.x1))

    def _read(self, ink: Ink, margins: Margins) -> list[Word]:
        words, strips = [], []
        for strip in find_strips(ink):
            if word := punctuation(strip):
                words.append(word)
            else:
                strips.append(strip)
        readings = zip(strips, self._spell(strips, margins), strict=True)
        legible = [(strip, found, score) for strip, (found, score) in readings if score >= MIN_SCORE and found]
        mend_lookalikes([(strip, characters) for strip, characters, _ in legible])
        for strip, characters, score in legible:
            words += to_words(strip, self._with_every_digit(strip, characters, margins), score)
        return [word for word in words if word.text]

    def _spell(self, strips: list[Strip], margins: Margins) -> list[tuple[list[Character], float]]:
        pictures = [strip.picture(*margins) for strip in strips]
        readings = self._recogniser.read([picture for picture, _ in pictures])
        return [
            (spell(reading.text, [left + x for x in reading.positions]), reading.score)
            for reading, (_, left) in zip(readings, pictures, strict=True)
        ]

    def _with_every_digit(self, strip: Strip, characters: list[Character], margins: Margins) -> list[Character]:
        """The recogniser can miscount a repeated digit, as in "0 0 0 0": then each glyph is read alone."""
        glyphs = glyph_boxes(strip)
        are_digits = all(y2 - y1 > 0.8 * strip.letter_height > x2 - x1 for x1, y1, x2, y2 in glyphs)
        if len(glyphs) == len(characters) or not are_digits or not all(char.text.isdigit() for char in characters):
            return characters
        alone = [found for found, _ in self._spell([strip.part(x1, x2) for x1, _, x2, _ in glyphs], margins)]
        digits = [found[0] for found in alone if len(found) == 1 and found[0].text.isdigit()]
        return digits if len(digits) == len(glyphs) else characters


def _without_frame(grey: np.ndarray) -> np.ndarray:
    """A cell's picture without the rules and neighbouring shades along its edges, on a margin of its own paper."""
    paper = int(np.median(grey))
    inked = np.abs(grey.astype(int) - paper) > 20
    cleaned = grey.copy()
    for picture, mask in ((cleaned, inked), (cleaned.T, inked.T)):
        lines = np.flatnonzero(mask.mean(axis=1) > 0.9)
        rim = max(len(mask) // 5, 2)
        picture[: lines[lines < rim].max(initial=-1) + 1] = paper
        picture[lines[lines >= len(mask) - rim].min(initial=len(mask)) :] = paper
    return np.pad(cleaned, 16, constant_values=paper)
