"""locate: TableVision's first stage. The model writes a reason, and then labelled boxes."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import get_args

from cellsight.models.vision.families import Sight
from cellsight.nodes.anchors import given_anchors, lines_at
from cellsight.nodes.overlap import Line, clip
from cellsight.nodes.state import NO_GRID, Anchor, Focus, Label, Move, State
from cellsight.nodes.tools import Reading
from cellsight.nodes.vision.tools import UNGROUNDED, VisionTools
from cellsight.tables.layout import Layout
from cellsight.tables.programs.executor import explain
from cellsight.tables.text import content_words

_MOST_ANCHORS = 24
_NAME_WORDS = 12
# Models also write [x1, y1, x2, y2] or put a comma between the points.
_BOX = re.compile(rf"\[({'|'.join(get_args(Label))})\]" + r"[ (),\[]+(\d{1,5}(?:\.\d+)?)" * 4, re.I)


def name(lines: Iterable[Line], layout: Layout) -> str:
    """The header path of each line, and the name that a program calls the line by."""
    return " | ".join(f"{clip(explain(line, layout)[1:-1], _NAME_WORDS)} ({line})" for line in lines)


def spell(anchor: Anchor, sight: Sight) -> str:
    return f"[{anchor.label}] {sight.spell(anchor.box)}"


def prompt(rejected: Sequence[Anchor], sight: Sight) -> str:
    return f"Rejected: {' '.join(spell(anchor, sight) for anchor in rejected) or 'nothing boxed'}"


def reply(anchors: Sequence[Anchor], layout: Layout, sight: Sight) -> str:
    reason = "; ".join(name(lines_at([anchor]), layout) for anchor in anchors)
    return "\n".join([f"Reason: {reason}", *(spell(anchor, sight) for anchor in anchors)])


def parse(written: str, sight: Sight) -> list[Anchor]:
    boxes = ((label.lower(), sight.read(list(map(float, corners)))) for label, *corners in _BOX.findall(written))
    anchors = (Anchor(label=label, written=box, box=box) for label, box in boxes if box.x1 < box.x2 and box.y1 < box.y2)
    return list(dict.fromkeys(anchors))[:_MOST_ANCHORS]


def _places(reading: Reading, page: int | None) -> list[Focus]:
    """Each page with its table that shares most words with the question, the likeliest first."""
    printed: dict[tuple[int, int], set[str]] = defaultdict(set)
    for table, overlap in enumerate(reading.overlaps):
        for cell in overlap.layout.table.cells:
            if page in (None, cell.page):
                printed[cell.page, table] |= overlap.asked & (content_words(cell.text) | overlap.vocabulary.title)
    places: dict[int, Focus] = {}
    for shown, table in sorted(printed, key=lambda place: -len(printed[place])):
        places.setdefault(shown, Focus(table=table, page=shown, rows=[], columns=[]))
    return list(places.values()) or [Focus(table=NO_GRID, page=page or 1, rows=[], columns=[])]


def locate(state: State, tools: VisionTools) -> Move:
    page, previous = state.get("page"), state["focus"]
    if boxes := state.get("boxes"):
        table, anchors = given_anchors(boxes, tools.reading, page or 1)
        focus = Focus(table=table, page=page or 1, rows=[], columns=[], anchors=anchors)
        return Move("crop_verify", {"focus": focus}, "given boxes", f"{len(anchors)} anchor(s)", "they were given")
    places = _places(tools.reading, page)
    if tools.setting in UNGROUNDED:
        focus = places[0].model_copy(update={"table": NO_GRID})
        return Move("crop_verify", {"focus": focus}, state["question"], "no boxes", f"the setting is {tools.setting}")
    focus = places[min(len(state["rejected"]), len(places) - 1)]
    sight = tools.look(focus.page)
    details = prompt(previous.anchors, sight) if previous and previous.page == focus.page else ""
    written = tools.ask("locate", sight, details)
    focus = focus.model_copy(update={"anchors": parse(written, sight)})
    decided = f"{len(focus.anchors)} box(es) on page {focus.page}"
    return Move("crop_verify", {"focus": focus}, details or state["question"], decided, written)
