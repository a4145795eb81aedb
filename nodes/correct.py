"""correct: from a diagnosis to new programs, or to new evidence."""

from collections.abc import Sequence

from cellsight.models.backend import Prompt, Reply
from cellsight.models.symbols import word_for
from cellsight.nodes.locate import propose
from cellsight.nodes.reason import run_replies
from cellsight.nodes.reflect import suspect
from cellsight.nodes.shortlist import WORTH_LISTING, Shortlist
from cellsight.nodes.state import Attempt, Focus, Move, State, best_attempt
from cellsight.nodes.tools import Tools
from cellsight.tables.programs.syntax import Row, parse

BEAMS = 3
_DOUBTFUL = 0.3  # below this confidence the evidence itself is put in question


def prompt(shortlist: Shortlist, rejected: Attempt) -> Prompt:
    if rejected.error:
        return shortlist.prompt("| failed")
    spelled = " ".join(map(word_for, shortlist.spell(parse(rejected.program))))
    return shortlist.prompt(f"| wrong {rejected.fault}: {spelled}")


def new_attempts(
    shortlist: Shortlist, tried: list[Attempt], spares: list[Attempt], replies: Sequence[Reply]
) -> list[Attempt]:
    """The corrections and the spares that run and give an answer that has not been tried on this evidence."""
    written = [attempt for attempt in run_replies(shortlist, tried[-1].focus, replies) if not attempt.error]
    spares = [attempt for attempt in spares if not attempt.error]
    answers = [attempt.answer for attempt in tried if not attempt.error]
    fresh = []
    for attempt in spares + written:
        if attempt.answer not in answers:
            answers.append(attempt.answer)
            likelihood, correction = (
                next((other.likelihood for other in others if other.answer == attempt.answer), 0.0)
                for others in (spares, written)
            )
            fresh.append(attempt.model_copy(update={"likelihood": likelihood, "correction": correction}))
    return fresh


def _without_suspect(rejected: Attempt, tools: Tools) -> Focus | None:
    line = None if rejected.error or (rejected.confidence or 0) > _DOUBTFUL else suspect(rejected)
    if line is None:
        return None
    focus, axis = rejected.focus, "rows" if isinstance(line, Row) else "columns"
    others = [(index, odds) for index, odds in getattr(focus, axis) if index != line.index]
    if not others or others[0][1] < WORTH_LISTING:
        return None
    return propose(focus.model_copy(update={axis: others, "judged": []}), tools.reading.overlaps[focus.table])


def correct(state: State, tools: Tools) -> Move:
    focus, attempts, received = state["focus"], state["attempts"], state["objection"]
    assert focus is not None
    update = {"rounds": state["rounds"] + 1, "rewritten": True, "spares": []}
    tried = [attempt for attempt in attempts if attempt.focus == focus]
    rejected = best_attempt(tried)
    if not state["rewritten"]:
        shortlist = Shortlist(tools.reading.overlaps[focus.table], focus.log_odds)
        replies = tools.backend.write("correct", [prompt(shortlist, rejected)], BEAMS)[0]
        fresh = new_attempts(shortlist, tried, state["spares"], replies)
        decided = "; ".join(f"{attempt.program} = {attempt.answer!r}" for attempt in fresh)
        if tools.calibration.contest and not state["rounds"]:
            # The first answer is judged again, this time beside its rivals.
            again = [
                attempt if attempt.error else attempt.model_copy(update={"confidence": None}) for attempt in attempts
            ]
            return Move("reflect", update | {"attempts": again + fresh}, received, decided or "no rival", "a contest")
        if fresh:
            return Move("reflect", update | {"attempts": attempts + fresh}, received, decided, "new programs")
    if state["waiting"]:
        other, *waiting = state["waiting"]
        decided = f"try table {other.table + 1}"
        return Move("crop_verify", update | {"focus": other, "waiting": waiting}, received, decided, "new evidence")
    if narrowed := _without_suspect(rejected, tools):
        return Move("crop_verify", update | {"focus": narrowed}, received, f"drop {suspect(rejected)}", "new evidence")
    return Move("verdict", update, received, "give up", "every further attempt would repeat an earlier one")
