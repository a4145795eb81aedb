"""Lays a question and many passages out for one pass of a cross-encoder.

The question is encoded once. Each passage has its own lead token and sees only the question and itself, so its
score does not depend on what else is in the pack.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from cellsight.models.backend import FAULTS, Judgement, Mark, Marked, Passage

HIDDEN = -1e4  # added to the attention that a token may not pay

_QUESTION_TOKENS = 128
_PASSAGE_TOKENS = 96
_PACK_TOKENS = 256  # attention is quadratic, so several small packs beat one large one


class Pack(NamedTuple):
    tokens: np.ndarray  # a row for each: id, mark, position, and owner: 0 for the question
    leads: list[int]


class Packer:
    def __init__(self, encode: Callable[[str], list[int]]) -> None:
        self._ids = lru_cache(maxsize=100_000)(encode)

    def packs(self, question: Marked, passages: Sequence[Passage], size: int = _PACK_TOKENS) -> Iterator[Pack]:
        (lead,), (separator,) = self._ids("[CLS]"), self._ids("[SEP]")
        asked = [(lead, Mark.ASKED), *self._tokens(question)[-_QUESTION_TOKENS:], (separator, Mark.ASKED)]
        opening = [(token, int(mark), position, 0) for position, (token, mark) in enumerate(asked)]
        rows, leads = list(opening), list[int]()
        for owner, passage in enumerate(passages, 1):
            tokens = self._tokens(passage.words)[:_PASSAGE_TOKENS]
            if leads and len(rows) + len(tokens) >= size:
                yield Pack(np.array(rows), leads)
                rows, leads = list(opening), []
            leads.append(len(rows))
            rows.append((lead, int(passage.lead), 0, owner))
            rows.extend((token, int(mark), at, owner) for at, (token, mark) in enumerate(tokens, len(asked)))
        if leads:
            yield Pack(np.array(rows), leads)

    def _tokens(self, words: Marked) -> list[tuple[int, Mark]]:
        return [(token, mark) for word, mark in words for token in self._ids(word)]


def visible(owners: Any) -> Any:
    """Which token sees which, for each pack of an array or a tensor of owners."""
    return (owners[:, None, :] == 0) | (owners[:, None, :] == owners[:, :, None])


def judgements(scores: Iterable[Any]) -> list[Judgement]:
    """From a row for each passage: its log odds, then a score for each fault."""
    return [Judgement(float(row[0]), FAULTS[int(row[1:].argmax())]) for row in scores]
