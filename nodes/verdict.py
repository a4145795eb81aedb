"""verdict: the best attempt, its evidence, and an honest word on whether it checked out."""

from datetime import date
from typing import Any

from cellsight.nodes.evidence import evidence_for
from cellsight.nodes.refusals import final_attempt, guesses_a_column
from cellsight.nodes.state import NO_GRID, Attempt, Evidence, Move, Scalar, State, Verdict
from cellsight.nodes.tools import Reading
from cellsight.tables.layout import Layout
from cellsight.tables.moments import format_time
from cellsight.tables.programs.executor import Outcome, execute, explain
from cellsight.tables.programs.syntax import Program, parse
from cellsight.tables.values import Value

UNCHECKED = 0.5  # the most confidence that an answer has when its reading is in doubt

_NO_ANSWER: dict[str, Any] = {
    "answer": None,
    "confidence": 0.0,
    "value": None,
    "kind": None,
    "unit": "",
    "scale": "",
    "program": None,
    "explanation": "",
    "first_answer": None,
    "evidence": [],
}


def _plain(value: Value) -> Scalar:
    number = value.number
    if number is None or value.kind == "text":
        return value.text
    if value.kind == "truth":
        return bool(number)
    if value.kind == "time":
        return format_time(number)
    if value.kind == "date":  # only a whole date has an ISO form
        day = date.fromordinal(int(number))
        whole = str(day.year) in value.text and sum(map(str.isdigit, value.text)) > 4
        return day.isoformat() if whole else value.text
    return int(number) if number.denominator == 1 else float(number)


def _typed(program: Program, outcome: Outcome, layout: Layout) -> dict[str, Any]:
    values = [_plain(value) for value in outcome.values]
    if not values:
        return {}
    first = outcome.values[0]
    scales = {layout.scale(cell.row, cell.col) for cell in outcome.cells if layout.value(cell).kind == "number"}
    scaled = first.kind == "number" and first.unit != "%" and _keeps_scale(program) and len(scales) == 1
    scale = scales.pop() if scaled else ""
    unit = " ".join(word for word in first.unit.split() if word.casefold() != scale)
    return {
        "value": values if len(values) > 1 else values[0],
        "kind": first.kind,
        "unit": "seconds" if first.kind == "duration" else unit,
        "scale": scale,
    }


def _keeps_scale(program: Program) -> bool:
    """Whether the answer is an amount from the table, and not a count, a ratio or a name."""
    return getattr(program, "name", "") not in ("count", "divide", "fraction", "row_name", "column_name")


def _evidence(attempt: Attempt, program: Program, outcome: Outcome, layout: Layout) -> list[Evidence]:
    focus = attempt.focus
    if focus.table != NO_GRID:
        return evidence_for(program, outcome, layout)
    return [Evidence(label=at.label, page=focus.page, box=at.box, text=at.text or "") for at in focus.anchors]


def verdict(state: State, reading: Reading, threshold: float) -> Move:
    attempts, objection = state["attempts"], state["objection"]
    fields = dict(_NO_ANSWER)
    word: Verdict = "unverified"
    if not attempts:
        word, reason = "unanswerable", objection
    elif (best := final_attempt(attempts)).error:
        reason = f"the program cannot run: {best.error}"
    else:
        layout, program = reading.layout(best.focus.table), parse(best.program)
        outcome = execute(program, layout)
        confidence = best.likelihood * UNCHECKED if best.confidence is None else best.confidence
        if objection and confidence >= threshold:
            confidence = UNCHECKED
        fields |= _typed(program, outcome, layout) | {
            "answer": outcome.answer,
            "confidence": confidence,
            "program": best.program,
            "explanation": explain(program, layout),
            "first_answer": attempts[0].answer,
            "evidence": _evidence(best, program, outcome, layout),
        }
        if best.confidence is None:
            reason = "reflection is turned off"
        elif outcome.answer is None:
            word, reason = "unanswerable", outcome.lack
        elif objection and guesses_a_column(best, reading):
            word, reason = "unanswerable", "no column of the table fits the question"
            fields = _NO_ANSWER | {"first_answer": attempts[0].answer}
        elif objection:
            reason = objection
        else:
            word = "verified" if outcome.answer == attempts[0].answer else "corrected"
            reason = "the program fits the question, and its cells read the same twice"
    fields |= {"verdict": word, "reason": reason, "anchors": state.get("anchors", [])}
    return Move(None, fields, f"{len(attempts)} attempt(s)", f"{word}: {fields['answer']!r}", reason)
