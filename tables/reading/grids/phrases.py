"""Joins words into phrases, and phrases into lines."""

import re
from dataclasses import replace

from cellsight.tables.reading.grids.blocks import Block, Line, Sheet
from cellsight.tables.reading.monospace import monospace_pitch, widest_space
from cellsight.tables.reading.words import Word

# Lengths are in ems.
SAME_LINE = 0.4
WORD_GAP = 0.56
SPACED_DIGIT_GAP = 0.8  # narrow digits, as in the leaves "1 1 7", leave wide spaces
LIST_GAP = 1.2
MARKER_GAP = 2.5

_LEADER = re.compile(r"(?:[.·_] ?){4,}|…{2,}\.*")
_CURRENCY = re.compile(r"[$€£¥₹]")
_BULLET = re.compile(r"[•●▪■◦\uf0b7\uf0a7]")
_LISTED_FIGURE = re.compile(r"\d+,")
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
    pitch = monospace_pitch(words)
    return [_join(sorted(level, key=lambda word: word.x1), pitch, sheet) for level in levels]


def _join(words: list[Word], pitch: float, sheet: Sheet) -> Line:
    line: Line = []
    for word in words:
        block = Block([word])
        if line and _continues(line[-1], word, pitch, sheet.em) and not sheet.parted(line[-1], block):
            line[-1].absorb(block)
        else:
            line.append(block)
    return line


def _continues(phrase: Block, word: Word, pitch: float, em: float) -> bool:
    last = phrase.words[-1]
    gap = word.x1 - phrase.x2
    word_gap = max(WORD_GAP * em, widest_space(last, word, pitch))
    if _CURRENCY.fullmatch(word.text) and phrase.is_value:
        return gap < word_gap and word.text != "$"
    if _CURRENCY.fullmatch(phrase.text) and re.match(r"[-–—−(.\d]", word.text):
        return True
    if word.text == ",":
        return gap < MARKER_GAP * em
    if _BULLET.fullmatch(phrase.text):
        return gap < MARKER_GAP * em
    if _LISTED_FIGURE.fullmatch(last.text) and word.text[0].isdigit():
        return gap < max(word_gap, LIST_GAP * em)
    spaced_digits = all(len(text) == 1 and text.isdigit() for text in (last.text, word.text))
    if spaced_digits or (_SUFFIX.fullmatch(word.text) and phrase.is_value):
        return gap < max(word_gap, SPACED_DIGIT_GAP * em)
    return gap < max(word_gap, WORD_GAP * min(last.height, word.height, 2 * em))
