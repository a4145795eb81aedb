"""The figures of an evaluation. Shares are percentages, and a group is `[accuracy, count]`."""

import statistics
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from cellsight.training.evaluation.marking import Marked
from cellsight.training.evaluation.significance import bootstrap_interval, mcnemar

TRUSTED = ("verified", "corrected")
IOU_THRESHOLDS = (0.3, 0.5, 0.7, 0.9)
HIT = 0.5  # the IoU from which a predicted box counts as the true one
_BOX_COUNTS = {0: "0", 1: "1", 2: "2", 5: "3-5", 10: "6-10"}  # by the most that each holds


def score(marks: Sequence[Marked]) -> dict[str, Any]:
    trusted = [mark for mark in marks if mark.verdict in TRUSTED]
    answerable = [mark for mark in marks if mark.question.answer is not None]
    boxed = [mark for mark in marks if mark.ious]
    ious = [iou for mark in boxed for iou in mark.ious]
    return {
        "questions": len(marks),
        "accuracy": _percent(mark.right for mark in marks),
        "trusted_share": _percent(mark.verdict in TRUSTED for mark in marks),
        "trusted_accuracy": _percent(mark.right for mark in trusted),
        "wrongly_refused": _percent(mark.verdict == "unanswerable" for mark in answerable),
        "median_iou": round(statistics.median(ious), 3) if ious else None,
        "by_kind": _groups(sorted(marks, key=lambda mark: mark.question.kind), lambda mark: mark.question.kind),
        "by_verdict": _groups(sorted(marks, key=lambda mark: mark.verdict), lambda mark: mark.verdict),
        "by_predicted_boxes": _groups(
            sorted(marks, key=lambda mark: mark.cell_count), lambda mark: _box_count(mark.cell_count)
        ),
        "by_true_boxes": _groups(
            sorted(boxed, key=lambda mark: len(mark.ious)), lambda mark: _box_count(len(mark.ious))
        ),
        "by_location": _groups(sorted(boxed, key=_location), _location),
        "iou_at_least": {str(least): _percent(iou >= least for iou in ious) for least in IOU_THRESHOLDS if ious},
        "located_iou": _located(marks),
        "reflection": _reflection(marks),
        "seconds": _seconds([mark.seconds for mark in marks if mark.seconds is not None]),
    }


def _percent(flags: Iterable[bool]) -> float | None:
    listed = list(flags)
    return round(100 * (sum(listed) / len(listed)), 1) if listed else None


def _groups(marks: Iterable[Marked], name_of: Callable[[Marked], str]) -> dict[str, list[Any]]:
    groups = defaultdict(list)
    for mark in marks:
        groups[name_of(mark)].append(mark.right)
    return {name: [_percent(flags), len(flags)] for name, flags in groups.items()}


def _box_count(count: int) -> str:
    return next((name for most, name in _BOX_COUNTS.items() if count <= most), f"over {max(_BOX_COUNTS)}")


def _location(mark: Marked) -> str:
    return "hit" if min(mark.ious) >= HIT else "missed"


def _located(marks: Sequence[Marked]) -> dict[str, dict[str, float]]:
    """Empty unless a vision model located something. A question on which it boxed nothing scores 0."""
    boxed = [mark for mark in marks if mark.located]
    if not any(mark.record.get("anchors") for mark in boxed):
        return {}
    ious = {name: [mark.located[name] for mark in boxed] for name in boxed[0].located}
    return {
        name: {"mean": round(statistics.fmean(found), 3), "median": round(statistics.median(found), 3)}
        for name, found in ious.items()
    }


def _reflection(marks: Sequence[Marked]) -> dict[str, Any]:
    changes = [mark.right - mark.first_right for mark in marks]
    fixed, broken = changes.count(1), changes.count(-1)
    return {
        "first_accuracy": _percent(mark.first_right for mark in marks),
        "right_to_right": sum(mark.first_right and mark.right for mark in marks),
        "right_to_wrong": broken,
        "wrong_to_right": fixed,
        "wrong_to_wrong": sum(not (mark.first_right or mark.right) for mark in marks),
        "gain": round(100 * statistics.fmean(changes), 2),
        "gain_interval": [round(100 * end, 2) for end in bootstrap_interval(changes)],
        "mcnemar_p": mcnemar(fixed, broken),
    }


def _seconds(times: list[float]) -> dict[str, float] | None:
    if not times:
        return None
    return {"median": round(statistics.median(times), 3), "p95": round(float(np.percentile(times, 95)), 3)}
