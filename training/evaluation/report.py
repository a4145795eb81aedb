"""A web page of the scores, and of each miss with its evidence drawn."""

from collections.abc import Sequence
from typing import Any

from PIL import Image, ImageDraw

from cellsight.nodes.state import Evidence
from cellsight.pages import data_uri, render
from cellsight.result import draw_evidence
from cellsight.tables.reading.reader import Reader
from cellsight.training.evaluation.marking import Marked
from cellsight.training.evaluation.summary import summarise

_PICTURE_SIDE = 1100
_TRUE_COLOUR = (22, 163, 74)


def report(title: str, scores: dict[str, Any], marks: Sequence[Marked]) -> str:
    reader, misses = Reader(), []
    for miss in (found for found in marks if not found.right):
        try:
            misses.append((miss, data_uri(_draw(reader, miss), _PICTURE_SIDE), ""))
        except ValueError as error:  # a file that is gone, or evidence in another form
            misses.append((miss, "", str(error)))
    return render("report.html", title=title, tables=summarise(scores), misses=misses)


def _draw(reader: Reader, miss: Marked) -> Image.Image:
    asked_page = miss.question.page
    page = miss.record.get("page") or asked_page or 1
    # Another tool's results may give only a label and a box.
    evidence = (Evidence.model_validate({"page": page, "text": ""} | item) for item in miss.record.get("evidence", []))
    shown = reader.open(miss.question.file).render(page)
    picture = draw_evidence(shown, [item for item in evidence if item.page == page])
    for box in miss.question.answer_boxes if asked_page in (None, page) else ():
        ImageDraw.Draw(picture).rectangle(box.to_pixels(picture.size), None, _TRUE_COLOUR, 2 + max(picture.size) // 500)
    return picture
