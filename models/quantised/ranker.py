"""The cross-encoder: BERT."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from cellsight.models.backend import FAULTS, Judgement, Mark, Marked, Passage
from cellsight.models.packing import HIDDEN, Pack, Packer, judgements, visible
from cellsight.models.quantised.graph import Function, Graph, Value
from cellsight.models.quantised.weights import Weights, tokenizer, word_vectors


class QuantisedRanker:
    def __init__(self, base: Path, adapter: Path) -> None:
        weights = Weights(base, adapter)
        self._packer = Packer(lambda word: tokenizer(base).encode(word, add_special_tokens=False).ids)
        width = weights.config["hidden_size"]
        self._words = word_vectors(base, "bert.embeddings.word_embeddings.weight")
        self._positions = weights.frozen("bert.embeddings.position_embeddings.weight")
        self._marks = weights.learned("bert.embeddings.token_type_embeddings.weight", len(Mark), width)
        self._network = _Encoder(weights).compile()
        weights.require_all_used()

    def rank(self, question: Marked, passages: Sequence[Passage]) -> list[Judgement]:
        return judgements(row for pack in self._packer.packs(question, passages) for row in self._logits(pack))

    def _logits(self, pack: Pack) -> np.ndarray:
        ids, marks, positions, owners = pack.tokens.T[:, None]
        embedded = self._words[ids] + self._marks[marks] + self._positions[positions]
        mask = np.where(visible(owners), np.float32(0), np.float32(HIDDEN))[:, None]
        return self._network(embedded, mask, np.array(pack.leads, np.int64))[0][0]


class _Encoder:
    def __init__(self, weights: Weights) -> None:
        self.op, self.weights, self.config = Graph(), weights, weights.config

    def compile(self) -> Function:
        op = self.op
        x, mask, leads = op.input(), op.input(), op.indices()
        x = self._norm(x, "bert.embeddings")
        *lower, top = (f"bert.encoder.layer.{at}" for at in range(self.config["num_hidden_layers"]))
        for layer in lower:
            x = self._layer(layer, x, x, mask)
        # Only the lead tokens are read from the top layer.
        x = self._layer(top, op("Gather", x, leads, axis=1), x, op("Gather", mask, leads, axis=2))
        pooled = op("Tanh", self._dense(x, "bert.pooler.dense"))
        head = self.weights.learned("classifier.weight", 1 + len(FAULTS), self.config["hidden_size"])
        bias = self.weights.learned("classifier.bias", 1 + len(FAULTS))
        return op.compile([op("Add", op("MatMul", pooled, head.T), bias)])

    def _layer(self, name: str, x: Value, seen: Value, mask: Value) -> Value:
        op, heads = self.op, self.config["num_attention_heads"]
        queries = self._dense(x, f"{name}.attention.self.query")
        keys, values = (self._dense(seen, f"{name}.attention.self.{part}") for part in ("key", "value"))
        mixed = op.attend(queries, keys, values, mask, heads=heads, scale=(heads / self.config["hidden_size"]) ** 0.5)
        x = self._norm(op("Add", x, self._dense(mixed, f"{name}.attention.output.dense")), f"{name}.attention.output")
        widened = op("Gelu", self._dense(x, f"{name}.intermediate.dense"))
        return self._norm(op("Add", x, self._dense(widened, f"{name}.output.dense")), f"{name}.output")

    def _dense(self, x: Value, name: str) -> Value:
        return self.op("Add", self.op.linear(x, self.weights.adapted(name)), self.weights.frozen(f"{name}.bias"))

    def _norm(self, x: Value, name: str) -> Value:
        scale, bias = (self.weights.frozen(f"{name}.LayerNorm.{part}") for part in ("weight", "bias"))
        return self.op("LayerNormalization", x, scale, bias, epsilon=self.config["layer_norm_eps"])
