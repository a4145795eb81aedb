"""The scores as titled tables of text, for the terminal and the report alike."""

from typing import Any

from cellsight.training.evaluation.scores import HIT

_GROUPS = {
    "by_kind": "Kind",
    "by_verdict": "Verdict",
    "by_predicted_boxes": "Predicted boxes",
    "by_true_boxes": "True boxes",
    "by_location": f"True box (IoU {HIT})",
}


def _share(percent: float | None) -> str:
    return "-" if percent is None else f"{percent:.1f}%"


def summarise(scores: dict[str, Any]) -> list[list[list[str]]]:
    """Tables whose first row is the header."""
    overall = [
        ["Overall", ""],
        ["questions", str(scores["questions"])],
        ["accuracy", _share(scores["accuracy"])],
        ["verified or corrected", _share(scores["trusted_share"])],
        ["accuracy of those", _share(scores["trusted_accuracy"])],
        ["wrongly refused", _share(scores["wrongly_refused"])],
    ]
    overall += [[f"seconds, {name}", f"{value:.2f}"] for name, value in (scores["seconds"] or {}).items()]
    tables = [overall]
    for key, title in _GROUPS.items():
        if rows := [[name, _share(accuracy), str(count)] for name, (accuracy, count) in scores[key].items()]:
            tables.append([[title, "accuracy", "questions"], *rows])
    if scores["median_iou"] is not None:
        rows = [[f"at least {least}", _share(share)] for least, share in scores["iou_at_least"].items()]
        tables.append([["IoU", ""], ["median", f"{scores['median_iou']:.3f}"], *rows])
    if located := scores["located_iou"]:
        rows = [[name, f"{iou['mean']:.3f}", f"{iou['median']:.3f}"] for name, iou in located.items()]
        tables.append([["Located IoU", "mean", "median"], *rows])
    return tables + _reflection(scores["reflection"])


def _reflection(found: dict[str, Any]) -> list[list[list[str]]]:
    low, high = found["gain_interval"]
    matrix = [
        [first, *(str(found[f"{first}_to_{last}"]) for last in ("right", "wrong"))] for first in ("right", "wrong")
    ]
    effect = [
        ["first answer's accuracy", _share(found["first_accuracy"])],
        ["gain in points", f"{found['gain']:+.2f}"],
        ["95% bootstrap interval", f"{low:+.2f} to {high:+.2f}"],
        ["McNemar's exact p", f"{found['mcnemar_p']:.3g}"],
    ]
    return [[["First answer", "ends right", "ends wrong"], *matrix], [["Reflection", ""], *effect]]
