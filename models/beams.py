"""Beam search over program symbols. A program ends when every operation has its arguments, so it is well formed."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from cellsight.models.backend import Prompt, Reply
from cellsight.models.symbols import MAX_SYMBOLS, SYMBOLS, arity, word_for
from cellsight.tables.errors import ModelError

START = 0  # the token that a decoder begins from

_PROMPT_TOKENS = 512
_HOPELESS = -9.0  # log probability below which a beam is dropped

# From each beam's last token, and its row in the step before, to its logits.
Decoder = Callable[[list[int], list[int]], np.ndarray]


class _Beam(NamedTuple):
    symbols: tuple[str, ...] = ()
    log_probability: float = 0.0
    open_terms: int = 1
    parent: int = 0


class Speller:
    """Prompts and symbols as the tokens of a tokenizer that ends each text with a mark."""

    def __init__(self, encode: Callable[[str], list[int]]) -> None:
        self._encode = encode
        spelled = {symbol: encode(word_for(symbol))[:-1] for symbol in SYMBOLS}
        if any(len(ids) != 1 for ids in spelled.values()):
            raise ModelError("the base model's tokenizer splits a program symbol")
        self.tokens = {symbol: ids[0] for symbol, ids in spelled.items()}

    def encode(self, prompt: Prompt) -> list[int]:
        return self._encode(prompt.text)[-_PROMPT_TOKENS:]


def bans(prompt: Prompt) -> np.ndarray:
    """What to add to the logits to keep a reply to the prompt's symbols."""
    return np.array([0 if symbol in prompt.symbols else -1e4 for symbol in SYMBOLS], np.float32)


def search(speller: Speller, decoder: Decoder, prompt: Prompt, count: int) -> list[Reply]:
    replies: list[Reply] = []
    beams, banned = [_Beam()], bans(prompt)
    while beams:
        last = [speller.tokens[beam.symbols[-1]] if beam.symbols else START for beam in beams]
        scores = decoder(last, [beam.parent for beam in beams]) + banned
        beams = _advance(beams, scores - np.logaddexp.reduce(scores, axis=1, keepdims=True), replies, count)
    return sorted(replies, key=lambda reply: -reply.log_probability)[:count]


def _advance(beams: list[_Beam], gains: np.ndarray, replies: list[Reply], count: int) -> list[_Beam]:
    """Extends each beam by a symbol, moves the finished ones to `replies`, and keeps the best."""
    grown = []
    for row, beam in enumerate(beams):
        for choice in np.argsort(-gains[row])[:count]:
            symbol, score = SYMBOLS[choice], beam.log_probability + float(gains[row, choice])
            open_terms = beam.open_terms + arity(symbol) - 1
            if score > _HOPELESS and len(beam.symbols) + open_terms < MAX_SYMBOLS:
                grown.append(_Beam((*beam.symbols, symbol), score, open_terms, row))
    kept: list[_Beam] = []
    for beam in sorted(grown, key=lambda beam: -beam.log_probability):
        if sum(reply.log_probability > beam.log_probability for reply in replies) + len(kept) >= count:
            break
        if beam.open_terms:
            kept.append(beam)
        else:
            replies.append(Reply(beam.symbols, beam.log_probability))
    return kept
