"""A base model's weights with an adapter folded in."""

import json
from functools import cache
from pathlib import Path
from typing import Any

import ml_dtypes  # noqa: F401 (teaches numpy the adapters' bf16)
import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from cellsight.models.bundle import WEIGHTS, misfit, unreadable


@cache
def tokenizer(base: Path) -> Tokenizer:
    return Tokenizer.from_file(str(base / "tokenizer.json"))


@cache
def word_vectors(base: Path, name: str) -> np.ndarray:
    """No adapter changes these, so all share them."""
    with safe_open(base / "model.safetensors", "numpy") as weights:
        return weights.get_tensor(name)


class Weights:
    """Hands out tensors by their names in transformers, and refuses an adapter that lacks one or has others."""

    def __init__(self, base: Path, adapter: Path) -> None:
        self.config: dict[str, Any] = json.loads((base / "config.json").read_bytes())
        self._base, self._folder = safe_open(base / "model.safetensors", "numpy"), adapter
        try:
            lora = json.loads((adapter / "adapter_config.json").read_bytes())
            self._rank, self._scale = lora["r"], lora["lora_alpha"] / lora["r"]
            learned = load_file(adapter / WEIGHTS)
        except (OSError, ValueError, KeyError, SafetensorError) as error:
            raise unreadable(adapter, error) from error
        self._unused = {name.removeprefix("base_model.model."): tensor for name, tensor in learned.items()}

    def frozen(self, name: str) -> np.ndarray:
        return self._base.get_tensor(name)

    def learned(self, name: str, *shape: int) -> np.ndarray:
        tensor = self._unused.pop(name, None)
        if tensor is None or tensor.shape != shape:
            raise misfit(self._folder)
        return tensor.astype(np.float32)

    def adapted(self, layer: str) -> np.ndarray:
        weight = self.frozen(f"{layer}.weight")
        down = self.learned(f"{layer}.lora_A.weight", self._rank, weight.shape[1])
        up = self.learned(f"{layer}.lora_B.weight", weight.shape[0], self._rank)
        weight += (self._scale * up) @ down
        return weight

    def require_all_used(self) -> None:
        if self._unused:
            raise misfit(self._folder)
