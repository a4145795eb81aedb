"""The cross-encoder in torch, for training and for a GPU."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import nn
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from cellsight.models.backend import FAULTS, Judgement, Mark, Marked, Passage
from cellsight.models.packing import HIDDEN, Pack, Packer, judgements, visible


class Ranker:
    LORA_TARGETS = ("query", "key", "value", "dense")
    OWN_MODULES = ("classifier", "token_type_embeddings")

    def __init__(self, backbone: str) -> None:
        tokenizer = AutoTokenizer.from_pretrained(backbone)
        self.packer = Packer(lambda word: tokenizer.encode(word, add_special_tokens=False))
        # Eager attention is the faster one on a CPU at these lengths.
        self.network = AutoModelForSequenceClassification.from_pretrained(backbone, attn_implementation="eager")
        embeddings = self.network.base_model.embeddings
        sides = [int(mark >= Mark.PRINTED) for mark in Mark]
        embeddings.token_type_embeddings = nn.Embedding.from_pretrained(embeddings.token_type_embeddings.weight[sides])
        self.network.classifier = _with_faults(self.network.classifier)

    @torch.inference_mode()
    def rank(self, question: Marked, passages: Sequence[Passage]) -> list[Judgement]:
        return judgements(row for pack in self.packer.packs(question, passages) for row in logits(self.network, [pack]))


@torch.no_grad()
def _with_faults(relevance: nn.Linear) -> nn.Linear:
    head = nn.Linear(relevance.in_features, 1 + len(FAULTS))
    head.weight.zero_()[0] = relevance.weight[0] / 2
    head.bias.zero_()
    return head


def logits(network: Any, packs: Sequence[Pack]) -> torch.Tensor:
    """One row for each passage of each pack: its log odds, then a score for each fault."""
    length = -(-max(len(pack.tokens) for pack in packs) // 16) * 16  # few shapes keep the kernel cache warm
    padded = np.tile([0, 0, 0, -1], (len(packs), length, 1))
    for rows, pack in zip(padded, packs, strict=True):
        rows[: len(pack.tokens)] = pack.tokens
    ids, marks, positions, owners = torch.tensor(padded, device=network.device).unbind(-1)
    mask = torch.where(visible(owners), 0.0, HIDDEN).to(network.dtype)[:, None]
    body = network.base_model
    embedded = body.embeddings(input_ids=ids, token_type_ids=marks, position_ids=positions)
    states = body.encoder(embedded, attention_mask=mask).last_hidden_state
    leads = states.flatten(0, 1)[[at * length + lead for at, pack in enumerate(packs) for lead in pack.leads], None]
    return network.classifier(body.pooler(leads)).float()
