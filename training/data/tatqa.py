"""TAT-QA: tables from financial reports, with the arithmetic behind each answer."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from cellsight.tables.table import Table
from cellsight.tables.values import parse_value
from cellsight.training.example import Example

_YEAR = re.compile(r"(?:19|20)\d\d\b.*")
_DEEPEST_HEADER = 4


def load(path: Path) -> Iterator[Example]:
    """Reads a `tatqa_dataset_*.json`. Questions that only its paragraphs answer are left out."""
    return (example for example, _ in load_derived(path))


def load_derived(path: Path) -> Iterator[tuple[Example, str]]:
    """Each example with its derivation, which is empty unless the answer is computed."""
    for document in json.loads(path.read_text(encoding="utf-8")):
        rows = [[" ".join(text.split()) for text in row] for row in document["table"]["table"]]
        table = Table.from_rows(rows, _count_header_rows(rows))
        printed = {cell.text for cell in table.cells}
        for record in document["questions"]:
            given = record["answer"] if isinstance(record["answer"], list) else [record["answer"]]
            parts = [str(part) for part in given if part != ""]
            if record["answer_from"] == "text" and not printed.issuperset(parts):
                continue
            answer = parts[0] if len(parts) == 1 else parts
            example = Example("tatqa", f"tatqa/{document['table']['uid']}", table, record["question"], answer)
            yield example, record["derivation"] if record["answer_type"] == "arithmetic" else ""


def _count_header_rows(rows: list[list[str]]) -> int:
    """The rows above the first figure, less the group headings that end them."""
    count = next((at for at, row in enumerate(rows) if any(map(_is_figure, row[1:]))), 1)
    while count > 1 and not any(rows[count - 1][1:]):
        count -= 1
    return min(max(count, 1), _DEEPEST_HEADER)


def _is_figure(text: str) -> bool:
    value = parse_value(text)
    if value.kind == "missing":
        return "-" in text or "—" in text
    return value.kind == "number" and not _YEAR.fullmatch(text) and not re.search("[a-z]{3}|^[^1-9]*000", text, re.I)
