"""An adapter bundle: a manifest, and one PEFT folder for each node."""

from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, ValidationError

from cellsight.models.backend import NODES, Node
from cellsight.models.calibration import Calibration
from cellsight.models.storage import replacing
from cellsight.models.symbols import SYMBOLS
from cellsight.tables.errors import ModelError

SHIPPED = Path(__file__).with_name("adapters")
MANIFEST = "manifest.json"
WEIGHTS = "adapter_model.safetensors"


class AdapterRecord(BaseModel):
    base_model: str
    data: dict[str, str]  # each source, and its licence
    settings: dict[str, Any]
    scores: dict[str, float]


class ManifestFile(BaseModel):
    format_version: Literal[1] = 1

    def save(self, folder: Path) -> None:
        with replacing(folder / MANIFEST) as draft:
            draft.write_text(self.model_dump_json(indent=1) + "\n", encoding="utf-8")

    @classmethod
    def load(cls, folder: Path) -> Self:
        try:
            return cls.model_validate_json((folder / MANIFEST).read_bytes())
        except OSError as error:
            raise ModelError(f"{folder} is not an adapter bundle: it has no readable {MANIFEST}") from error
        except ValidationError as error:
            first = error.errors()[0]
            field = ".".join(map(str, first["loc"])) or "JSON"
            cause = f"{field}: {first['msg']}"
            raise ModelError(f"{folder / MANIFEST} does not fit this model or this release: {cause}") from error


class Manifest(ManifestFile):
    model: Literal["compact"] = "compact"
    symbols: tuple[str, ...] = SYMBOLS  # the rows of the writing adapters' output layer
    adapters: dict[Node, AdapterRecord] = {}
    calibration: Calibration = Calibration()


def unreadable(adapter: Path, error: Exception) -> ModelError:
    return ModelError(f"the adapter in {adapter} cannot be loaded: {str(error).splitlines()[0]}")


def misfit(adapter: Path) -> ModelError:
    return ModelError(f"the adapter in {adapter} does not fit its base model")


def require_adapters(folder: Path, needed: Iterable[str], listed: Collection[str]) -> None:
    if missing := [name for name in needed if name not in listed or not (folder / name / WEIGHTS).is_file()]:
        raise ModelError(f"{folder} has no adapter for {', '.join(missing)}")


def read_manifest(folder: Path, needed: tuple[Node, ...] = NODES) -> Manifest:
    """Refuses a bundle that this release cannot run."""
    manifest = Manifest.load(folder)
    if manifest.symbols != SYMBOLS:
        raise ModelError(f"{folder} was trained for another program language")
    require_adapters(folder, needed, manifest.adapters)
    return manifest
