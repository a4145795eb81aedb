"""The constants that a question offers to a program: its numbers, its alternatives and its phrases."""

import re
from typing import NamedTuple

from cellsight.tables.layout import Layout
from cellsight.tables.moments import CLOCK, NAMED_DATES
from cellsight.tables.text import FUNCTION_WORDS, WORD, fold, words
from cellsight.tables.values import parse_value

_CARDINALS = "zero one two three four five six seven eight nine ten eleven twelve"
_ORDINALS = "second third fourth fifth sixth seventh eighth ninth tenth"
_SPELLED = (
    {word: str(number) for number, word in enumerate(_CARDINALS.split())}
    | {word: str(number) for number, word in enumerate(_ORDINALS.split(), 2)}
    | {"once": "1", "twice": "2", "half": "1/2", "dozen": "12", "twenty": "20", "fifty": "50", "hundred": "100"}
)
_NUMBER = re.compile(
    r"(?:(?<![\w)-])[-−](?=[$€£\d]))?[$€£]?(?<![\w.])"
    r"(?:(?:\d+[ +])?\d+/[1-9]\d{0,2}(?!\d)|(?:\d+:)+\d\d(?:\.\d+)?|\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d*\.\d+|\d+)%?"
)
_PATTERNS = (
    re.compile(rf"(?<![\d.]){CLOCK}", re.I),
    *(re.compile(rf"\b{pattern.pattern}", re.I) for pattern in NAMED_DATES),
    re.compile(r"\b\d{1,2}/\d{1,2}/\d{4}\b"),
    _NUMBER,
    re.compile(rf"\b(?:{'|'.join(_SPELLED)})\b", re.I),
)
_ALTERNATIVES = re.compile(r"([\w-]+),? or (?:an? |the )?([\w-]+)", re.I)


class Mention(NamedTuple):
    text: str  # as a program's constant spells it
    start: int
    end: int


def numbers_in(question: str) -> list[Mention]:
    """The numbers, times and dates of a question, in order."""
    found: list[Mention] = []
    for pattern in _PATTERNS:
        for match in pattern.finditer(question):
            value = parse_value(_SPELLED.get(match[0].casefold(), match[0]))
            free = all(match.end() <= other.start or other.end <= match.start() for other in found)
            if free and value.number is not None:
                found.append(Mention(value.text, match.start(), match.end()))
    return sorted(found, key=lambda mention: mention.start)


def alternatives_in(question: str) -> tuple[str, ...]:
    """The two words on either side of the question's last "or"."""
    choices = _ALTERNATIVES.findall(question)
    return choices[-1] if choices else ()


def phrase_in(question: str, layout: Layout, col: int) -> Mention | None:
    """The stretch of the question that best matches text in a column: long, and most of some cell."""
    matches = list(WORD.finditer(question))
    asked = [fold(match[0]) for match in matches]
    header = set(words(layout.column_path(col)))
    best, best_score = None, 0.0
    for printed in dict.fromkeys(words(layout.values[row][col].text) for row in layout.rows):
        for start, offset in ((i, j) for i, a in enumerate(asked) if a in printed for j in [printed.index(a)]):
            end = start + 1
            while end < len(asked) and printed[offset + end - start :][:1] == (asked[end],):
                end += 1
            shared = asked[start:end]
            weight = sum(0.4 if word in header else 1 for word in shared if word not in FUNCTION_WORDS)
            score = weight and weight + len(shared) / len(printed)
            if score > best_score:
                first, last = matches[start].start(), matches[end - 1].end()
                best, best_score = Mention(question[first:last], first, last), score
    return best
