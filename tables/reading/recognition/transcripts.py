"""Turns the recogniser's reading of a strip into words, and mends it where the ink plainly says otherwise."""

import re
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from cellsight.tables.reading.recognition.strips import LONG_COMMA, SMALL_MARK, Strip
from cellsight.tables.reading.words import Word

# Lengths are multiples of the height of a capital letter.
ASCENT, DESCENT = 1.08, 0.3
WIDE_SPACE = 0.55  # may part two cells
SURE_SPACE = 0.75
SPACED_DIGITS = 1.03  # from centre to centre
RAISED = 0.3
POINT = 0.3
SEVEN_WIDTH = 0.55
SMALL_LETTER = 0.82
EN_DASH, EM_DASH = 0.6, 1.1
MIN_PIXELS_FOR_A_TAIL = 10  # in smaller print a comma looks like a point
DASHES = "-–—−"

# "I" and "l" are one shape in many fonts. Spelling tells them apart.
_REALLY_L = re.compile(r"(?<=[a-z]{2})I(?=[a-z])|(?<![A-Za-z])I(?=bs?\b)")
_REALLY_I = re.compile(r"(?<![\w'])l(?=[dfmnprstv][a-z]{2}|an\b)|(?<=[A-Z]{2})l(?=[A-Z])")
_PERCENT_ECHO = re.compile(r"(?<=\d%)[06]$")  # the lower ring of a small "%", read twice
_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_WIDE_FORMS = str.maketrans({chr(code + 0xFEE0): chr(code) for code in range(0x21, 0x7F)} | {"。": ".", "、": ","})


@dataclass
class Character:
    text: str
    x: float  # roughly its centre
    after_space: bool = False


def glyph_boxes(strip: Strip) -> list[list[int]]:
    """The strip's marks from the left, with those above one another joined, as in "i" or "%"."""
    glyphs: list[list[int]] = []
    for x1, y1, x2, y2 in strip.marks.tolist():
        if glyphs and glyphs[-1][2] - x1 > min(x2 - x1, glyphs[-1][2] - glyphs[-1][0]) / 2:
            last = glyphs[-1]
            glyphs[-1] = [last[0], min(last[1], y1), max(last[2], x2), max(last[3], y2)]
        else:
            glyphs.append([x1, y1, x2, y2])
    return glyphs


def punctuation(strip: Strip) -> Word | None:
    """A strip of only dashes and dots, which the recogniser reads badly, told by their shapes."""
    glyphs = glyph_boxes(strip)
    x1, y1, x2, y2 = glyphs[0]
    if (
        len(glyphs) == 1
        and max(1.4 * (x2 - x1), 0.3 * strip.letter_height) < y2 - y1 < LONG_COMMA * strip.letter_height
    ):
        return _word(",", glyphs, strip, 1.0)  # or it would be read as a "1"
    if (strip.marks[:, 3] - strip.marks[:, 1]).max() >= SMALL_MARK * strip.letter_height:
        return None
    if len(glyphs) != len(strip.marks):
        return None
    dashes = [_dash(glyph, strip) for glyph in glyphs]
    if all(dashes):
        return _word("".join(dashes), glyphs, strip, 1.0)
    dots = all(max(x2 - x1, y2 - y1) <= max(0.3 * strip.letter_height, 3) for x1, y1, x2, y2 in glyphs)
    level = np.ptp(strip.marks[:, 3]) <= 1
    return _word("." * len(glyphs) if len(glyphs) > 1 and level else "", glyphs, strip, 1.0) if dots else None


def spell(text: str, positions: list[float]) -> list[Character]:
    text = text.translate(_WIDE_FORMS)
    pairs = enumerate(zip(text, positions, strict=True))
    return [Character(char, x, text[index - 1 : index] == " ") for index, (char, x) in pairs if char != " "]


def to_words(strip: Strip, characters: list[Character], score: float) -> list[Word]:
    """Phrases that end wherever a cell might: at wide spaces, and at spaces between figures."""
    glyphs = glyph_boxes(strip)
    _mend_minus(characters, glyphs, strip)
    _mend_decimal_point(characters, glyphs, strip)
    if len(characters) == len(glyphs):
        _mend_from_glyphs(characters, glyphs, strip)
    else:
        _mend_last_superscript(characters, glyphs, strip)
    words = []
    cuts = [(0, 0), *_cuts(characters, glyphs, strip), (len(characters), len(glyphs))]
    for (first, first_glyph), (stop, stop_glyph) in pairwise(cuts):
        text = "".join(" " * char.after_space + char.text for char in characters[first:stop]).strip()
        text = _REALLY_I.sub("I", _REALLY_L.sub("l", re.sub("°?℃", "°C", text)))
        words.append(_word(_PERCENT_ECHO.sub("", text), glyphs[first_glyph:stop_glyph], strip, score))
    return words


def _word(text: str, glyphs: list[list[int]], strip: Strip, score: float) -> Word:
    top, bottom = strip.baseline - ASCENT * strip.letter_height, strip.baseline + DESCENT * strip.letter_height
    return Word(text, glyphs[0][0], top, max(glyph[2] for glyph in glyphs), bottom, score)


def _dash(glyph: list[int], strip: Strip) -> str:
    """The dash that the glyph is, if it is one."""
    width, height = glyph[2] - glyph[0], glyph[3] - glyph[1]
    lift = (strip.baseline - (glyph[1] + glyph[3]) / 2) / strip.letter_height
    if width < max(1.5 * height, 0.22 * strip.letter_height, 2) or height > max(0.25 * strip.letter_height, 2):
        return ""
    length = width / strip.letter_height
    return "" if not 0.2 < lift < 0.65 else "—" if length > EM_DASH else "–" if length > EN_DASH else "-"


def _mend_minus(characters: list[Character], glyphs: list[list[int]], strip: Strip) -> None:
    """A leading dash is in the text exactly when it is in the ink."""
    drawn, first = _dash(glyphs[0], strip), characters[0]
    if drawn and first.text in "一_~·." and first.x <= glyphs[0][2] + 1:
        first.text = "-"
    elif drawn and first.text in "0123456789$€£.(" and first.x > glyphs[0][2]:
        characters.insert(0, Character("-", glyphs[0][0]))
    elif not drawn and first.text in DASHES and len(characters) == len(glyphs) + 1:
        is_one_letter = glyphs[0][2] - glyphs[0][0] < 0.8 * strip.letter_height
        if is_one_letter and glyphs[0][3] - glyphs[0][1] > SMALL_MARK * strip.letter_height:
            del characters[0]


def _mend_decimal_point(characters: list[Character], glyphs: list[list[int]], strip: Strip) -> None:
    """Restores a point between two digits, where it is the one glyph that the reading lacks."""
    low = [index for index, (_, top, _, _) in enumerate(glyphs) if strip.baseline - top < POINT * strip.letter_height]
    if len(glyphs) == len(characters) + 1 and len(low) == 1 and 0 < (index := low[0]) < len(characters):
        x1, _, x2, bottom = glyphs[index]
        on_baseline = abs(bottom - strip.baseline) <= 0.1 * strip.letter_height
        after = "".join(char.text for char in characters[index:])
        may_be_comma = strip.letter_height < MIN_PIXELS_FOR_A_TAIL and re.match(r"\d{3}(?!\d)", after)
        if (
            on_baseline
            and not may_be_comma
            and characters[index - 1].text.isdigit()
            and characters[index].text.isdigit()
        ):
            characters[index].after_space = False
            characters.insert(index, Character(".", (x1 + x2) / 2))


def _is_raised(index: int, glyphs: list[list[int]], strip: Strip) -> bool:
    """Whether a glyph is a superscript. It is held against its neighbours, since a photographed line may climb."""
    _, top, _, bottom = glyphs[index]
    lift = max(RAISED * strip.letter_height, 2)
    beside = max(glyph[3] for glyph in glyphs[max(index - 3, 0) : index + 4])
    return min(strip.baseline, beside) - bottom >= lift and bottom - top > 0.4 * strip.letter_height


def _is_seven(glyph: list[int], strip: Strip) -> bool:
    """Whether a wide glyph has a bar across its top and stands on a narrow foot, well left of the bar's end."""
    x1, y1, x2, y2 = glyph
    shade = strip.shade[y1 - strip.top : y2 - strip.top, x1 - strip.left : x2 - strip.left]
    ink, band = shade > shade.max() / 2, max(round((y2 - y1) / 8), 1)
    top, foot = ink[: band + 1].any(axis=0), ink[-band:].any(axis=0)
    is_wide = x2 - x1 > SEVEN_WIDTH * (y2 - y1)
    return bool(is_wide and top.mean() > 0.8 and foot.mean() < 0.5 and not foot[-(len(foot) // 3) :].any())


def _mend_last_superscript(characters: list[Character], glyphs: list[list[int]], strip: Strip) -> None:
    if len(glyphs) > 1 and _is_raised(len(glyphs) - 1, glyphs, strip) and characters[-1].x > glyphs[-1][0] - 1:
        characters[-1].text = characters[-1].text.translate(_SUPERSCRIPTS)


def _mend_from_glyphs(characters: list[Character], glyphs: list[list[int]], strip: Strip) -> None:
    """With one glyph to each character: footnote marks, dashes, and the spaces between digits."""
    capital = max(glyph[3] - glyph[1] for glyph in glyphs) if len(glyphs) > 1 else strip.letter_height
    has_cents = re.fullmatch(r"\D\d+\.\d\d", "".join(char.text for char in characters))  # prices may raise them
    for index, (char, glyph) in enumerate(zip(characters, glyphs, strict=True)):
        char.x = (glyph[0] + glyph[2]) / 2
        if _is_raised(index, glyphs, strip) and not has_cents:
            char.text = char.text.translate(_SUPERSCRIPTS)
        elif char.text in "一_" and (dash := _dash(glyph, strip)):
            char.text = dash
        elif char.text == "1" and len(glyphs) == 1 and glyph[3] - glyph[1] < LONG_COMMA * strip.letter_height:
            char.text = ","
        elif char.text == "1" and _is_seven(glyph, strip):
            char.text = "7"
        elif char.text in "COSUVWXZ" and glyph[3] - glyph[1] < SMALL_LETTER * min(capital, strip.letter_height):
            char.text = char.text.lower()
    for (left, right), (first, second) in zip(pairwise(characters), pairwise(glyphs), strict=True):
        if re.fullmatch(r"[0-9]{2}", left.text + right.text):
            height = max(first[3] - first[1], second[3] - second[1])
            apart = second[0] - first[2] > 0.3 * height
            right.after_space = apart and (right.after_space or right.x - left.x > SPACED_DIGITS * height)


def _cuts(characters: list[Character], glyphs: list[list[int]], strip: Strip) -> list[tuple[int, int]]:
    """Where words start, as indices of a character and of a glyph."""
    cuts = [(0, 0)]
    for index, (left, right) in enumerate(pairwise(glyphs), 1):
        gap = (right[0] - left[2]) / strip.letter_height
        position = sum(char.x < (left[2] + right[0]) / 2 for char in characters)
        if gap < WIDE_SPACE * 0.7 or not cuts[-1][0] < position < len(characters):
            continue
        before, after = characters[position - 1], characters[position]
        between_figures = before.text in "0123456789)%" and after.text in "0123456789$-−"
        if (after.after_space and (gap > WIDE_SPACE or between_figures)) or (
            gap > SURE_SPACE and not {before.text, after.text} & set(".,:")
        ):
            cuts.append((position, index))
    return cuts[1:]
