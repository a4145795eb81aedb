"""Writes a folder of pictures, their cells, and the trajectories that pass the check."""

import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from typing import Any, TextIO

from tqdm import tqdm

from cellsight.tables.errors import InputError, ProgramError
from cellsight.tables.layout import Layout
from cellsight.tables.table import Table
from cellsight.training.example import Example
from cellsight.training.questions import LIST_NAME
from cellsight.training.rendering.categories import LEVELS
from cellsight.training.rendering.checking import find_fault
from cellsight.training.rendering.drawing import render
from cellsight.training.rendering.tags import Tags
from cellsight.training.rendering.trajectories import Trajectory, trace

CELLS_NAME = "cells.jsonl"
# Beyond these, a cell is too few of the 1,000 steps across for its box to be exact.
MAX_ROWS = 60
MAX_COLUMNS = 25


@dataclass
class Summary:
    images: int = 0
    categories: Counter[str] = field(default_factory=Counter)
    dropped: Counter[str] = field(default_factory=Counter)  # by cause


class _Picture:
    """One drawing of a table, shared by a run of questions on it."""

    def __init__(self, table: Table, seed: int) -> None:
        self.source = table
        self.rendering = render(table, seed)
        self.layout = Layout(self.rendering.table)
        self.tags = Tags(self.layout)
        self.file = ""  # until a trajectory needs it

    def follow(self, example: Example) -> Trajectory | str:
        """The example's trajectory, or why it has none."""
        if not self.rendering.is_legible:
            return "no font has the table's characters"
        try:
            trajectory = trace(example, self.layout, self.tags)
        except ProgramError:
            return "the program cannot run"
        return find_fault(trajectory, self.layout, self.tags) or trajectory


def require_empty(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} is not an empty folder; choose a new one")


def write_dataset(examples: Iterable[Example], folder: Path, count: int, seed: int) -> Summary:
    """Stops at `count` trajectories, or where the examples run out."""
    require_empty(folder)
    folder.mkdir(parents=True, exist_ok=True)
    rng, summary, picture = Random(seed), Summary(), None
    with (
        (folder / LIST_NAME).open("w", encoding="utf-8") as questions,
        (folder / CELLS_NAME).open("w", encoding="utf-8") as cells,
        tqdm(desc="rendering", total=count, mininterval=1, disable=None) as progress,
    ):
        remaining = iter(examples)
        while (written := summary.categories.total()) < count and (example := next(remaining, None)):
            if cause := _unsuitable(example):
                summary.dropped[cause] += 1
                continue
            if picture is None or picture.source != example.table:
                picture = _Picture(example.table, rng.getrandbits(64))
            if isinstance(trajectory := picture.follow(example), str):
                summary.dropped[trajectory] += 1
                continue
            if not picture.file:
                picture.file = f"{summary.images:06}.png"
                picture.rendering.image.save(folder / picture.file)
                _append(cells, {"file": picture.file} | _table_fields(picture.rendering.table))
                summary.images += 1
            names = {"id": f"rendered-{written}", "file": picture.file, "source": example.source}
            _append(questions, names | _trajectory_fields(trajectory))
            summary.categories[trajectory.category] += 1
            progress.update()
    return summary


def _unsuitable(example: Example) -> str | None:
    if not example.program:
        return "no program is known"
    if example.answer is None:
        return "the table holds no answer"
    if example.table.row_count > MAX_ROWS or example.table.column_count > MAX_COLUMNS:
        return "the table is too large"
    return None


def _append(listing: TextIO, record: dict[str, Any]) -> None:
    listing.write(json.dumps(record) + "\n")


def _table_fields(table: Table) -> dict[str, Any]:
    names = ("row", "col", "row_span", "col_span", "text", "box", "indent")
    cells = [{name: getattr(cell, name) for name in names} for cell in table.cells]
    return {"header_rows": table.header_rows, "title": table.title, "notes": table.notes, "cells": cells}


def _trajectory_fields(trajectory: Trajectory) -> dict[str, Any]:
    return {
        "question": trajectory.question,
        "answer": trajectory.answer,
        "kind": trajectory.category,
        "level": LEVELS[trajectory.category],
        "answer_boxes": [region.box for region in trajectory.evidence.values() if region.label == "cell"],
        "program": trajectory.program,
        "evidence": [
            {"tag": tag, "label": region.label, "box": region.box, "text": region.text}
            for tag, region in trajectory.evidence.items()
        ],
        "steps": trajectory.steps,
    }
