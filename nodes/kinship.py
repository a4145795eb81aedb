"""Words that may stand for each other without being the same: endings, typing slips, abbreviations and initials."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher

from cellsight.tables.text import FUNCTION_WORDS

_STEM = 5  # words that share this many first letters are akin
_ALIKE = 0.84
_LONGEST_ABBREVIATION = 4


def _abbreviates(short: str, full: str) -> bool:
    """As "dec" and "qty" do: by the first letters, or by the first and some consonants."""
    if len(short) > _LONGEST_ABBREVIATION or len(full) < len(short) + 2 or len(full) < 3:
        return False
    letters = iter(full)
    within = all(letter in letters for letter in re.sub("y$", "i", short))  # `fold` has done that to the full word
    return full.startswith(short) or (within and not set(short[1:]) & set("aeiou"))


def _akin(one: str, other: str) -> bool:
    if min(len(one), len(other)) < _STEM:
        return _abbreviates(*sorted((one, other), key=len))
    matcher = SequenceMatcher(None, one, other)
    return one[:_STEM] == other[:_STEM] or (matcher.quick_ratio() >= _ALIKE and matcher.ratio() >= _ALIKE)


def _initials(phrase: Sequence[str]) -> Iterator[tuple[str, list[str]]]:
    """Each run of two to four words by its initials, with and without its function words."""
    for run in (list(phrase), [word for word in phrase if word not in FUNCTION_WORDS]):
        for size in range(2, _LONGEST_ABBREVIATION + 1):
            for start in range(len(run) - size + 1):
                part = run[start : start + size]
                if not FUNCTION_WORDS & {part[0], part[-1]} and all(map(str.isalpha, part)):
                    yield "".join(word[0] for word in part), [word for word in part if word not in FUNCTION_WORDS]


class Kinship:
    """The words of one table, indexed for finding their kin in a question."""

    def __init__(self, printed: Iterable[str], headers: Iterable[Sequence[str]]) -> None:
        self._printed = {word for word in printed if word.isalpha()}
        self._by_letter: dict[str, list[str]] = defaultdict(list)
        for word in sorted(self._printed):
            self._by_letter[word[0]].append(word)
        self._spelled_out: dict[str, list[str]] = defaultdict(list)
        for initials, part in (found for header in headers for found in _initials(header)):
            self._spelled_out[initials] += part

    def kin(self, question: Sequence[str]) -> dict[str, set[str]]:
        """For each word of the question that has any, the printed words that the question lacks and it may mean."""
        found: dict[str, set[str]] = defaultdict(set)
        for word in set(question) - FUNCTION_WORDS:
            found[word].update(other for other in self._by_letter.get(word[0], ()) if _akin(word, other))
            found[word].update(self._spelled_out.get(word, ()))
        for initials, part in _initials(question):
            for word in part if initials in self._printed else ():
                found[word].add(initials)
        return {word: others for word, meant in found.items() if (others := meant.difference(question))}
