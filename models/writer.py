"""An encoder-decoder that writes programs. Its output layer holds the program symbols and nothing else."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch import nn
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

from cellsight.models.backend import Prompt, Reply
from cellsight.models.symbols import MAX_SYMBOLS, SYMBOLS, arity, word_for
from cellsight.tables.errors import ModelError

_PROMPT_TOKENS = 512
_HOPELESS = -9.0  # log probability below which a beam is dropped
_INDEX = {symbol: at for at, symbol in enumerate(SYMBOLS)}


class _Beam(NamedTuple):
    prompt: int
    symbols: tuple[str, ...] = ()
    log_probability: float = 0.0
    open_terms: int = 1
    parent: int = 0  # its row in the last step's cache


class Writer:
    LORA_TARGETS = ("q", "k", "v", "o", "wi_0", "wi_1", "wo")
    OWN_MODULES = ("lm_head",)

    def __init__(self, backbone: str) -> None:
        self._tokenizer = AutoTokenizer.from_pretrained(backbone)
        self.network = AutoModelForSeq2SeqLM.from_pretrained(backbone, attn_implementation="eager")
        spelled = self._tokenizer([word_for(symbol) for symbol in SYMBOLS], add_special_tokens=False).input_ids
        if any(len(ids) != 1 for ids in spelled):
            raise ModelError(f"the tokenizer of {backbone} splits a program symbol")
        self._token = {symbol: ids[0] for symbol, ids in zip(SYMBOLS, spelled, strict=True)}
        rows = self.network.lm_head.weight[list(self._token.values())].detach()
        self.network.lm_head = nn.Linear(rows.shape[1], len(rows), bias=False)
        self.network.lm_head.weight = nn.Parameter(rows)
        self.network.config.tie_word_embeddings = False
        for module in self.network.modules():
            if type(getattr(module, "act", None)).__name__ == "NewGELUActivation":
                module.act = nn.GELU(approximate="tanh")  # the same function in one kernel

    def encode(self, prompt: Prompt) -> list[int]:
        return self._tokenizer.encode(prompt.text)[-_PROMPT_TOKENS:]

    def _read(self, network: Any, prompts: Sequence[Prompt]) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        """The encoder's states, their mask, and what to add to the logits to ban symbols."""
        ids = _padded([self.encode(prompt) for prompt in prompts], 0, network.device, multiple=8)
        allowed = torch.tensor([[symbol in prompt.symbols for symbol in SYMBOLS] for prompt in prompts])
        states = network.encoder(input_ids=ids, attention_mask=ids != 0).last_hidden_state
        return states, ids != 0, torch.where(allowed, 0.0, -1e4).to(network.device)

    def log_probabilities(
        self, network: Any, prompts: Sequence[Prompt], replies: Sequence[Sequence[str]]
    ) -> torch.Tensor:
        """Of each reply, given its prompt."""
        states, mask, bans = self._read(network, prompts)
        inputs = _padded([[0, *map(self._token.__getitem__, reply[:-1])] for reply in replies], 0, network.device)
        targets = _padded([[_INDEX[symbol] for symbol in reply] for reply in replies], -100, network.device)
        decoded = network.decoder(
            input_ids=inputs, encoder_hidden_states=states, encoder_attention_mask=mask, use_cache=False
        )
        scores = network.lm_head(decoded.last_hidden_state).float() + bans[:, None]
        return -nn.functional.cross_entropy(scores.transpose(1, 2), targets, reduction="none").sum(1)

    @torch.inference_mode()
    def write(self, network: Any, prompts: Sequence[Prompt], count: int) -> list[list[Reply]]:
        """Beam search. A program ends when every operation has its arguments, so each reply is well formed."""
        states, mask, bans = self._read(network, prompts)
        replies: list[list[Reply]] = [[] for _ in prompts]
        beams, cache = [_Beam(at) for at in range(len(prompts))], None
        while beams:
            owners = [beam.prompt for beam in beams]
            last = [[self._token[beam.symbols[-1]] if beam.symbols else 0] for beam in beams]
            decoded = network.decoder(
                input_ids=torch.tensor(last, device=network.device),
                encoder_hidden_states=states[owners],
                encoder_attention_mask=mask[owners],
                cache=cache,
                use_cache=True,
            )
            scores = network.lm_head(decoded.last_hidden_state[:, -1]).float() + bans[owners]
            beams = _advance(beams, scores.log_softmax(-1), replies, count)
            cache = decoded.cache
            if beams:
                cache.reorder_cache(torch.tensor([beam.parent for beam in beams], device=network.device))
        return [sorted(found, key=lambda reply: -reply.log_probability)[:count] for found in replies]


def _advance(beams: list[_Beam], scores: torch.Tensor, replies: list[list[Reply]], count: int) -> list[_Beam]:
    """Extends each beam by a symbol, moves the finished ones to `replies`, and keeps each prompt's best."""
    grown = []
    top = scores.topk(count)
    for row, (beam, gains, choices) in enumerate(zip(beams, top.values.tolist(), top.indices.tolist(), strict=True)):
        for gain, symbol in zip(gains, map(SYMBOLS.__getitem__, choices), strict=True):
            open_terms, score = beam.open_terms + arity(symbol) - 1, beam.log_probability + gain
            if score > _HOPELESS and len(beam.symbols) + open_terms < MAX_SYMBOLS:
                grown.append(_Beam(beam.prompt, (*beam.symbols, symbol), score, open_terms, row))
    kept: list[_Beam] = []
    alive = [0] * len(replies)
    for beam in sorted(grown, key=lambda beam: -beam.log_probability):
        ahead = sum(reply.log_probability > beam.log_probability for reply in replies[beam.prompt])
        if ahead + alive[beam.prompt] >= count:
            continue
        if beam.open_terms:
            kept.append(beam)
            alive[beam.prompt] += 1
        else:
            replies[beam.prompt].append(Reply(beam.symbols, beam.log_probability))
    return kept


def _padded(rows: list[list[int]], filler: int, device: torch.device, multiple: int = 1) -> torch.Tensor:
    length = -(-max(map(len, rows)) // multiple) * multiple
    return torch.tensor([row + [filler] * (length - len(row)) for row in rows], device=device)
