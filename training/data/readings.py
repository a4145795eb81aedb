"""Candidate programs, ranked by how much of a question they explain, and the cue words that they share."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from cellsight.training.data.grounding import NOTHING, Grounding, Span

MORE = "more|greater|higher|larger|bigger|longer|taller|later|slower|heavier"
LESS = "less|fewer|lower|smaller|shorter|earlier|faster|lighter"
ORDERED = ("number", "time", "duration", "date")
MOST = "(?<!at )most(?! recent)|highest|largest|greatest|biggest|longest|tallest|maximum|heaviest|slowest|deepest|top"
LEAST = "(?<!at )least|lowest|smallest|fewest|shortest|minimum|lightest|fastest|quickest"
FIRST, LAST = "first|1st|top|earliest", "last|final|bottom|latest|most recent(?:ly)?"
RANKS = r"\b(?:rank|pos|position|place|finish|peak|seed|chart|pick)"


@dataclass(frozen=True, slots=True)
class Reading:
    """A program, the words that it accounts for, and how far-fetched it is otherwise."""

    program: str
    covered: Span = NOTHING
    cost: float = 0

    def then(self, program: str, covered: Span = NOTHING, cost: float = 0) -> Reading:
        return Reading(program, self.covered | covered, self.cost + cost)


def rank(grounding: Grounding, readings: Iterator[Reading]) -> list[tuple[float, str]]:
    """The readings that account for every required word, with their costs, best first."""
    costs: dict[str, float] = {}
    for reading in readings:
        if grounding.required <= reading.covered:
            cost = reading.cost + grounding.unexplained(reading.covered)
            costs[reading.program] = min(cost, costs.get(reading.program, cost))
    return sorted((cost, program) for program, cost in costs.items())


def is_ordered(grounding: Grounding, col: int) -> bool:
    layout = grounding.layout
    placed = sum(layout.values[row][col].number is not None for row in layout.data_rows)
    return layout.kinds[col] in ORDERED or placed > 0.7 * len(layout.data_rows)


def is_temporal(grounding: Grounding, col: int) -> bool:
    layout = grounding.layout
    numbers = [layout.values[row][col].number for row in layout.data_rows]
    years = sum(number is not None and 1500 <= number <= 2100 for number in numbers)
    return layout.kinds[col] == "date" or years > 0.7 * len(numbers)


def named(grounding: Grounding, col: int, unnamed: float = 1) -> tuple[Span, float]:
    """The words that name a column, and the cost of what they leave of its header."""
    span, share = grounding.columns[col]
    return span, 0.5 * (1 - share) if share else unnamed


def extremes(grounding: Grounding, col: int, most: str = MOST, least: str = LEAST) -> Iterator[tuple[str, Span, float]]:
    """Which end of a column the question may ask for. The best rank is the lowest number."""
    high, low = grounding.cue(most), grounding.cue(least)
    good, bad = grounding.cue("best|better"), grounding.cue("worst|worse")
    if re.search(RANKS, grounding.layout.column_path(col), re.I):
        options = [("min", high | good, 0.0), ("max", low | bad, 0.0), ("max", high, 0.3), ("min", low, 0.3)]
    else:
        options = [("max", high | good, 0.0), ("min", low | bad, 0.0), ("min", good, 0.3), ("max", bad, 0.3)]
    if is_temporal(grounding, col):
        early, late = (
            "earliest|oldest|older|earlier|first",
            "latest|newest|youngest|younger|later|last|most recent(?:ly)?",
        )
        options = [("min", grounding.cue(early), 0.1), ("max", grounding.cue(late), 0.1)]
    return ((extreme, cue, cost) for extreme, cue, cost in options if cue)
