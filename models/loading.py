"""Brings backbones from the hub and adapters from a bundle onto a device."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import torch
import transformers
from peft import LoraConfig, PeftModel, get_peft_model, get_peft_model_state_dict, set_peft_model_state_dict
from safetensors import SafetensorError
from safetensors.torch import load_file

from cellsight.models.bundle import WEIGHTS, misfit, unreadable
from cellsight.models.hub import cached_folder, unavailable
from cellsight.models.ranker import Ranker
from cellsight.models.writer import Writer
from cellsight.tables.errors import ModelError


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


def load_backbone[Backbone: (Ranker, Writer)](kind: type[Backbone], name: str) -> Backbone:
    backbone = fetch(kind, name)
    backbone.network.name_or_path = name
    return backbone


def fetch[Loaded](load: Callable[[str], Loaded], name: str) -> Loaded:
    """From the cache without touching the network, or else by download with a progress bar."""
    bars, verbosity = transformers.logging.is_progress_bar_enabled(), transformers.logging.get_verbosity()
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        # By folder: given a name, transformers asks the hub about adapters even with `local_files_only`.
        if not Path(name).is_dir() and (folder := cached_folder(name)):
            with suppress(OSError):  # a download that was cut off
                return load(str(folder))
        transformers.logging.enable_progress_bar()
        return load(name)
    except (OSError, ValueError) as error:
        raise unavailable(name) from error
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
        raise unreadable(folder, error) from error
    expected = {name: tensor.shape for name, tensor in adapter_weights(model, adapter).items()}
    if expected != {name: tensor.shape for name, tensor in weights.items()}:
        raise misfit(folder)
    set_peft_model_state_dict(model, weights, adapter)
    return model


def adapter_weights(model: Any, adapter: str = "default") -> dict[str, torch.Tensor]:
    return get_peft_model_state_dict(model, adapter_name=adapter, save_embedding_layers=False)


def load_adapted[Backbone: (Ranker, Writer)](
    kind: type[Backbone], name: str, folder: Path, device: torch.device, dtype: torch.dtype
) -> Backbone:
    """A frozen backbone with the adapter folded in, which is done in fp32."""
    backbone = load_backbone(kind, name)
    merged = with_adapter(backbone.network, folder).merge_and_unload()
    backbone.network = merged.to(device, dtype).eval().requires_grad_(False)
    return backbone
