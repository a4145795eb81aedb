"""Marks each question against its result."""

import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import shapely

from cellsight.tables.box import Box
from cellsight.tables.errors import InputError
from cellsight.training.evaluation.matching import is_correct
from cellsight.training.evaluation.records import Record
from cellsight.training.questions import Question

SEED = 0
_SPARE_CELLS = 2  # boxing more cells than this beyond the true ones is no evidence


@dataclass(frozen=True, slots=True)
class Marked:
    question: Question
    record: Record  # empty where there is no result
    right: bool
    first_right: bool  # before reflection
    verdict: str  # or "error", or "missing"
    cell_count: int
    ious: tuple[float, ...]  # for each true box, with the cell that fits it best
    located: dict[str, float]  # the IoU of a vision model's first boxes with the true ones, "written" and "snapped"
    seconds: float | None


def sample(questions: Sequence[Question], count: int) -> list[Question]:
    """A seeded sample in the list's order. A larger sample holds every smaller one."""
    places = list(range(len(questions)))
    random.Random(SEED).shuffle(places)
    return [questions[place] for place in sorted(places[:count])]


def mark(questions: Iterable[Question], records: Iterable[Record]) -> list[Marked]:
    by_id = {record["id"]: record for record in records}
    marks = []
    for question in questions:
        try:
            marks.append(_mark(question, by_id.get(question.id, {})))
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(f"the result of {question.id!r} is damaged: {error!r}") from error
    return marks


def _located(anchors: list[Record], truth: Sequence[Box]) -> dict[str, float]:
    """Compares areas, since one box of a column stands for many of cells."""
    true = shapely.union_all([shapely.box(*box) for box in truth])
    ious = {}
    for name, field in (("written", "written"), ("snapped", "box")) if true.area else ():
        found = shapely.union_all([shapely.box(*anchor[field]) for anchor in anchors])
        ious[name] = found.intersection(true).area / found.union(true).area
    return ious


def _mark(question: Question, record: Record) -> Marked:
    def is_right(field: str) -> bool:
        answered = field in record and not record.get("error")
        return answered and is_correct(record[field], question.answer, question.question, question.kind)

    cells = [Box(*item["box"]) for item in record.get("evidence", []) if item["label"] == "cell"]
    counted = cells if len(cells) <= len(question.answer_boxes) + _SPARE_CELLS else []
    return Marked(
        question=question,
        record=record,
        right=is_right("answer"),
        first_right=is_right("first_answer" if "first_answer" in record else "answer"),
        verdict=str(record.get("verdict") or ("error" if record.get("error") else "missing")),
        cell_count=len(cells),
        ious=tuple(max(map(box.iou, counted), default=0.0) for box in question.answer_boxes),
        located=_located(record.get("anchors", []), question.answer_boxes),
        seconds=sum(step["seconds"] for step in record["trace"]) if record.get("trace") else None,
    )
