"""Joins words into phrases, and phrases into lines."""

import re
from dataclasses import replace
from statistics import mean, pstdev

from cellsight.tables.reading.grids.blocks import Block, Line, Sheet
from cellsight.tables.reading.words import Word

# Lengths are in ems.
SAME_LINE = 0.4
WORD_GAP = 0.56
SPACED_DIGIT_GAP = 0.8  # narrow digits, as in the leaves "1 1 7", leave wide spaces
MARKER_GAP = 2.5
MONOSPACE_GAP = 1.6  # in characters
MONOSPACE_SPREAD = 0.04

_LEADER = re.compile(r"(?:[.·_] ?){4,}|…{2,}\.*")
_CURRENCY = re.compile(r"[$€£¥₹]")
_BULLET = re.compile(r"[•●▪■◦\uf0b7\uf0a7]")
_SUFFIX = re.compile(r"[%)]+|\*+")


def without_leaders(words: list[Word]) -> list[Word]:
    """The words less the rows of dots that lead the eye from a label to its figures."""
    kept = []
    dots = [word for word in words if word.text == "."]
    for word in words:
        if (
            word.text == "."
            and sum(abs(dot.y1 - word.y1) < 1 and abs(dot.x1 - word.x1) < 2 * word.height for dot in dots) > 2
        ):
            continue
        start = 0
        for first, last in [*(match.span() for match in _LEADER.finditer(word.text)), (len(word.text),) * 2]:
            if text := word.text[start:first].strip():
                step = word.width / len(word.text)
                kept.append(replace(word, text=text, x1=word.x1 + start * step, x2=word.x1 + first * step))
            start = last
    return kept


def find_lines(words: list[Word], sheet: Sheet) -> list[Line]:
    """Lines from the top down."""
    if any(word.text == "$" for word in words):  # in small print a lone "$" is often read as "S"
        words = [replace(word, text="$") if word.text == "S" and word.score < 1 else word for word in words]
    levels: list[list[Word]] = []
    for word in sorted(words, key=lambda word: word.centre_y):
        if levels and word.centre_y - levels[-1][len(levels[-1]) // 2].centre_y < SAME_LINE * sheet.em:
            levels[-1].append(word)
        else:
            levels.append([word])
    word_gap = max(WORD_GAP * sheet.em, MONOSPACE_GAP * _monospace_pitch(words))
    return [_join(sorted(level, key=lambda word: word.x1), word_gap, sheet) for level in levels]


def _monospace_pitch(words: list[Word]) -> float:
    """The width of a character if all have the same, else 0."""
    pitches = [word.width / (len(word.text) - 0.2) for word in words if len(word.text) > 3 and word.text.isalpha()]
    is_monospace = len(set(pitches)) > 4 and pstdev(pitches) < MONOSPACE_SPREAD * mean(pitches)
    return mean(pitches) if is_monospace else 0.0


def _join(words: list[Word], word_gap: float, sheet: Sheet) -> Line:
    line: Line = []
    for word in words:
        block = Block([word])
        if line and _continues(line[-1], word, word_gap, sheet.em) and not sheet.parted(line[-1], block):
            line[-1].absorb(block)
        else:
            line.append(block)
    return line


def _continues(phrase: Block, word: Word, word_gap: float, em: float) -> bool:
    last = phrase.words[-1]
    gap = word.x1 - phrase.x2
    if _CURRENCY.fullmatch(word.text) and phrase.is_value:
        return gap < word_gap and word.text != "$"
    if _CURRENCY.fullmatch(phrase.text) and re.match(r"[-–—−(.\d]", word.text):
        return True
    if word.text == ",":
        return gap < MARKER_GAP * em
    if _BULLET.fullmatch(phrase.text):
        return gap < MARKER_GAP * em
    spaced_digits = all(len(text) == 1 and text.isdigit() for text in (last.text, word.text))
    if spaced_digits or (_SUFFIX.fullmatch(word.text) and phrase.is_value):
        return gap < max(word_gap, SPACED_DIGIT_GAP * em)
    return gap < word_gap * min(max(min(last.height, word.height) / em, 1), 2)
