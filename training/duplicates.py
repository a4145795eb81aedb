"""Keeps the questions of evaluation lists out of the training data."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from cellsight.tables.text import words
from cellsight.training.example import Example
from cellsight.training.questions import read_questions


def without_duplicates(examples: Iterable[Example], lists: Iterable[Path]) -> Iterator[Example]:
    """The examples whose question is in none of the lists, case, punctuation, accents and plurals aside.

    The lists are read at once, and the examples only as they are asked for.
    """
    taken = {words(row.question) for path in lists for row in read_questions(path)}
    return (example for example in examples if words(example.question) not in taken)
