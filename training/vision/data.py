"""Reads what a vision model learns from: the renderer's folder, and captions in LLaVA's format."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from PIL import Image

from cellsight.tables.box import Box
from cellsight.tables.errors import InputError
from cellsight.tables.table import Cell, Table
from cellsight.training.example import Example
from cellsight.training.questions import LIST_NAME, read_text
from cellsight.training.rendering.dataset import CELLS_NAME

TAUGHT_NAME = "taught.jsonl"
TEACHER = "teacher"  # the source of its examples


@dataclass(frozen=True, slots=True)
class Drawn(Example):
    """An example on a rendered table, whose `table_id` is the name of its picture in `folder`."""

    folder: Path = Path()
    evidence: str = ""  # a teacher's reason why the program is right
    negatives: tuple[tuple[str, str], ...] = ()  # a teacher's wrong programs, each with its diagnosis

    @property
    def picture(self) -> Image.Image:
        return open_picture(self.folder / self.table_id)


class Caption(NamedTuple):
    file: Path
    prompt: str
    reply: str


def open_picture(path: Path) -> Image.Image:
    with Image.open(path) as picture:
        return picture.convert("RGB")


def _lines(path: Path) -> Iterator[dict[str, Any]]:
    return (json.loads(line) for line in read_text(path).split("\n") if line.strip())


def _table(fields: dict[str, Any]) -> Table:
    cells = tuple(Cell(**cell | {"box": Box(*cell["box"])}) for cell in fields["cells"])
    return Table(cells, fields["header_rows"], fields["title"], tuple(fields["notes"]))


def read_rendered(folder: Path) -> list[Drawn]:
    """The renderer's trajectories, and those that a teacher has added."""
    if not (folder / CELLS_NAME).is_file():
        raise InputError(f"{folder} has no {CELLS_NAME}; make it with: python -m cellsight.training.rendering")
    lists = [folder / LIST_NAME, *folder.glob(TAUGHT_NAME)]
    try:
        tables = {fields["file"]: _table(fields) for fields in _lines(folder / CELLS_NAME)}
        return [
            Drawn(
                *(row["source"], row["file"], tables[row["file"]], row["question"], row["answer"], row["program"]),
                folder=folder,
                evidence=row.get("verification", ""),
                negatives=tuple(map(tuple, row.get("negatives", ()))),
            )
            for path in lists
            for row in _lines(path)
        ]
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"{folder} is not as the renderer wrote it: {error!r}") from error


def read_captions(path: Path) -> list[Caption]:
    """The first exchange of each conversation that has a picture. Pictures are relative to the file."""
    try:
        exchanges = ((row["image"], *row["conversations"][:2]) for row in json.loads(read_text(path)) if "image" in row)
        return [
            Caption(path.parent / image, asked["value"].replace("<image>", "").strip(), told["value"])
            for image, asked, told in exchanges
        ]
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"{path} is not a list of conversations in LLaVA's format: {error!r}") from error
