"""Fits the bundle's confidence on held-out examples, which no adapter was trained on."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, get_args

import torch
from tqdm import tqdm

from cellsight.models.backend import Backend
from cellsight.models.calibration import Calibration, Signal
from cellsight.nodes import correct, reflect
from cellsight.nodes.confidence import confidence
from cellsight.nodes.shortlist import Shortlist
from cellsight.training.lessons import overlap_of
from cellsight.training.mining import Case, is_right

_RIDGE = 3.0
_THRESHOLD = 0.88  # an answer is trusted from this chance up, so that trusted answers average well above it


class Candidate(NamedTuple):
    signals: dict[str, float]
    right: bool


def candidates(backend: Backend, case: Case) -> list[Candidate]:
    """The first attempt, and those that `correct` would bring in if it were rejected."""
    overlap, (first, *spares) = overlap_of(case.example), case.attempts
    if first.error:
        return []
    first = first.model_copy(update={"first": True})
    ((found, fault),) = reflect.weigh(backend, overlap, [first])
    first = first.model_copy(update={"fault": fault})
    shortlist = Shortlist(overlap, first.focus.log_odds)
    replies = backend.write("correct", [correct.prompt(shortlist, first)], correct.BEAMS)[0]
    others = correct.new_attempts(shortlist, [first], spares, replies)
    weighed = [found, *(signals for signals, _ in reflect.weigh(backend, overlap, others))]
    return [Candidate(s, is_right(a, case.example)) for s, a in zip(weighed, [first, *others], strict=True)]


def fit(questions: Sequence[Sequence[Candidate]]) -> Calibration:
    """Logistic regression with a ridge, by Newton's method."""
    rows = [candidate for question in questions for candidate in question]
    names = [name for name in get_args(Signal) if name in rows[0].signals]
    x = torch.tensor([[1.0, *(row.signals[name] for name in names)] for row in rows], dtype=torch.float64)
    y = torch.tensor([row.right for row in rows], dtype=torch.float64)
    weights = torch.zeros(len(names) + 1, dtype=torch.float64)
    for _ in range(25):
        p = torch.sigmoid(x @ weights)
        curvature = x.T @ (x * (p * (1 - p))[:, None]) + _RIDGE * torch.eye(len(weights))
        weights -= torch.linalg.solve(curvature, x.T @ (p - y) + _RIDGE * weights)
    bias, *slopes = (round(weight, 4) for weight in weights.tolist())
    return Calibration(weights=dict(zip(names, slopes, strict=True)), bias=bias, threshold=_THRESHOLD)


def summarise(calibration: Calibration, questions: Sequence[Sequence[Candidate]]) -> dict[str, float]:
    """Accuracy before and after one round of reflection, and how many answers are trusted and how rightly."""
    first, final, trusted = [], [], []
    for question in filter(None, questions):
        chances = [confidence(calibration, candidate.signals) for candidate in question]
        chosen = 0 if chances[0] >= calibration.threshold else chances.index(max(chances))
        first.append(question[0].right)
        final.append(question[chosen].right)
        trusted += [question[chosen].right] * (chances[chosen] >= calibration.threshold)
    shares = {
        "first_pass": sum(first) / len(questions),
        "accuracy": sum(final) / len(questions),
        "trusted_share": len(trusted) / len(questions),
        "trusted_accuracy": sum(trusted) / max(len(trusted), 1),
    }
    return {name: round(share, 3) for name, share in shares.items()}


def calibrate(backend: Backend, cases: Mapping[str, Sequence[Case]]) -> Calibration:
    pools = {
        name: [candidates(backend, case) for case in tqdm(pool, name, mininterval=2)] for name, pool in cases.items()
    }
    calibration = fit([question for pool in pools.values() for question in pool])
    calibration.scores = {
        f"{name}/{measure}": share
        for name, pool in pools.items()
        for measure, share in summarise(calibration, pool).items()
    }
    return calibration
