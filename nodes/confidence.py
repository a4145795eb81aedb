"""The signals from which a bundle's calibration works out the chance that an answer is right."""

import math

from cellsight.models.calibration import Calibration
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
    ("refusal", "cell_unused"),
    ("table_size", "reflection"),
    ("table_size", "likelihood"),
)


def _bounded(log_odds: float) -> float:
    return min(max(log_odds, -_SATURATED), _SATURATED)


def _log_odds(probability: float) -> float:
    return _bounded(math.log(max(probability, 1e-9) / max(1 - probability, 1e-9)))


def signals(
    overlap: Overlap, attempt: Attempt, program: Program, outcome: Outcome, reflection: float, left_over: int
) -> dict[str, float]:
    odds, named = attempt.focus.log_odds, lines_of(program)
    read = {(cell.row, cell.col) for cell in outcome.cells}
    operations = {term.name for term in terms(program) if isinstance(term, Call)}
    found = {
        "reflection": _bounded(reflection),
        "likelihood": _log_odds(attempt.likelihood),
        "probability": attempt.likelihood,
        "correction": attempt.correction,
        "first": attempt.first,
        "cell_used": _bounded(max((o for row, col, o in attempt.focus.judged if (row, col) in read), default=-2)),
        "cell_unused": _bounded(max((o for row, col, o in attempt.focus.judged if (row, col) not in read), default=-7)),
        "left_over": left_over,
        "unknown_words": math.log1p(len(overlap.unknown)),
        "table_size": math.log(len(overlap.layout.rows) * len(overlap.layout.columns)),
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


def confidence(calibration: Calibration, found: dict[str, float]) -> float:
    log_odds = calibration.bias + sum(weight * found[name] for name, weight in calibration.weights.items())
    return (1 + math.tanh(log_odds / 2)) / 2
