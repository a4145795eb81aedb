"""reason: from the shortlist to a program, which is then executed."""

import math
from collections.abc import Sequence

from cellsight.models.backend import Reply
from cellsight.nodes.shortlist import Shortlist
from cellsight.nodes.state import Attempt, Focus, Move, State
from cellsight.nodes.tools import Tools
from cellsight.tables.errors import ProgramError
from cellsight.tables.programs.executor import execute

BEAMS = 5


def run_replies(shortlist: Shortlist, focus: Focus, replies: Sequence[Reply]) -> list[Attempt]:
    """An attempt for each reply, those that run first. Programs with one answer pool their likelihood."""
    attempts = [_run(shortlist, focus, reply) for reply in replies]
    sound = [attempt for attempt in attempts if not attempt.error]
    pooled = [
        attempt.model_copy(update={"likelihood": sum(o.likelihood for o in sound if o.answer == attempt.answer)})
        for attempt in sound
    ]
    pooled.sort(key=lambda attempt: -attempt.likelihood)
    broken = [attempt for attempt in attempts if attempt.error]
    return pooled + broken or [Attempt(focus=focus, program="", error="the model wrote no program")]


def _run(shortlist: Shortlist, focus: Focus, reply: Reply) -> Attempt:
    text = " ".join(reply.symbols)
    try:
        program = shortlist.parse(reply.symbols)
        text = str(program)
        answer = execute(program, shortlist.overlap.layout).answer
    except ProgramError as error:
        return Attempt(focus=focus, program=text, error=str(error))
    return Attempt(focus=focus, program=text, answer=answer, likelihood=math.exp(reply.log_probability))


def reason(state: State, tools: Tools) -> Move:
    focus, earlier = state["focus"], state["attempts"]
    assert focus is not None
    shortlist = Shortlist(tools.reading.overlaps[focus.table], focus.log_odds)
    prompt = shortlist.prompt()
    attempt, *spares = run_replies(shortlist, focus, tools.backend.write("reason", [prompt], BEAMS)[0])
    attempt = attempt.model_copy(update={"first": not earlier})
    update = {"attempts": [*earlier, attempt], "spares": spares, "rewritten": False}
    why = attempt.error or f"likelihood {attempt.likelihood:.2f}"
    decided = f"{attempt.program} = {attempt.answer!r}"
    return Move("reflect" if tools.max_rounds else "verdict", update, prompt.text, decided, why)
