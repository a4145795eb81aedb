"""Brings backbones from the hub and adapters from a bundle onto a device."""

import copy
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")

import torch
import transformers
from huggingface_hub import try_to_load_from_cache
from peft import LoraConfig, PeftModel, get_peft_model, get_peft_model_state_dict, set_peft_model_state_dict
from safetensors import SafetensorError
from safetensors.torch import load_file

from cellsight.models.bundle import WEIGHTS
from cellsight.models.ranker import Ranker
from cellsight.models.writer import Writer
from cellsight.tables.errors import ModelError

Backbone = TypeVar("Backbone", Ranker, Writer)
Loaded = TypeVar("Loaded")


def choose_device(name: str | None) -> tuple[torch.device, torch.dtype]:
    """The device, and bf16 where the hardware has instructions for it; elsewhere it is slower than fp32."""
    try:
        device = torch.device(name or ("cuda" if torch.cuda.is_available() else "cpu"))
        torch.empty(0, device=device)
    except (RuntimeError, AssertionError) as error:
        raise ModelError(f"the device {name!r} is not available") from error
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()
    return device, torch.bfloat16 if native else torch.float32


def place(network: Any, device: torch.device, dtype: torch.dtype) -> None:
    """Unlike `to`, this leaves the buffers' type alone: rotary frequencies in bf16 would blur every position."""
    for weight in network.parameters():
        weight.data = weight.data.to(device, dtype)
    network.to(device)


def load_backbone(kind: type[Backbone], name: str) -> Backbone:
    backbone = fetch(kind, name)
    backbone.network.name_or_path = name
    return backbone


def fetch(load: Callable[[str], Loaded], name: str) -> Loaded:
    """From the cache without touching the network, or else by download with a progress bar."""
    bars, verbosity = transformers.logging.is_progress_bar_enabled(), transformers.logging.get_verbosity()
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        # By folder: given a name, transformers asks the hub about adapters even with `local_files_only`.
        if not Path(name).is_dir() and isinstance(config := try_to_load_from_cache(name, "config.json"), str):
            with suppress(OSError):  # a download that was cut off
                return load(str(Path(config).parent))
        transformers.logging.enable_progress_bar()
        return load(name)
    except (OSError, ValueError) as error:
        raise ModelError(
            f"{name} is not cached and cannot be downloaded. With a network, run: hf download {name}"
        ) from error
    finally:
        transformers.logging.set_verbosity(verbosity)
        (transformers.logging.enable_progress_bar if bars else transformers.logging.disable_progress_bar)()


def with_adapter(network: Any, folder: Path, adapter: str = "default") -> Any:
    """Puts a saved adapter on `network`, in place. PEFT alone would accept weights that do not match."""
    try:
        config = LoraConfig.from_pretrained(str(folder))
        config.inference_mode = False
        if isinstance(model := network, PeftModel):
            model.add_adapter(adapter, config, autocast_adapter_dtype=False)
        else:
            model = get_peft_model(network, config, adapter, autocast_adapter_dtype=False)
        weights = load_file(folder / WEIGHTS)
    except (OSError, ValueError, SafetensorError) as error:
        raise ModelError(f"the adapter in {folder} cannot be loaded: {str(error).splitlines()[0]}") from error
    expected = {name: tensor.shape for name, tensor in adapter_weights(model, adapter).items()}
    if expected != {name: tensor.shape for name, tensor in weights.items()}:
        raise ModelError(f"the adapter in {folder} does not fit its base model")
    set_peft_model_state_dict(model, weights, adapter)
    return model


def adapter_weights(model: Any, adapter: str = "default") -> dict[str, torch.Tensor]:
    return get_peft_model_state_dict(model, adapter_name=adapter, save_embedding_layers=False)


def merged_copy(network: Any, folder: Path, device: torch.device, dtype: torch.dtype) -> Any:
    """A frozen copy of `network` with the adapter folded in, in fp32. It shares the word embeddings."""
    shared = network.get_input_embeddings().weight
    model = with_adapter(copy.deepcopy(network, {id(shared): shared}), folder)
    return model.merge_and_unload().to(device, dtype).eval().requires_grad_(False)
