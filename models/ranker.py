"""A cross-encoder that scores many passages in one pass.

The question is encoded once. Each passage has its own lead token and sees only the question and itself, so its
score does not depend on what else is in the pack.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import torch
from torch import nn
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from cellsight.models.backend import FAULTS, Judgement, Mark, Marked, Passage

_QUESTION_TOKENS = 128
_PASSAGE_TOKENS = 96
_PACK_TOKENS = 256  # attention is quadratic, so several small packs beat one large one


class Pack(NamedTuple):
    tokens: list[tuple[int, int, int, int]]  # id, mark, position, and owner: 0 for the question
    leads: list[int]


class Ranker:
    LORA_TARGETS = ("query", "key", "value", "dense")
    OWN_MODULES = ("classifier", "token_type_embeddings")

    def __init__(self, backbone: str) -> None:
        self._tokenizer = AutoTokenizer.from_pretrained(backbone)
        self._ids = lru_cache(maxsize=100_000)(lambda word: self._tokenizer.encode(word, add_special_tokens=False))
        # Eager attention is the faster one on a CPU at these lengths.
        self.network = AutoModelForSequenceClassification.from_pretrained(backbone, attn_implementation="eager")
        embeddings = self.network.bert.embeddings
        sides = [int(mark >= Mark.PRINTED) for mark in Mark]
        embeddings.token_type_embeddings = nn.Embedding.from_pretrained(embeddings.token_type_embeddings.weight[sides])
        relevance = self.network.classifier
        self.network.classifier = nn.Linear(relevance.in_features, 1 + len(FAULTS))
        with torch.no_grad():
            self.network.classifier.weight.zero_()[0] = relevance.weight[0] / 2
            self.network.classifier.bias.zero_()

    def packs(self, question: Marked, passages: Sequence[Passage], size: int = _PACK_TOKENS) -> Iterator[Pack]:
        lead, separator = self._tokenizer.cls_token_id, self._tokenizer.sep_token_id
        asked = [(lead, Mark.ASKED), *self._tokens(question)[-_QUESTION_TOKENS:], (separator, Mark.ASKED)]
        opening = [(token, int(mark), position, 0) for position, (token, mark) in enumerate(asked)]
        pack = Pack(list(opening), [])
        for owner, passage in enumerate(passages, 1):
            tokens = self._tokens(passage.words)[:_PASSAGE_TOKENS]
            if pack.leads and len(pack.tokens) + len(tokens) >= size:
                yield pack
                pack = Pack(list(opening), [])
            pack.leads.append(len(pack.tokens))
            pack.tokens.append((lead, int(passage.lead), 0, owner))
            pack.tokens.extend((token, int(mark), at, owner) for at, (token, mark) in enumerate(tokens, len(asked)))
        if pack.leads:
            yield pack

    def _tokens(self, words: Marked) -> list[tuple[int, Mark]]:
        return [(token, mark) for word, mark in words for token in self._ids(word)]

    @torch.inference_mode()
    def rank(self, network: Any, question: Marked, passages: Sequence[Passage]) -> list[Judgement]:
        rows = (row for pack in self.packs(question, passages) for row in logits(network, [pack]))
        return [Judgement(float(row[0]), FAULTS[int(row[1:].argmax())]) for row in rows]


def logits(network: Any, packs: Sequence[Pack]) -> torch.Tensor:
    """One row for each passage of each pack: its log odds, then a score for each fault."""
    length = -(-max(len(pack.tokens) for pack in packs) // 16) * 16  # few shapes keep the kernel cache warm
    padded = [pack.tokens + [(0, 0, 0, -1)] * (length - len(pack.tokens)) for pack in packs]
    ids, marks, positions, owners = torch.tensor(padded, device=network.device).unbind(-1)
    visible = (owners[:, None, :] == 0) | (owners[:, None, :] == owners[:, :, None])
    mask = torch.where(visible, 0.0, -1e4).to(network.dtype)[:, None]
    embedded = network.bert.embeddings(input_ids=ids, token_type_ids=marks, position_ids=positions)
    states = network.bert.encoder(embedded, attention_mask=mask).last_hidden_state
    leads = torch.cat([states[at, pack.leads] for at, pack in enumerate(packs)])
    return network.classifier(network.bert.pooler(leads[:, None])).float()
