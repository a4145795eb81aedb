"""Settles characters that look alike by what the rest of the picture holds."""

import re

import numpy as np

from cellsight.tables.reading.recognition.strips import Strip
from cellsight.tables.reading.recognition.transcripts import Character, glyph_boxes

Spelt = list[tuple[Strip, list[Character]]]

MIN_SMALL_LETTERS = 40  # before a lack of capitals means anything
BAR_WIDTH = 0.5  # of the usual "1", which has a flag
SPACE = 0.3  # letter heights

_SIGNS = {"二": "=", "十": "+", "林": "#", "井": "#", "日": "0"}
_IDEOGRAPH = re.compile("[\u3040-\u9fff]")


def mend_lookalikes(spelt: Spelt) -> None:
    characters = [char for _, line in spelt for char in line]
    text = "".join(char.text for char in characters)
    if re.search("[A-Za-z0-9]", text) and set(_IDEOGRAPH.findall(text)) <= {*_SIGNS, "一"}:
        for char in characters:
            char.text = _SIGNS.get(char.text, char.text)
    # The recogniser takes these small letters for their capitals.
    if sum(map(str.islower, text)) >= MIN_SMALL_LETTERS and not re.search("[ABDEFGHLMNQRT]", text):
        _mend_bars(spelt)


def _mend_bars(spelt: Spelt) -> None:
    """In print without capitals, a bare upright stroke that starts a strip is an "l"."""
    lines = [(strip, line, glyph_boxes(strip)) for strip, line in spelt if line]
    ones = [
        glyph[2] - glyph[0]
        for _, line, glyphs in lines
        if len(line) == len(glyphs)
        for char, glyph in zip(line[1:], glyphs[1:], strict=True)
        if char.text == "1"
    ]
    widest_bar = BAR_WIDTH * float(np.median(ones)) if ones else 0
    for strip, line, glyphs in lines:
        is_spaced = len(glyphs) > 1 and glyphs[1][0] - glyphs[0][2] > SPACE * strip.letter_height
        is_undotted = np.count_nonzero(strip.marks[:, 0] < glyphs[0][2]) == 1
        is_bar = is_spaced and glyphs[0][2] - glyphs[0][0] <= widest_bar
        if len(line) > 1 and is_undotted and (line[0].text in "I|" or (line[0].text == "1" and is_bar)):
            line[0].text = "l"
            line[1].after_space |= is_spaced and line[1].text.isdigit()
