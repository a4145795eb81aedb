"""The manifest of a vision model's bundle, which has a PEFT folder for each stage that was trained."""

from pathlib import Path
from typing import Self

from pydantic import Field, PositiveInt

from cellsight.models.backend import Stage
from cellsight.models.bundle import AdapterRecord, ManifestFile, require_adapters
from cellsight.models.vision.backend import Task
from cellsight.models.vision.families import MAX_PIXELS, Family, family_of

MMTR = "mmtr"  # the name of a model that is assembled from its bundle


class VisionManifest(ManifestFile):
    base_model: str
    tower: str | None = None  # set for MMTR, whose `base_model` is then only the language model
    family: Family
    max_pixels: PositiveInt  # as in training
    foundation: list[Stage] = Field(default_factory=list)  # adapters that are folded into the backbone, in this order
    tasks: dict[Task, Stage] = Field(default_factory=dict)  # the adapter for each task; the others are prompted
    adapters: dict[Stage, AdapterRecord] = Field(default_factory=dict)

    @classmethod
    def without_adapters(cls, model: str) -> Self:
        return cls(base_model=model, family=family_of(model), max_pixels=MAX_PIXELS)

    @property
    def model(self) -> str:
        return MMTR if self.tower else self.base_model

    @property
    def switched(self) -> list[Stage]:
        return list(dict.fromkeys(self.tasks.values()))


def read_vision_manifest(folder: Path) -> VisionManifest:
    manifest = VisionManifest.load(folder)
    require_adapters(folder, manifest.foundation + manifest.switched, manifest.adapters)
    return manifest
