"""Tells typewriter print, whose spaces are as wide as the gaps between other tables' columns."""

from collections.abc import Sequence
from itertools import pairwise
from statistics import median

from cellsight.tables.reading.words import Word

# Lengths are in characters.
SPACE = 1.6
SPACE_BESIDE_MARK = 1.95  # a comma or a bracket fills little of its place
BEARINGS = 0.2

MIN_LETTERS = 4
MIN_PAIRS = 3
PITCH_SLACK = 0.05
MIN_ALIKE_SHARE = 0.7
MIN_PITCH = 0.45  # of the font's height


def monospace_pitch(words: Sequence[Word]) -> float:
    """The usual width of a character if all have the same, else 0.

    Each word is held against the next, since a title or a note may be in another size.
    """
    plain = sorted(filter(_is_plain, words), key=lambda word: word.centre_y)
    pitches = list({word.text: _pitch(word) for word in plain}.values())
    alike = [abs(first - second) < PITCH_SLACK * first for first, second in pairwise(pitches)]
    if len(alike) < MIN_PAIRS or sum(alike) < MIN_ALIKE_SHARE * len(alike):
        return 0.0
    usual = median(pitches[len(pitches) // 2 :])  # the body's, below any title
    return usual if usual > MIN_PITCH * median(word.height for word in plain) else 0.0


def widest_space(left: Word, right: Word, pitch: float) -> float:
    """How far apart two words of one phrase can be in print of this pitch."""
    own = max([pitch, *(_pitch(word) for word in (left, right) if pitch and _is_plain(word))])
    return own * (SPACE_BESIDE_MARK if left.text[-1:] in ",:;(" or right.text in ("(", ")") else SPACE)


def _is_plain(word: Word) -> bool:
    return len(word.text) >= MIN_LETTERS and word.text.isalpha()


def _pitch(word: Word) -> float:
    return word.width / (len(word.text) - BEARINGS)
