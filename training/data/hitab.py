"""HiTab: hierarchical tables, with questions whose phrases are linked to cells."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

from cellsight.tables.programs.items import Position
from cellsight.tables.table import Cell, Table
from cellsight.training.data.files import table_files
from cellsight.training.example import Example


@dataclass(frozen=True, slots=True)
class Links:
    """What the annotators recorded about a question."""

    aggregation: tuple[str, ...]
    answers: tuple[Position, ...]  # the cells that the answer is, or is computed from
    quantities: tuple[Position, ...]  # the other data cells that the question rests on
    phrases: tuple[tuple[str, Position], ...]  # the headers that it names


def load(path: Path) -> Iterator[Example]:
    """Reads a `*_samples.jsonl` that has `tables.zip` or `tables/raw/` beside it."""
    return (example for example, _ in load_linked(path))


def load_linked(path: Path) -> Iterator[tuple[Example, Links]]:
    tables: dict[str, Table] = {}
    with table_files(path.parent, "tables.zip") as read, path.open(encoding="utf-8") as lines:
        for record in map(json.loads, filter(str.strip, lines)):
            name = record["table_id"]
            if name not in tables:
                tables[name] = _table(json.loads(read(f"tables/raw/{name}.json")))
            parts = [
                str(part).removesuffix(".0") if isinstance(part, float) else str(part) for part in record["answer"]
            ]
            answer = parts[0] if len(parts) == 1 else parts
            yield Example("hitab", f"hitab/{name}", tables[name], record["question"], answer), _links(record)


def _position(text: str) -> Position:
    row, col = map(int, re.findall(r"-?\d+", text))
    return row, col


def _links(record: dict[str, Any]) -> Links:
    quantities = dict(record["linked_cells"]["quantity_link"])
    answers = quantities.pop("[ANSWER]", {})
    sides = record["linked_cells"]["entity_link"].values()
    return Links(
        tuple(record["aggregation"]),
        tuple(map(_position, answers)),
        tuple(dict.fromkeys(_position(cell) for cells in quantities.values() for cell in cells)),
        tuple((phrase, _position(cell)) for side in sides for phrase, cells in side.items() for cell in cells),
    )


def _depths(node: dict[str, Any], depth: int = 0) -> Iterator[tuple[Position, int]]:
    """Each header below `node`, with the number of its ancestors in the same column."""
    for child in node["children"]:
        own = depth + 1 if child["column_index"] == node["column_index"] else 0
        yield (child["row_index"], child["column_index"]), own
        yield from _depths(child, own)


def _table(raw: dict[str, Any]) -> Table:
    texts = raw["texts"]
    height, width = len(texts), max(map(len, texts))
    regions = {
        (region["first_row"], region["first_column"]): (region["last_row"], region["last_column"])
        for region in raw["merged_regions"]
    }
    indents = dict(_depths(raw["left_root"]))
    cells = []
    taken: set[Position] = set()
    for row, col in product(range(height), range(width)):
        if (row, col) in taken:
            continue
        last_row, last_col = regions.get((row, col), (row, col))
        rows, columns = range(row, min(last_row + 1, height)), range(col, min(last_col + 1, width))
        if not taken.isdisjoint(product(rows, columns)):
            rows, columns = rows[:1], columns[:1]
        taken.update(product(rows, columns))
        text = " ".join(str(texts[row][col]).split()) if col < len(texts[row]) else ""
        cells.append(Cell(row, col, text, len(rows), len(columns), indent=indents.get((row, col), 0)))
    header_rows = 1 + max((row for (row, _), _ in _depths(raw["top_root"])), default=0)
    return Table(tuple(cells), header_rows, raw["title"])
