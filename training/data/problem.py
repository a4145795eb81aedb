"""One example under search: what its wording says, and whether a program gives its answer."""

import re
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property

from cellsight.tables.errors import ProgramError
from cellsight.tables.layout import Layout
from cellsight.tables.mentions import Mention, numbers_in
from cellsight.tables.programs.executor import execute
from cellsight.tables.programs.syntax import parse
from cellsight.tables.table import Cell
from cellsight.training.evaluation.matching import is_correct
from cellsight.training.example import Answer, Example
from cellsight.training.grounding import MAX_NUMBERS, is_writable


class Problem:
    def __init__(self, example: Example, layout: Layout) -> None:
        self.example = example
        self.layout = layout
        self.question = example.question
        self.answers = [example.answer] if isinstance(example.answer, str) else example.answer or []
        self._outcomes: dict[str, Answer] = {}

    @cached_property
    def numbers(self) -> list[Mention]:
        return numbers_in(self.question)[:MAX_NUMBERS]

    @cached_property
    def answer_cells(self) -> list[list[Cell]]:
        """For each part of the answer, the cells that print it."""
        texts = {cell.text for cell in self.layout.table.cells if cell.text}
        printed = ({text for text in texts if is_correct(text, answer, "")} for answer in self.answers)
        return [[cell for cell in self.layout.table.cells if cell.text in found] for found in printed]

    def says(self, pattern: str) -> bool:
        """Whether the question has whole words that match the pattern."""
        return re.search(rf"(?<!\w)(?:{pattern})(?!\w)", self.question, re.I) is not None

    def run(self, program: str) -> Answer:
        """A program's answer, or None if it has none."""
        if program not in self._outcomes:
            try:
                self._outcomes[program] = execute(parse(program), self.layout).answer
            except ProgramError:
                self._outcomes[program] = None
        return self._outcomes[program]

    def accept(self, program: str, kind: str = "") -> Example | None:
        """The example with this program, if it gives the answer and a model could write it."""
        given = self.run(program)
        if given is None or not is_correct(given, self.example.answer, self.question, kind):
            return None
        if not is_writable(parse(program), self.question, self.layout):
            return None
        # A share that was published as a ratio becomes the percentage that the question asks for.
        answer = self.example.answer if is_correct(given, self.example.answer, self.question) else given
        return replace(self.example, answer=answer, program=program)

    def first_accepted(self, programs: Iterable[str], kind: str = "") -> Example | None:
        return next(filter(None, (self.accept(program, kind) for program in programs)), None)
