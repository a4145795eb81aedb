"""correct: MMTR's correction. From a diagnosis to a new program, or to new evidence where it needs other lines."""

from cellsight.nodes.anchors import anchors_on
from cellsight.nodes.overlap import Overlap
from cellsight.nodes.shortlist import lines_of
from cellsight.nodes.state import NO_GRID, Move, State
from cellsight.nodes.vision import reason
from cellsight.nodes.vision.checks import unlocated_line
from cellsight.nodes.vision.tools import VisionTools
from cellsight.tables.programs.executor import execute
from cellsight.tables.programs.syntax import parse


def prompt(overlap: Overlap | None, rejected: str, objection: str) -> str:
    return (
        f"{reason.outline(overlap) if overlap else ''}\nRejected: {rejected or 'no program'}\nWhy: {objection}".strip()
    )


def correct(state: State, tools: VisionTools) -> Move:
    attempts, rejected = state["attempts"], state["attempts"][-1]
    focus, update = rejected.focus, {"rounds": state["rounds"] + 1}
    layout, overlap = (
        tools.reading.layout(focus.table),
        None if focus.table == NO_GRID else tools.reading.overlaps[focus.table],
    )
    written = tools.ask("correct", tools.look(focus.page), prompt(overlap, rejected.program, rejected.objection))
    attempt = reason.run(written, focus, layout)
    if attempt.error:
        return Move("verdict", update, rejected.objection, "give up", f"the new program cannot run: {attempt.error}")
    program, decided = parse(attempt.program), f"{attempt.program} = {attempt.answer!r}"
    # Once locating has failed, boxes that come from the program itself are no evidence for it.
    if overlap and focus.anchors and not state.get("boxes") and unlocated_line(program, focus.anchors, layout):
        cells = [cell for cell in execute(program, layout).cells if cell.page == focus.page]
        moved = focus.model_copy(update={"anchors": anchors_on(cells, lines_of(program), layout, focus.page)})
        return Move("crop_verify", update | {"focus": moved}, rejected.objection, decided, "new evidence")
    if any(attempt.program == other.program for other in attempts):
        return Move("verdict", update, rejected.objection, "give up", "the model repeats an earlier attempt")
    return Move("reflect", update | {"attempts": [*attempts, attempt]}, rejected.objection, decided, written)
