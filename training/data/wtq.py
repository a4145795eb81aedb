"""WikiTableQuestions: flat tables from Wikipedia, with answers only."""

import csv
import io
import re
from collections.abc import Iterator
from pathlib import Path

from cellsight.tables.table import Table
from cellsight.training.data.files import table_files
from cellsight.training.example import Example

_ESCAPES = {"n": " ", "p": "|", "\\": "\\"}


def load(path: Path) -> Iterator[Example]:
    """Reads a split's `.tsv` that has `csv.zip` or `csv/` beside it, or `csv/` one folder up."""
    folder = path.parent.parent if (path.parent.parent / "csv").is_dir() else path.parent
    tables: dict[str, Table] = {}
    with table_files(folder, "csv.zip") as read, path.open(encoding="utf-8", newline="") as lines:
        for record in csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE):
            name = record["context"]
            if name not in tables:
                rows = csv.reader(io.StringIO(read(name)), escapechar="\\", doublequote=False)
                tables[name] = Table.from_rows([[" ".join(text.split()) for text in row] for row in rows])
            parts = [_unescape(part) for part in record["targetValue"].split("|")]
            answer = parts[0] if len(parts) == 1 else parts
            yield Example("wtq", f"wtq/{name}", tables[name], _unescape(record["utterance"]), answer)


def _unescape(text: str) -> str:
    return re.sub(r"\\([np\\])", lambda found: _ESCAPES[found[1]], text)
