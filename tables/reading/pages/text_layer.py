"""Joins a PDF's glyphs into words."""

import re
import statistics
import unicodedata
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from cellsight.tables.reading.files.pdf import Glyph
from cellsight.tables.reading.view import View
from cellsight.tables.reading.words import Word

# All in font sizes.
ASCENT, DESCENT = 0.76, 0.2
MAX_LETTER_GAP = 0.17
MAX_OVERLAP = 0.45
MIN_RAISE = 0.15
MAX_SCRIPT_SHIFT = 0.6
MAX_SCRIPT_SIZE = 0.88
MAX_MARK_GAP = 0.45

MAX_MARK_LENGTH = 3

SUPERSCRIPTS = str.maketrans("0123456789()+-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁽⁾⁺⁻⁻")
PLAIN_FORMS = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "\xad": "-", "‐": "-", "‑": "-"})
LEADER = re.compile(r"(?:[.·…] ?){4,}|[-_=─━═]{5,}|[│║]")
UNKNOWN = "\ufffd"


class _Placed(NamedTuple):
    text: str
    x1: float
    x2: float
    baseline: float
    size: float


def layer_words(glyphs: Iterable[Glyph], view: View) -> list[Word]:
    """The words of glyphs that are upright in the view. A character with no known meaning becomes `UNKNOWN`."""
    runs = list(_runs(_without_leaders([_place(glyph, view) for glyph in glyphs])))
    words = [_word(run) for run in _with_marks_attached(runs)]
    inside = [word for word in words if 0 <= word.centre_x < view.size[0] and 0 <= word.centre_y < view.size[1]]
    return list(_without_overprints(inside))


def _place(glyph: Glyph, view: View) -> _Placed:
    (a, b, c), (d, e, f) = view.matrix[:2].tolist()
    x1, y1, x2, y2 = glyph.box
    left, right = sorted((a * x1 + b * y1 + c, a * x2 + b * y2 + c))
    text = glyph.text
    if not text.isspace() and unicodedata.category(text) in ("Cc", "Cn", "Co", "Cs"):
        text = UNKNOWN
    # Type 3 fonts declare no useful size.
    size = glyph.size if glyph.size > (right - left) / 2 else max(x2 - x1, y2 - y1, 1)
    return _Placed(text.translate(PLAIN_FORMS), left, right, d * glyph.origin[0] + e * glyph.origin[1] + f, size)


def _without_leaders(glyphs: list[_Placed]) -> list[_Placed]:
    """Dot leaders and typed rules become spaces, or they would join a label to its value."""
    for match in LEADER.finditer("".join(glyph.text[0] for glyph in glyphs)):
        glyphs[match.start() : match.end()] = [glyph._replace(text=" ") for glyph in glyphs[slice(*match.span())]]
    return glyphs


def _runs(glyphs: Iterable[_Placed]) -> Iterator[list[_Placed]]:
    run: list[_Placed] = []
    for glyph in glyphs:
        if run and (glyph.text.isspace() or not _follows(run[-1], glyph)):
            yield run
            run = []
        if not glyph.text.isspace():
            run.append(glyph)
    if run:
        yield run


def _follows(last: _Placed, glyph: _Placed) -> bool:
    size = max(last.size, glyph.size)
    is_script = min(last.size, glyph.size) < MAX_SCRIPT_SIZE * size
    if abs(glyph.baseline - last.baseline) > (MAX_SCRIPT_SHIFT if is_script else MIN_RAISE) * size:
        return False
    # The letters of a ligature share one box.
    return last.x1 - MAX_OVERLAP * size <= glyph.x1 <= last.x2 + MAX_LETTER_GAP * size


def _with_marks_attached(runs: list[list[_Placed]]) -> list[list[_Placed]]:
    """Joins each raised number to the word beside it, from which a space or the file's order may have parted it."""
    usual = statistics.median(run[0].size for run in runs) if runs else 0
    for mark in runs:
        if not (0 < len(mark) <= MAX_MARK_LENGTH and mark[0].size < MAX_SCRIPT_SIZE * usual):
            continue
        hosts = [run for run in runs if run and _is_raised_beside(mark, run)]
        if hosts:
            host = min(hosts, key=lambda run: run[0].x1)
            host[:] = sorted(host + mark, key=lambda glyph: glyph.x1)
            mark.clear()
    return [run for run in runs if run]


def _is_raised_beside(mark: list[_Placed], run: list[_Placed]) -> bool:
    size, baseline = run[0].size, run[0].baseline
    if not MIN_RAISE * size < baseline - mark[0].baseline < MAX_SCRIPT_SHIFT * size:
        return False
    gap = max(mark[0].x1 - run[-1].x2, run[0].x1 - mark[-1].x2)
    return mark[0].size < MAX_SCRIPT_SIZE * size and -MAX_LETTER_GAP * size < gap < MAX_MARK_GAP * size


def _word(run: list[_Placed]) -> Word:
    main = max(run, key=lambda glyph: glyph.size)
    # A raised footnote number must not become one more digit of the value.
    text = "".join(
        glyph.text.translate(SUPERSCRIPTS) if main.baseline - glyph.baseline > MIN_RAISE * main.size else glyph.text
        for glyph in run
    )
    right = max(glyph.x2 for glyph in run)
    return Word(text, run[0].x1, main.baseline - ASCENT * main.size, right, main.baseline + DESCENT * main.size)


def _without_overprints(words: list[Word]) -> Iterator[Word]:
    """Bold is often faked by printing a word twice."""
    seen: dict[str, list[Word]] = {}
    for word in words:
        twins = seen.setdefault(word.text, [])
        near = min(word.height / 5, word.width / 2)
        if not any(abs(twin.y1 - word.y1) < near and abs(twin.x1 - word.x1) < near for twin in twins):
            twins.append(word)
            yield word
