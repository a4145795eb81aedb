"""Result files: one JSON object a line.

A line is `{"format_version", "id", "asked", "settings"}` with either the fields of a `Result` or an `"error"`.
Readers ignore fields that they do not know, so `format_version` rises only when a field changes its meaning.
"""

import json
from pathlib import Path
from typing import Any

from cellsight.tables.errors import InputError
from cellsight.training.questions import BadRow, Question, read_text

FORMAT_VERSION = 1

Record = dict[str, Any]


def heading(row: Question | BadRow, settings: dict[str, Any]) -> Record:
    """The fields that tie a record to its row and to the agent that answered it."""
    asked = None if isinstance(row, BadRow) else {"file": row.listed_file, "page": row.page, "question": row.question}
    return {"format_version": FORMAT_VERSION, "id": row.id, "asked": asked, "settings": settings}


def parse_record(line: str | bytes, where: str) -> Record:
    try:
        record = json.loads(line)
    except ValueError, RecursionError:
        record = None
    if not isinstance(record, dict) or not isinstance(record.get("id"), str | int):
        raise InputError(f"{where} is not a result")
    if (version := record.get("format_version", FORMAT_VERSION)) != FORMAT_VERSION:
        raise InputError(f"{where} is in format {version!r}, and this release reads format {FORMAT_VERSION}")
    return record


def read_records(path: Path) -> list[Record]:
    lines = enumerate(read_text(path).split("\n"), 1)
    return [parse_record(line, f"{path}, line {number}") for number, line in lines if line.strip()]
