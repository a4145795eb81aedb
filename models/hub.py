"""Finds a base model's files. The network is touched only for what the cache lacks."""

from pathlib import Path

import huggingface_hub

from cellsight.tables.errors import ModelError

# The last is for training, which then finds the folder whole.
_FILES = ("config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json")


def unavailable(name: str) -> ModelError:
    return ModelError(f"{name} is not cached and cannot be downloaded. With a network, run: hf download {name}")


def cached_folder(name: str) -> Path | None:
    config = huggingface_hub.try_to_load_from_cache(name, _FILES[0])
    return Path(config).parent if isinstance(config, str) else None


def model_folder(name: str) -> Path:
    if (folder := cached_folder(name)) and all((folder / file).exists() for file in _FILES):
        return folder
    try:
        return Path(huggingface_hub.snapshot_download(name, allow_patterns=list(_FILES)))
    except OSError as error:
        raise unavailable(name) from error
