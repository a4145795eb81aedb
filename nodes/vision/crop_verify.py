"""crop_verify: snaps the boxes to the grid, and has the model transcribe and judge their crops."""

import re
from collections.abc import Sequence

from PIL import Image

from cellsight.nodes.anchors import lines_at, snap
from cellsight.nodes.crop_verify import MOST_RETRIES
from cellsight.nodes.state import NO_GRID, Anchor, Focus, Move, State
from cellsight.nodes.vision.locate import name
from cellsight.nodes.vision.tools import UNGROUNDED, VisionTools
from cellsight.tables.layout import Layout

MOST_CROPS = 8
_GAP = 12  # pixels around each crop
_SMALLEST_SHEET = 256
_TRANSCRIPT = re.compile(r"^#?(\d{1,2}): *(.*?) *$", re.M)


def sheet(page: Image.Image, anchors: Sequence[Anchor]) -> Image.Image:
    """The crops under each other on one picture, which costs one encoding however many there are."""
    crops = [page.crop(anchor.box.to_pixels(page.size)) for anchor in anchors[:MOST_CROPS]]
    width, height = max(crop.width for crop in crops) + _GAP, sum(crop.height + _GAP for crop in crops)
    picture = Image.new("RGB", (max(width + _GAP, _SMALLEST_SHEET), max(height + _GAP, _SMALLEST_SHEET)), "silver")
    top = _GAP
    for crop in crops:
        picture.paste(crop, (_GAP, top))
        top += crop.height + _GAP
    return picture


def prompt(anchors: Sequence[Anchor], layout: Layout) -> str:
    """Names each crop by its headers and never by its text, so that the transcript is a reading of its own."""
    numbered = enumerate(anchors[:MOST_CROPS], 1)
    return "\n".join(
        f"#{number} [{anchor.label}] {name(lines_at([anchor]), layout)}".strip() for number, anchor in numbered
    )


def reply(anchors: Sequence[Anchor], fitting: bool) -> str:
    read = [f"{number}: {at.text}" for number, at in enumerate(anchors[:MOST_CROPS], 1) if at.label == "cell"]
    return "\n".join([*read, "yes" if fitting else "no"])


def parse(written: str, anchors: Sequence[Anchor]) -> tuple[list[Anchor], bool]:
    """The anchors with their transcripts, and whether the model found them fitting."""
    texts = {int(number): text for number, text in _TRANSCRIPT.findall(written) if int(number) <= MOST_CROPS}
    read = [
        anchor.model_copy(update={"text": texts.get(number)}) if anchor.label == "cell" else anchor
        for number, anchor in enumerate(anchors, 1)
    ]
    return read, bool(re.match(r"\W*yes\b", written.rpartition("\n")[2], re.I))


def _snapped(located: Focus, tools: VisionTools) -> Focus:
    if not located.anchors:
        return located
    table, anchors = snap(located.anchors, tools.reading, located.page)
    return located.model_copy(update={"table": table, "anchors": anchors})


def crop_verify(state: State, tools: VisionTools) -> Move:
    located = state["focus"]
    assert located is not None
    received = f"{len(located.anchors)} box(es)"
    if state.get("boxes") or tools.setting in UNGROUNDED:
        return Move("reason", {}, received, "nothing to judge", "the model located nothing")
    focus, fitting, why = _snapped(located, tools), False, "the model wrote no box"
    update = {} if state["rejected"] or state["attempts"] else {"anchors": focus.anchors}
    if focus.anchors:
        crops = tools.backend.show(sheet(tools.reading.document.render(focus.page), focus.anchors))
        received = prompt(focus.anchors, tools.reading.layout(focus.table))
        why = tools.ask("crop_verify", crops, received)
        anchors, fitting = parse(why, focus.anchors)
        focus = focus.model_copy(update={"anchors": anchors})
    if fitting:
        decided = "the crops fit" + ", on no grid" * (focus.table == NO_GRID)
        return Move("reason", update | {"focus": focus}, received, decided, why)
    if len(state["rejected"]) < MOST_RETRIES and not state["attempts"]:
        return Move("locate", update | {"focus": focus, "rejected": [focus]}, received, "evidence failed", why)
    whole = located.model_copy(update={"anchors": []})
    return Move("reason", update | {"focus": whole}, received, "going on with the table as a whole", why)
