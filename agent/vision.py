"""The team of a vision-language model. Imported only when one is named."""

from functools import partial
from pathlib import Path

from cellsight.models.backend import Setting
from cellsight.models.vision.backend import MAX_TOKENS, VisionBackend
from cellsight.models.vision.bundle import MMTR, VisionManifest, read_vision_manifest
from cellsight.models.vision.local import LocalBackend
from cellsight.models.vision.server import TIMEOUT, ServerBackend
from cellsight.nodes.vision.correct import correct
from cellsight.nodes.vision.crop_verify import crop_verify
from cellsight.nodes.vision.locate import locate
from cellsight.nodes.vision.reason import reason
from cellsight.nodes.vision.reflect import reflect
from cellsight.nodes.vision.tools import TRUSTED, UNGROUNDED, VisionTools
from cellsight.tables.errors import InputError, ModelError
from cellsight.teams import Folder, Team, fingerprint


def _manifest(model: str, adapters: Folder | None, served: bool) -> VisionManifest:
    """The bundle's, or one with no adapters. A local model's own configuration overrules its `family`."""
    if adapters is None:
        if not (served or "/" in model or Path(model).is_dir()):
            raise ModelError(
                f"there is no model {model!r}; name 'compact', a folder, a model on the hub as OWNER/NAME, "
                f"one on a server, or {MMTR!r} with its adapters"
            )
        return VisionManifest.without_adapters(model)
    manifest = read_vision_manifest(Path(adapters))
    if served and manifest.tower:
        raise ModelError("MMTR's adapters carry their own projectors, which a server cannot switch")
    if not served and Path(model).name != Path(manifest.model).name:  # a server's name for a model is its own affair
        raise ModelError(f"{adapters} was trained for {manifest.model}, not {model}")
    return manifest if manifest.tower else manifest.model_copy(update={"base_model": model})


def vision_team(
    model: str,
    adapters: Folder | None,
    device: str | None,
    max_rounds: int,
    setting: Setting,
    server: str | None = None,
    api_key: str | None = None,
    timeout: float = TIMEOUT,
    max_pixels: int | None = None,
    max_tokens: int = MAX_TOKENS,
) -> Team:
    for name, limit in {"timeout": timeout, "max_pixels": max_pixels, "max_tokens": max_tokens}.items():
        if limit is not None and not (isinstance(limit, int | float) and 0 < limit < 1e9):
            raise InputError(f"{name} must be a positive number, not {limit!r}")
    manifest = _manifest(model, adapters, served=server is not None)
    manifest.max_pixels = int(max_pixels or manifest.max_pixels)
    backend: VisionBackend
    if server is None:
        backend = LocalBackend(manifest, Path(adapters or ""), device, int(max_tokens))
    else:
        backend = ServerBackend(manifest, server, api_key, timeout, int(max_tokens))
    prompted = ("reflect", "correct") if setting == "prompted-reflection" else ()
    tasks = {task: adapter for task, adapter in manifest.tasks.items() if task not in prompted}
    max_rounds = 0 if setting in UNGROUNDED else max_rounds
    return Team(
        {"locate": locate, "crop_verify": crop_verify, "reason": reason, "reflect": reflect, "correct": correct},
        partial(VisionTools, backend, tasks, setting, max_rounds),
        TRUSTED,
        needs_grid=False,
        settings={"model": f"{model} {fingerprint(manifest)}", "max_rounds": max_rounds, "max_tokens": max_tokens},
    )
