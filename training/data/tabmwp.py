"""TabMWP: school problems on small tables. Its licence bars it from the shipped weights."""

import json
from collections.abc import Iterator
from pathlib import Path

from cellsight.tables.table import Table
from cellsight.tables.values import parse_value
from cellsight.training.example import Example


def load(path: Path) -> Iterator[Example]:
    """Reads a `problems_*.json`. The choices of a multiple-choice problem are not shown."""
    for name, problem in json.loads(path.read_text(encoding="utf-8")).items():
        rows = [[text.strip() for text in line.split("|")] for line in problem["table"].splitlines()]
        table = Table.from_rows(rows, int(_starts_with_header(rows)), problem.get("table_title") or "")
        yield Example("tabmwp", f"tabmwp/{name}", table, problem["question"], str(problem["answer"]))


def _starts_with_header(rows: list[list[str]]) -> bool:
    """Price lists and timetables start straight with their data."""
    corner, *others = rows[0]
    values = [parse_value(text) for text in others]
    return not corner or not any(value.kind == "time" or "$" in value.unit for value in values)
