"""The settings of one adapter's training run, as a TOML file holds them."""

import hashlib
import tomllib
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, PositiveFloat, PositiveInt, ValidationError

from cellsight.models.backend import Node
from cellsight.tables.errors import InputError

# These name a run only where they are given, so that checkpoints made without them are still found.
_REFINEMENTS = {"alpha", "dropout", "optimiser", "decay"}


class Config(BaseModel):
    model_config = ConfigDict(extra="forbid")

    base_model: str
    start_from: Node | None = None  # an adapter of the same bundle whose weights to begin with
    rank: PositiveInt
    alpha: PositiveInt | None = None  # twice the rank by default
    dropout: float = Field(default=0.0, ge=0, lt=1)
    optimiser: Literal["muon", "adamw"] = "muon"
    steps: PositiveInt
    batch_size: PositiveInt
    learning_rate: PositiveFloat
    warmup_steps: int = 40
    decay_share: float = 0.5  # the last part of the run, over which the rate falls to zero
    decay: Literal["linear", "cosine"] = "linear"
    seed: int = 0
    mixture: dict[str, float]  # the share of the examples that each source gives
    mined: dict[str, int] = {}  # how many examples of each source to run the earlier adapters on

    @property
    def run_name(self) -> str:
        """Other settings make another run, but a run may be given more steps."""
        ignored = {"steps", "decay_share", "mined"} | (_REFINEMENTS - self.model_fields_set)
        return hashlib.sha256(self.model_dump_json(exclude=ignored).encode()).hexdigest()[:8]


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text("utf-8"))
    except (OSError, UnicodeError, tomllib.TOMLDecodeError) as error:
        raise InputError(f"{path} is not a readable TOML file: {error}") from error


def checked[Settings: BaseModel](kind: type[Settings], fields: dict[str, Any], origin: object) -> Settings:
    try:
        return kind(**fields)
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"{origin}: {'.'.join(map(str, first['loc']))}: {first['msg']}") from error


def load_config(node: Node, overrides: Path | None = None, fine_tuning: bool = False) -> Config:
    """The node's shipped settings, with those for fine-tuning and then those of the user's file laid over them."""
    names = [node, "fine_tuning"] if fine_tuning else [node]
    paths = [Path(__file__).with_name("configs") / f"{name}.toml" for name in names] + (
        [overrides] if overrides else []
    )
    return checked(Config, {key: value for path in paths for key, value in read_toml(path).items()}, overrides)
