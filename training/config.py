"""The settings of one adapter's training run, as a TOML file holds them."""

import tomllib
from pathlib import Path

from pydantic import BaseModel, ConfigDict, PositiveFloat, PositiveInt, ValidationError

from cellsight.models.backend import Node
from cellsight.tables.errors import InputError


class Config(BaseModel):
    model_config = ConfigDict(extra="forbid")

    base_model: str
    start_from: Node | None = None  # an adapter of the same bundle whose weights to begin with
    rank: PositiveInt
    steps: PositiveInt
    batch_size: PositiveInt
    learning_rate: PositiveFloat
    warmup_steps: int = 40
    decay_share: float = 0.5  # the last part of the run, over which the rate falls to zero
    seed: int = 0
    mixture: dict[str, float]  # the share of the examples that each source gives
    mined: dict[str, int] = {}  # how many examples of each source to run the earlier adapters on


def load_config(node: Node, overrides: Path | None = None, fine_tuning: bool = False) -> Config:
    """The node's shipped settings, with those for fine-tuning and then those of the user's file laid over them."""
    names = [node, "fine_tuning"] if fine_tuning else [node]
    paths = [Path(__file__).with_name("configs") / f"{name}.toml" for name in names] + (
        [overrides] if overrides else []
    )
    try:
        return Config(**{key: value for path in paths for key, value in tomllib.loads(path.read_text("utf-8")).items()})
    except (OSError, UnicodeError, tomllib.TOMLDecodeError) as error:
        raise InputError(f"{overrides} is not a readable TOML file: {error}") from error
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"{overrides}: {first['loc'][0]}: {first['msg']}") from error
