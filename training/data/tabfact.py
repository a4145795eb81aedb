"""TabFact: statements about Wikipedia tables, each true or false."""

import json
import random
from collections.abc import Iterator
from pathlib import Path

from cellsight.tables.table import Table
from cellsight.training.data.files import table_files
from cellsight.training.example import Example

FRAMES = (
    "Is this true? {}",
    "Is this true? {}",
    "True or false: {}",
    "Check: {}",
    "Is it right that {}?",
    "Is it true that {}?",
    "Is this correct? {}",
    "Verify this claim: {}",
    "Does the table support this? {}",
    "{}. Is that right?",
    "{}",
)


def load(path: Path) -> Iterator[Example]:
    """Reads a `*_examples.json` that has `all_csv.zip` or `all_csv/` beside it."""
    with table_files(path.parent, "all_csv.zip") as read:
        for name, (statements, labels, caption) in json.loads(path.read_text(encoding="utf-8")).items():
            rows = [[text.strip() for text in line.split("#")] for line in read(f"all_csv/{name}").splitlines() if line]
            table = Table.from_rows(rows, title=caption)
            for statement, label in zip(statements, labels, strict=True):
                question = random.Random(statement).choice(FRAMES).format(statement)
                yield Example("tabfact", f"tabfact/{name}", table, question, "yes" if label else "no")
