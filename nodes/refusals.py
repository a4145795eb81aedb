"""When no answer is better than the nearest cell."""

from cellsight.nodes.overlap import Overlap
from cellsight.nodes.shortlist import SURE
from cellsight.nodes.state import Attempt, best_attempt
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


def guessed_axis(attempt: Attempt, overlap: Overlap) -> str:
    """The "row" or "column" of a doubtful lookup that neither the question's words nor `locate` point to, or ""."""
    if not (lines := _looked_up(attempt)) or (attempt.confidence or 0) >= _DOUBTFUL:
        return ""
    layout, odds = overlap.layout, attempt.focus.log_odds  # a vision model gives no odds
    # A total, or the only line, is what a question means when it names none.
    for name, line, rivals in zip(("row", "column"), lines, (layout.data_rows, layout.data_columns), strict=True):
        if len(rivals) > 1 and line.index in rivals and not overlap.scores.get(line) and odds.get(line, 0) < SURE:
            return name
    return ""
