"""Training examples from a user's own list of files, questions and answers."""

from collections.abc import Iterator
from pathlib import Path

from tqdm import tqdm

from cellsight.tables.reading.reader import Reader
from cellsight.training.data.search import find_program
from cellsight.training.example import Example
from cellsight.training.questions import read_questions


def own_examples(questions: Path) -> Iterator[Example]:
    """Each question on the table where the search finds its program. One with no table is left out."""
    reader = Reader()
    for row in tqdm(read_questions(questions), "reading", mininterval=1):
        document = reader.open(row.file)
        tables = document.tables(row.page) if row.page else document.tables_about(row.question)
        tried = [find_program(Example("own", document.key, table, row.question, row.answer)) for table in tables]
        if tried:
            yield max(tried, key=lambda example: bool(example.program))
