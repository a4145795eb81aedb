"""The five model nodes, bound to the model that runs them."""

import hashlib
import os
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from cellsight.models.backend import Backend, Node, Setting
from cellsight.models.bundle import SHIPPED, ManifestFile, read_manifest
from cellsight.models.calibration import Calibration
from cellsight.models.compact import CompactBackend
from cellsight.nodes.correct import correct
from cellsight.nodes.crop_verify import crop_verify
from cellsight.nodes.locate import locate
from cellsight.nodes.reason import reason
from cellsight.nodes.reflect import reflect
from cellsight.nodes.state import Move, State
from cellsight.nodes.tools import Reading, Tools
from cellsight.tables.errors import InputError

Folder = str | os.PathLike[str]


class Team(NamedTuple):
    bodies: Mapping[Node, Callable[[State, Any], Move]]
    tools: Callable[[Reading], Any]
    threshold: float  # the confidence from which its answers are trusted
    needs_grid: bool
    settings: dict[str, Any]  # what its answers depend on


def fingerprint(manifest: ManifestFile) -> str:
    return hashlib.sha256(manifest.model_dump_json().encode()).hexdigest()[:12]


def _locate(state: State, tools: Tools) -> Move:
    if not state.get("boxes"):
        return locate(state, tools)
    from cellsight.nodes.given import locate_given

    return locate_given(state, tools)


def compact_team(
    backend: Backend | None, adapters: Folder | None, device: str | None, max_rounds: int, setting: Setting
) -> Team:
    """On the caller's `backend`, or else on a bundle."""
    if setting not in ("decoupled", "true-boxes"):
        raise InputError(f"the setting {setting} needs a vision model")
    if backend is None:
        folder = SHIPPED if adapters is None else Path(adapters)
        manifest = read_manifest(folder)
        backend, calibration = CompactBackend(folder, manifest, device), manifest.calibration
        name = f"compact {fingerprint(manifest)}"
    else:
        calibration, name = Calibration(), type(backend).__name__
    return Team(
        {"locate": _locate, "crop_verify": crop_verify, "reason": reason, "reflect": reflect, "correct": correct},
        partial(Tools, backend, calibration, max_rounds),
        calibration.threshold,
        needs_grid=True,
        settings={"model": name, "max_rounds": max_rounds},
    )
