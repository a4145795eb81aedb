"""Ranks the pages of a long file by the words that they share with a question."""

import math
import re
from collections.abc import Sequence
from itertools import pairwise

STEM_LETTERS = 6  # enough to tell words apart, and few enough to drop most endings
PAIR_WEIGHT = 0.5
TABULAR_NUMBER_SHARE = 0.3  # a page with this share of numbers among its words gets the whole bonus
TABULAR_BONUS = 0.5


class PageIndex:
    def __init__(self, texts: Sequence[str]) -> None:
        self._terms: list[frozenset[int]] = []
        self._bonuses: list[float] = []
        for text in texts:
            words = _stems(text)
            numbers = sum(word.isdigit() for word in words) / max(len(words), 1)
            self._terms.append(frozenset(_weighted_terms(words)))
            self._bonuses.append(1 + TABULAR_BONUS * min(numbers / TABULAR_NUMBER_SHARE, 1))
        self.nbytes = 80 * sum(map(len, self._terms))

    def rank(self, question: str) -> list[int]:
        """Every page number, the most promising first. Rare words count most."""
        scores = dict.fromkeys(range(len(self._terms)), 0.0)
        for term, weight in _weighted_terms(_stems(question)).items():
            pages = [page for page, terms in enumerate(self._terms) if term in terms]
            for page in pages:
                scores[page] += weight * math.log(1 + len(self._terms) / len(pages))
        return [page + 1 for page in sorted(scores, key=lambda page: -(scores[page] + 1) * self._bonuses[page])]


def _stems(text: str) -> list[str]:
    words = re.findall(r"\d+|[^\W\d_]+", text.casefold())
    return [word if word.isdigit() else word.removesuffix("s")[:STEM_LETTERS] for word in words]


def _weighted_terms(words: list[str]) -> dict[int, float]:
    """Words and neighbouring pairs, hashed to keep the index small."""
    return {hash(pair): PAIR_WEIGHT for pair in pairwise(words)} | {hash(word): 1.0 for word in words}
