"""A recipe: the stages of a vision model's training, each with its settings."""

import math
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, Field, PositiveFloat, PositiveInt

from cellsight.models.backend import Stage
from cellsight.models.vision.backend import Task
from cellsight.models.vision.families import MAX_PIXELS
from cellsight.tables.errors import InputError
from cellsight.training.config import Config, checked, read_toml

Subject = Task | Literal["captions", "descriptions"]


class StageConfig(Config):
    tower: str | None = None  # MMTR's CLIP model. With it, `base_model` is a language model
    trains: Literal["projector", "tower", "language"] = "language"  # MMTR's projector trains in all three
    max_pixels: PositiveInt = MAX_PIXELS
    epochs: PositiveFloat = 1
    steps: int = Field(default=0, ge=0)  # 0: as many as the epochs take
    warmup_share: float | None = Field(default=None, ge=0, lt=1)  # in place of `warmup_steps` and `decay_share`
    validated: int = Field(default=100, ge=0)  # held-out lessons of each subject
    mixture: dict[Subject, PositiveFloat] = Field(min_length=1)  # type: ignore[assignment]

    def sized(self, examples: int) -> StageConfig:
        steps = self.steps or math.ceil(self.epochs * examples / self.batch_size)
        if self.warmup_share is None:
            return self.model_copy(update={"steps": steps})
        schedule = {"warmup_steps": round(self.warmup_share * steps), "decay_share": 1 - self.warmup_share}
        return self.model_copy(update={"steps": steps} | schedule)


class _Stages(BaseModel):
    stages: dict[Stage, dict[str, Any]] = {}


def load_recipe(name: str, overrides: Path | None = None, model: str | None = None) -> dict[Stage, StageConfig]:
    """Keys at the top of a file hold for every stage, and those under `[stages.NAME]` for that one."""
    paths = [Path(__file__).with_name("recipes") / f"{name}.toml", *([overrides] if overrides else [])]
    stages: dict[Stage, dict[str, Any]] = {}
    for path in paths:
        fields = read_toml(path)
        own = checked(_Stages, fields, path).stages
        if stages and (unknown := own.keys() - stages.keys()):
            raise InputError(f"{path}: the recipe {name} has no stage {min(unknown)}")
        shared = {key: value for key, value in fields.items() if key != "stages"}
        stages = {stage: stages.get(stage, {}) | shared | own.get(stage, {}) for stage in stages or own}
    chosen = {"base_model": model} if model else {}
    configs = {stage: checked(StageConfig, fields | chosen, paths[-1]) for stage, fields in stages.items()}
    if any(config.trains != "language" and not config.tower for config in configs.values()):
        raise InputError(f"{paths[-1]}: only MMTR's model, which names a tower, can train more than its language model")
    return configs
