"""When no answer is better than the nearest cell."""

from cellsight.nodes.crop_verify import CONVINCING
from cellsight.nodes.shortlist import SURE
from cellsight.nodes.state import Attempt, best_attempt
from cellsight.nodes.tools import Reading
from cellsight.tables.programs.syntax import Call, Column, Row, parse

_LONG_SHOT = 0.25  # confidences
_DOUBTFUL = 0.3
_BASELESS = 0.15


def _looked_up(attempt: Attempt) -> tuple[Row, Column] | None:
    match None if attempt.error else parse(attempt.program):
        case Call("at", (Row() as row, Column() as column)):
            return row, column
    return None


def final_attempt(attempts: list[Attempt]) -> Attempt:
    """The best one. But an empty cell is not traded for a long shot, and a baseless refusal gives way to a guess."""
    first, best = attempts[0], best_attempt(attempts)
    if first.answer is None and _looked_up(first) and (best.confidence or 0) < _LONG_SHOT:
        return first
    guesses = [attempt for attempt in attempts if attempt.answer is not None]
    return best_attempt(guesses) if guesses and (best.confidence or 0) < _BASELESS else best


def guesses_a_column(attempt: Attempt, reading: Reading) -> bool:
    """Whether a doubtful lookup took a column that neither the question's words nor `locate` point to.

    The same test on rows refuses too many right answers, since a question often leaves its row unsaid.
    """
    focus, lines = attempt.focus, _looked_up(attempt)
    if not (lines and focus.columns) or (attempt.confidence or 0) >= _DOUBTFUL:  # a vision model scores no lines
        return False
    overlap, column = reading.overlaps[focus.table], lines[1]
    layout = overlap.layout
    if len(layout.data_columns) < 2 or column.index in layout.total_columns or overlap.scores[column]:
        return False  # the only column, or a total, need not be named
    return focus.log_odds[column] < (SURE if column.index in layout.data_columns else CONVINCING)
