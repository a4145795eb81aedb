"""Finds the program behind a question, from its answer alone."""

from dataclasses import replace

from cellsight.tables.layout import Layout
from cellsight.training.data.claims import from_claim
from cellsight.training.data.figures import from_headers
from cellsight.training.data.problem import Problem
from cellsight.training.data.records import from_templates
from cellsight.training.example import Example
from cellsight.training.lessons import layout_of

_TRUTHS = ("yes", "no", "true", "false")


def pose(example: Example) -> Problem:
    return Problem(example, layout_of(example.table))


def find_program(example: Example) -> Example:
    """The example with a program that gives its answer and fits its wording; unchanged if none surely does."""
    if example.program or example.answer == []:
        return example
    if example.answer is None:
        return replace(example, program="unanswerable()")
    problem = pose(example)
    if isinstance(example.answer, str) and example.answer.casefold() in _TRUTHS:
        return from_claim(problem) or example
    return from_templates(problem) or (from_headers(problem) if _holds_figures(problem.layout) else None) or example


def _holds_figures(layout: Layout) -> bool:
    """Whether the table is a grid of numbers under headers, as a statement is, and not a list of records."""
    kinds = layout.kinds[1:]
    return layout.label_column == 0 and kinds.count("number") > 0 and "text" not in kinds
