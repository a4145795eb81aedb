"""What the nodes' lessons share: hard rivals for the right lines, and shortlists as `locate` would make them."""

import random
from functools import lru_cache

from cellsight.models.symbols import MAX_SYMBOLS
from cellsight.nodes.overlap import Line, Overlap
from cellsight.nodes.shortlist import Shortlist, lines_of
from cellsight.tables.errors import ProgramError
from cellsight.tables.layout import Layout
from cellsight.tables.programs.syntax import parse
from cellsight.training.example import Example

layout_of = lru_cache(maxsize=4096)(Layout)


def overlap_of(example: Example) -> Overlap:
    return Overlap(example.question, layout_of(example.table))


def rivals(overlap: Overlap, named: list[Line], axis: type[Line], count: int, rng: random.Random) -> list[Line]:
    """Wrong lines, favouring those that share words with the question or with a right line, and totals."""
    vocabulary, layout = overlap.vocabulary, overlap.layout
    right = [line for line in named if isinstance(line, axis)]
    names = [vocabulary.names.get(line) for line in right]

    def temptation(line: Line) -> float:
        near = any(abs(line.index - other.index) == 1 for other in right)
        general = line in vocabulary.rows[:1] or (line in vocabulary.rows and line.index in layout.total_rows)
        return (
            overlap.scores[line] + 0.5 * (vocabulary.names[line] in names) + 0.25 * near + 0.5 * general + rng.random()
        )

    others = [line for line in vocabulary.words if isinstance(line, axis) and line not in named]
    return sorted(others, key=temptation, reverse=True)[:count]


def imitate_locate(overlap: Overlap, named: list[Line], doubt: float, rng: random.Random) -> dict[Line, float]:
    """Log odds with mistakes like those of `locate`, for a fraction of the time. `doubt` runs from 0 to 1."""
    log_odds = {line: max(rng.gauss(4 - 3 * doubt, 1.7), -3.9) for line in named}
    for axis in {type(line): None for line in overlap.vocabulary.words}:
        for place, line in enumerate(rivals(overlap, named, axis, 3, rng)):
            log_odds[line] = rng.gauss(-5.5 + 3 * doubt - 1.3 * place, 1.7)
    return log_odds


def teachable(example: Example) -> bool:
    """Whether the program names only lines that `locate` can offer, and the model has symbols for all of it."""
    overlap, program = overlap_of(example), parse(example.program)
    named = lines_of(program)
    if any(line not in overlap.vocabulary.words for line in named):
        return False
    try:
        return len(Shortlist(overlap, dict.fromkeys(named, 0.0)).spell(program)) < MAX_SYMBOLS
    except ProgramError:
        return False
