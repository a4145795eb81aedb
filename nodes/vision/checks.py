"""What a vision model's program must pass whatever the model thinks of it. Each gives an objection, or ""."""

from collections.abc import Sequence

from cellsight.models.symbols import CONSTANTS
from cellsight.nodes.anchors import cell_at, lines_at
from cellsight.nodes.overlap import Overlap
from cellsight.nodes.rereading import MOST_REREAD, dispute
from cellsight.nodes.shortlist import lines_of
from cellsight.nodes.state import Anchor, Answer
from cellsight.nodes.tools import NO_TABLE, Reading
from cellsight.tables.layout import Layout
from cellsight.tables.mentions import alternatives_in
from cellsight.tables.programs.executor import Outcome, explain
from cellsight.tables.programs.selecting import identity
from cellsight.tables.programs.syntax import Column, Constant, Program, Row, terms
from cellsight.tables.table import Cell
from cellsight.tables.text import words
from cellsight.tables.values import parse_value


def same_answer(one: Answer, other: Answer, layout: Layout = NO_TABLE) -> bool:
    def values(answer: Answer) -> set[object]:
        texts = [answer] if isinstance(answer, str) else answer or []
        return {identity(parse_value(text, layout.notation)) for text in texts}

    return values(one) == values(other)


def unfitting_outcome(outcome: Outcome, question: str) -> str:
    """A model that takes "A or B?" for a claim does so on both of its routes, so their agreement cannot catch it."""
    if not outcome.cells:
        return "the program reads no cell"
    claim = any(value.kind == "truth" for value in outcome.values)
    return (
        "the question offers a choice, and the answer is a yes or a no" if claim and alternatives_in(question) else ""
    )


def invented_constant(program: Program, overlap: Overlap) -> str:
    """A value that is in neither the grid nor the question is one that the model read or computed itself."""
    offered = [*CONSTANTS.values(), *(number.text for number in overlap.numbers)]
    for text in (term.text for term in terms(program) if isinstance(term, Constant)):
        quoted = parse_value(text).kind == "text" and set(words(text)) <= set(words(overlap.question))
        if not quoted and not any(same_answer(text, number) for number in offered):
            return f"{text!r} is not in the question"
    return ""


def unlocated_line(program: Program, anchors: Sequence[Anchor], layout: Layout) -> str:
    if not anchors:
        return "no evidence was located"
    located = {*lines_at(anchors), Column(layout.label_column)}
    return next((f"{explain(line, layout)} was not located" for line in lines_of(program) if line not in located), "")


def better_line(program: Program, overlap: Overlap) -> str:
    """Catches a neighbouring row or column, and the nearest row to one that is not there."""
    layout, scores, named = overlap.layout, overlap.scores, lines_of(program)
    labels = Column(layout.label_column)
    for line in (line for line in named if line != labels):
        own = scores.get(line, 0.0)
        if isinstance(line, Row) and not own:
            return f"the question does not speak of {explain(line, layout)}"
        for rival, score in scores.items():
            if type(rival) is type(line) and rival not in (*named, labels) and score > own:
                return f"the question fits {explain(rival, layout)} better than {explain(line, layout)}"
    return ""


def doubtful_reading(cells: Sequence[Cell], anchors: Sequence[Anchor], reading: Reading, layout: Layout) -> str:
    """The grid's text against a second OCR reading, and against the model's transcripts."""
    if len(cells) > MOST_REREAD:
        return f"the answer rests on {len(cells)} cells, too many to read twice"
    for anchor in anchors:
        cell = cell_at(anchor, layout)
        if cell and cell in cells and anchor.text and not same_answer(cell.text, anchor.text, layout):
            return f"{layout.address(cell.row, cell.col)} was read as {cell.text!r} and by the model as {anchor.text!r}"
    return dispute(reading.document, layout, cells)
