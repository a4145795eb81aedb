"""What several commands do with their options."""

from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from PIL import Image

import cellsight
from cellsight.tables.errors import CellsightError, InputError

_AGENT_OPTIONS = (
    "model",
    "device",
    "max_rounds",
    "escalate",
    "server",
    "timeout",
    "max_pixels",
    "max_tokens",
    "setting",
)


def agent_maker(arguments: Namespace) -> Callable[[], cellsight.Agent]:
    """A function that makes the agent, and that can be sent to another process."""
    given = {name: getattr(arguments, name, None) for name in _AGENT_OPTIONS}
    given["adapters"] = arguments.adapters and arguments.adapters.absolute()
    return partial(cellsight.Agent, **{name: value for name, value in given.items() if value is not None})


def worker_count(arguments: Namespace) -> int | None:
    """None leaves it open. A vision model is too large to load several times unasked."""
    return arguments.workers or (None if arguments.model in (None, "compact") else 1)


def check_output(path: Path | None, force: bool, *others: Path | None) -> None:
    """Refuses before the work is done. `others` are the command's other files."""
    if path is None:
        return
    if any(other and other.resolve() == path.resolve() for other in others):
        raise InputError(f"{path} is given twice; choose another name for the output")
    if path.exists() and not force:
        raise InputError(f"{path} is already there; --force replaces it")
    if not path.parent.is_dir():
        raise InputError(f"cannot write {path}: there is no folder {path.parent}")


def check_picture(path: Path | None, force: bool, *others: Path | None) -> None:
    check_output(path, force, *others)
    if path and Image.registered_extensions().get(path.suffix.lower()) not in Image.SAVE:
        raise InputError(f"cannot tell a picture format from the name {path}; end it in .png")


@contextmanager
def needing_extra(name: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise CellsightError(f"{error.name} is missing; install it with: pip install 'cellsight[{name}]'") from error
