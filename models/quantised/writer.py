"""The encoder-decoder: Flan-T5."""

from pathlib import Path

import numpy as np

from cellsight.models.backend import Prompt, Reply
from cellsight.models.beams import Speller, search
from cellsight.models.quantised.graph import Function, Graph, Value
from cellsight.models.quantised.weights import Weights, tokenizer, word_vectors
from cellsight.models.symbols import SYMBOLS

_FARTHEST = 128  # tokens; T5 tells no distances apart beyond this


class QuantisedWriter:
    def __init__(self, base: Path, adapter: Path) -> None:
        weights = Weights(base, adapter)
        self._speller = Speller(lambda text: tokenizer(base).encode(text).ids)
        self._words = word_vectors(base, "shared.weight")
        self._encoder_bias, self._decoder_bias = (
            weights.frozen(f"{side}.block.0.layer.0.SelfAttention.relative_attention_bias.weight").T
            for side in ("encoder", "decoder")
        )
        self._encoder, self._decoder = _Stack(weights).encoder(), _Stack(weights).decoder()
        weights.require_all_used()

    def write(self, prompt: Prompt, count: int) -> list[Reply]:
        ids = self._speller.encode(prompt)
        memory = self._encoder(self._words[ids][None], _bias_both_ways(self._encoder_bias, len(ids)))
        past = [part[:, :0] for part in memory]

        def decoder(tokens: list[int], parents: list[int]) -> np.ndarray:
            nonlocal past
            distances = np.arange(past[0].shape[1], -1, -1)
            bias = self._decoder_bias[:, _buckets(distances, self._decoder_bias.shape[1])][None, :, None]
            logits, *past = self._decoder(
                self._words[tokens][:, None], bias, np.array(parents, np.int64), *memory, *past
            )
            return logits[:, 0]

        return search(self._speller, decoder, prompt, count)


def _buckets(distances: np.ndarray, count: int) -> np.ndarray:
    """Half of the buckets are for one short distance each, and the others widen logarithmically."""
    exact = count // 2
    far = exact + np.log2(np.maximum(distances, exact) / exact) / np.log2(_FARTHEST / exact) * (count - exact)
    return np.where(distances < exact, distances, np.minimum(far.astype(int), count - 1))


def _bias_both_ways(table: np.ndarray, length: int) -> np.ndarray:
    offsets, half = np.arange(1 - length, length), table.shape[1] // 2
    by_offset = table[:, half * (offsets > 0) + _buckets(np.abs(offsets), half)]
    return np.lib.stride_tricks.sliding_window_view(by_offset, length, axis=1)[None, :, ::-1]


class _Stack:
    def __init__(self, weights: Weights) -> None:
        self.op, self.weights, self.config = Graph(), weights, weights.config
        self._decoder_layers = [f"decoder.block.{at}.layer" for at in range(self.config["num_decoder_layers"])]

    def encoder(self) -> Function:
        """From the prompt's vectors and position bias to the keys and values that each decoder layer attends to."""
        x, bias = self.op.input(), self.op.input()
        for layer in (f"encoder.block.{at}.layer" for at in range(self.config["num_layers"])):
            attention, normed = f"{layer}.0.SelfAttention", self._norm(x, f"{layer}.0.layer_norm")
            queries, keys, values = (self._linear(normed, f"{attention}.{part}") for part in "qkv")
            x = self.op("Add", x, self._linear(self._attend(queries, keys, values, bias), f"{attention}.o"))
            x = self._feed_forward(x, f"{layer}.1")
        x = self._norm(x, "encoder.final_layer_norm")
        names = (f"{layer}.1.EncDecAttention.{part}" for layer in self._decoder_layers for part in "kv")
        return self.op.compile([self._linear(x, name) for name in names])

    def decoder(self) -> Function:
        """One step for each beam. It gives the logits, and the keys and values of all steps so far."""
        op = self.op
        x, bias, parents = op.input(), op.input(), op.indices()
        memory, past = ([(op.input(), op.input()) for _ in self._decoder_layers] for _ in range(2))
        present = []
        for layer, remembered, earlier in zip(self._decoder_layers, memory, past, strict=True):
            attention, normed = f"{layer}.0.SelfAttention", self._norm(x, f"{layer}.0.layer_norm")
            keys, values = (
                op("Concat", op("Gather", steps, parents), self._linear(normed, f"{attention}.{part}"), axis=1)
                for steps, part in zip(earlier, "kv", strict=True)
            )
            present += [keys, values]
            mixed = self._attend(self._linear(normed, f"{attention}.q"), keys, values, bias)
            x = op("Add", x, self._linear(mixed, f"{attention}.o"))
            attention, normed = f"{layer}.1.EncDecAttention", self._norm(x, f"{layer}.1.layer_norm")
            # The beams share one prompt, so here they stand as one sequence of queries.
            queries = op("Transpose", self._linear(normed, f"{attention}.q"), perm=[1, 0, 2])
            mixed = op("Transpose", self._attend(queries, *remembered), perm=[1, 0, 2])
            x = self._feed_forward(op("Add", x, self._linear(mixed, f"{attention}.o")), f"{layer}.2")
        head = self.weights.learned("lm_head.weight", len(SYMBOLS), self.config["d_model"])
        return op.compile([op("MatMul", self._norm(x, "decoder.final_layer_norm"), head.T), *present])

    def _attend(self, *operands: Value) -> Value:
        return self.op.attend(*operands, heads=self.config["num_heads"], scale=1.0)

    def _feed_forward(self, x: Value, name: str) -> Value:
        normed = self._norm(x, f"{name}.layer_norm")
        gate, content = (self._linear(normed, f"{name}.DenseReluDense.wi_{at}") for at in range(2))
        gated = self.op("Mul", self.op("Gelu", gate, approximate="tanh"), content)
        return self.op("Add", x, self._linear(gated, f"{name}.DenseReluDense.wo"))

    def _linear(self, x: Value, name: str) -> Value:
        return self.op.linear(x, self.weights.adapted(name))

    def _norm(self, x: Value, name: str) -> Value:
        scale = self.weights.frozen(f"{name}.weight")
        return self.op("RMSNormalization", x, scale, epsilon=self.config["layer_norm_epsilon"])
