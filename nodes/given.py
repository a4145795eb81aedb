"""locate, for `compact`, when the caller has given the boxes of the cells that matter."""

from cellsight.nodes.anchors import given_anchors, lines_at
from cellsight.nodes.locate import focus_on, locate, propose
from cellsight.nodes.state import NO_GRID, Move, State
from cellsight.nodes.tools import Tools
from cellsight.tables.programs.syntax import Column, Row

_CERTAIN = 6.0  # log odds


def locate_given(state: State, tools: Tools) -> Move:
    """The lines through the boxes outrank all others. Boxes that miss every table are ignored."""
    table, anchors = given_anchors(state["boxes"], tools.reading, state.get("page") or 1)
    if table == NO_GRID:
        return locate(state, tools)
    overlap = tools.reading.overlaps[table]
    focus = focus_on(tools.backend, overlap, table)
    # A boxed heading is the answer to a "which", and does not tell what has to be compared.
    if not any(anchor.label in ("rowhead", "colhead") for anchor in anchors):
        for field, axis in (("rows", Row), ("columns", Column)):
            if given := {line.index: _CERTAIN for line in lines_at(anchors) if isinstance(line, axis)}:
                others = [(at, min(odds, -_CERTAIN)) for at, odds in getattr(focus, field) if at not in given]
                focus = focus.model_copy(update={field: [*given.items(), *others]})
    received, decided = f"{len(state['boxes'])} given box(es)", ", ".join(map(str, lines_at(anchors)))
    return Move("crop_verify", {"focus": propose(focus, overlap)}, received, decided, "the boxes lie on these lines")
