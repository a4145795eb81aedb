"""The signals from which a bundle's calibration works out the chance that an answer is right."""

import math
from collections.abc import Sequence
from statistics import fmean

from cellsight.nodes.overlap import Overlap
from cellsight.nodes.shortlist import lines_of
from cellsight.nodes.state import Attempt
from cellsight.tables.programs.executor import Outcome
from cellsight.tables.programs.syntax import Call, Column, Program, Row, terms

_SATURATED = 7.0  # log odds beyond this say nothing more
# A signal weighs differently for some kinds of program: a wrong one still gives the right yes or no half of the time.
_CROSSED = (
    ("lookup", "cell_used"),
    ("lookup", "cell_unused"),
    ("lookup", "reflection"),
    ("yes_no", "reflection"),
    *(("refusal", name) for name in ("cell_unused", "row_unused", "column_unused", "reflection", "unknown_words")),
    ("wordy", "likelihood"),
    ("table_size", "reflection"),
    ("table_size", "likelihood"),
)


def _bounded(log_odds: float) -> float:
    return min(max(log_odds, -_SATURATED), _SATURATED)


def _log_odds(probability: float) -> float:
    return _bounded(math.log(max(probability, 1e-9) / max(1 - probability, 1e-9)))


def signals(
    overlap: Overlap, attempt: Attempt, program: Program, outcome: Outcome, judged: float, left_over: int
) -> dict[str, float]:
    """`judged` is the log odds of the program under `reflect`."""
    odds, named = attempt.focus.log_odds, lines_of(program)
    read = {(cell.row, cell.col) for cell in outcome.cells}
    operations = {term.name for term in terms(program) if isinstance(term, Call)}
    found = {
        "reflection": _bounded(judged),
        "likelihood": _log_odds(attempt.likelihood),
        "probability": attempt.likelihood,
        "correction": attempt.correction,
        "first": attempt.first,
        "cell_used": _bounded(max((o for row, col, o in attempt.focus.judged if (row, col) in read), default=-2)),
        "cell_unused": _bounded(max((o for row, col, o in attempt.focus.judged if (row, col) not in read), default=-7)),
        "left_over": left_over,
        "unknown_words": math.log1p(len(overlap.unknown)),
        "table_size": math.log(len(overlap.layout.rows) * len(overlap.layout.columns)),
        "wordy": fmean(kind != "number" for kind in overlap.layout.kinds),  # lists of records invite harder questions
        "lookup": operations == {"at"},
        "counting": "count" in operations,
        "matching": "matching" in operations,
        "yes_no": any(value.kind == "truth" for value in outcome.values),
        "several": len(outcome.values) > 1,
        "no_answer": not outcome.values,
        "refusal": "unanswerable" in operations,
    }
    for name, axis in (("row", Row), ("column", Column)):
        used = [odds.get(line, -_SATURATED) for line in named if isinstance(line, axis)]
        unused = [score for line, score in odds.items() if isinstance(line, axis) and line not in named]
        found[f"{name}_used"] = _bounded(min(used, default=3))
        found[f"{name}_unused"] = _bounded(max(unused, default=-_SATURATED))
    found |= {f"{kind}_{name}": found[kind] * found[name] for kind, name in _CROSSED}
    return {name: float(value) for name, value in found.items()}


def chances(merits: Sequence[float]) -> list[float]:
    """Of rival answers, of which none may be right. For a lone one, this is the logistic function."""
    top = max([0.0, *merits])
    total = math.exp(-top) + sum(math.exp(merit - top) for merit in merits)
    return [math.exp(merit - top) / total for merit in merits]


def contest(attempts: list[Attempt]) -> list[Attempt]:
    """Shares the confidence out among the answers that are in the contest. Attempts with one answer are no rivals."""
    rivals = sorted((attempt.merit, repr(attempt.answer)) for attempt in attempts if attempt.merit is not None)
    best = {answer: merit for merit, answer in rivals}
    chance = dict(zip(best, chances(list(best.values())), strict=True))

    def confidence(merit: float, answer: str) -> float:
        return chance[answer] * math.exp(merit - best[answer])

    return [
        attempt
        if attempt.merit is None
        else attempt.model_copy(update={"confidence": confidence(attempt.merit, repr(attempt.answer))})
        for attempt in attempts
    ]
