"""When no answer is better than the nearest cell."""

from cellsight.nodes.shortlist import LIKELY, SURE
from cellsight.nodes.state import Attempt, best_attempt
from cellsight.nodes.tools import Reading
from cellsight.tables.programs.syntax import Call, Column, Row, parse

_LONG_SHOT = 0.25  # confidences
_DOUBTFUL = 0.6


def _looked_up(attempt: Attempt) -> tuple[Row, Column] | None:
    match None if attempt.error else parse(attempt.program):
        case Call("at", (Row() as row, Column() as column)):
            return row, column
    return None


def final_attempt(attempts: list[Attempt]) -> Attempt:
    """The best one, unless it is a long shot and the cell that was first looked up is empty."""
    first, best = attempts[0], best_attempt(attempts)
    return first if first.answer is None and _looked_up(first) and (best.confidence or 0) < _LONG_SHOT else best


def guessed_axis(attempt: Attempt, reading: Reading) -> str:
    """The "row" or "column" of a doubtful lookup that neither the question's words nor `locate` point to, or ""."""
    focus, lines = attempt.focus, _looked_up(attempt)
    if not (lines and focus.columns) or (attempt.confidence or 0) >= _DOUBTFUL:  # a vision model scores no lines
        return ""
    overlap, (row, column) = reading.overlaps[focus.table], lines
    # Rows are paraphrased more often than columns, and so get more benefit of the doubt.
    axes = (("row", row, overlap.layout.data_rows, LIKELY), ("column", column, overlap.layout.data_columns, SURE))
    for name, line, rivals, needed in axes:
        unsaid = len(rivals) == 1 or line.index not in rivals  # the only line, or a total, need not be named
        if not (unsaid or overlap.scores.get(line)) and focus.log_odds[line] < needed:
            return name
    return ""
