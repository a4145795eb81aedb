"""read: from a file to the tables that could answer the question."""

from typing import TYPE_CHECKING, Any

from cellsight.nodes.state import Input, Move, State
from cellsight.nodes.tools import Reading
from cellsight.tables.box import Box
from cellsight.tables.errors import InputError, LimitError, PageError, QuestionError

if TYPE_CHECKING:
    from cellsight.tables.reading.reader import Reader, Source

MAX_QUESTION_CHARACTERS = 1000


def check_request(request: Input) -> None:
    question, page = request.get("question"), request.get("page")
    if not isinstance(question, str):
        raise QuestionError(f"the question must be text, not {type(question).__name__}")
    if len(question) > MAX_QUESTION_CHARACTERS:
        raise LimitError(f"the question has {len(question):,} characters; the limit is {MAX_QUESTION_CHARACTERS:,}")
    if not any(character.isalnum() for character in question):
        raise QuestionError("the question is empty")
    if any("\ud800" <= character <= "\udfff" for character in question):
        raise QuestionError("the question is not valid Unicode")
    if page is not None and (not isinstance(page, int) or isinstance(page, bool)):
        raise PageError(f"the page must be a whole number, not {page!r}")


def checked_boxes(given: Any) -> list[Box]:
    try:
        return [Box(*corners) for corners in given or ()]
    except (TypeError, ValueError) as error:
        raise InputError("boxes must be a list of [x1, y1, x2, y2] within 0-999") from error


def open_reading(reader: Reader, source: Source, request: Input) -> Reading:
    check_request(request)
    question, page = " ".join(request["question"].split()), request.get("page")
    document = reader.open(source)
    return Reading(document, document.tables_about(question) if page is None else document.tables(page), question)


def clean_slate() -> dict[str, Any]:
    """The state from which a model starts on a question."""
    return {
        "focus": None,
        "waiting": [],
        "rejected": [],
        "attempts": [],
        "spares": [],
        "anchors": [],
        "rewritten": False,
        "objection": "",
        "rounds": 0,
        "pixel_attempt": None,
    }


def read(state: State, reading: Reading, needs_grid: bool) -> Move:
    page, boxes = state.get("page"), checked_boxes(state.get("boxes"))
    # A checkpointed thread still holds the last question's state.
    update = clean_slate() | {"document": reading.document.key, "escalated": None, "boxes": boxes}
    place = f"page {page}" if page else "the file"
    received = f"{place}, of {reading.document.page_count} page(s)"
    if not reading.overlaps:
        why = f"no table was found in {place}"
        if needs_grid:
            return Move("verdict", update | {"objection": why}, received, "nothing to ask", why)
        return Move("locate", update, received, "work on the pixels alone", why)
    sizes = ", ".join(f"{len(overlap.layout.grid)}x{len(overlap.layout.columns)}" for overlap in reading.overlaps[:8])
    return Move("locate", update, received, f"{len(reading.overlaps)} table(s): {sizes}", "a grid of cells was found")
