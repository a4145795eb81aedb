"""Fits the bundle's confidence on held-out examples, which no adapter was trained on."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, get_args

import numpy as np

from cellsight.models.backend import Backend
from cellsight.models.calibration import Calibration, Contest, Signal, Weighing
from cellsight.nodes import correct, reflect
from cellsight.nodes.confidence import chances
from cellsight.nodes.shortlist import Shortlist
from cellsight.training.lessons import overlap_of
from cellsight.training.mining import Case, is_right

_RIDGE = 3.0
_THRESHOLD = 0.88  # an answer is trusted from this chance up, so that trusted answers average well above it
_UNCONTESTED = 0.96


class Candidate(NamedTuple):
    signals: dict[str, float]
    right: bool


def candidates(backend: Backend, case: Case) -> list[Candidate]:
    """The first attempt, and those that `correct` would bring in if it were rejected."""
    overlap, (first, *spares) = overlap_of(case.example), case.attempts
    if first.error:
        return []
    first = first.model_copy(update={"first": True})
    ((_, fault),) = reflect.weigh(backend, overlap, [first])
    first = first.model_copy(update={"fault": fault})
    shortlist = Shortlist(overlap, first.focus.log_odds)
    replies = backend.write("correct", [correct.prompt(shortlist, first)], correct.BEAMS)[0]
    attempts = [first, *correct.new_attempts(shortlist, [first], spares, replies)]
    weighed = reflect.weigh(backend, overlap, attempts)
    return [Candidate(found, is_right(a, case.example)) for (found, _), a in zip(weighed, attempts, strict=True)]


def fit(contests: Sequence[Sequence[Candidate]], names: Sequence[Signal]) -> Weighing:
    """The weights under which `chances` fits best, with a ridge, by Newton's method."""
    x = np.array([[1.0, *(rival.signals[name] for name in names)] for rivals in contests for rival in rivals])
    y = np.array([rival.right / (sum(r.right for r in rivals) or 1) for rivals in contests for rival in rivals])
    starts = np.cumsum([0, *map(len, contests[:-1])])
    weights = np.zeros(len(names) + 1)
    for _ in range(25):
        p = np.concatenate([chances(merits.tolist()) for merits in np.split(x @ weights, starts[1:])])
        means = np.add.reduceat(x * p[:, None], starts)
        curvature = x.T @ (x * p[:, None]) - means.T @ means + _RIDGE * np.eye(len(weights))
        weights -= np.linalg.solve(curvature, x.T @ (p - y) + _RIDGE * weights)
    bias, *slopes = weights.round(4).tolist()
    return Weighing(weights=dict(zip(names, slopes, strict=True)), bias=bias)


def summarise(calibration: Calibration, questions: Sequence[Sequence[Candidate]]) -> dict[str, float]:
    """Accuracy before and after one round of reflection, and how many answers are trusted and how rightly."""
    contest = calibration.contest
    assert contest
    first, final, trusted = [], [], []
    for question in filter(None, questions):
        odds = chances([calibration.log_odds(question[0].signals)])
        if odds[0] < contest.skipped_from:
            odds = chances([contest.log_odds(candidate.signals) for candidate in question])
        chosen = question[odds.index(max(odds))]
        first.append(question[0].right)
        final.append(chosen.right)
        trusted += [chosen.right] * (max(odds) >= calibration.threshold)
    shares = {
        "first_pass": sum(first) / len(questions),
        "accuracy": sum(final) / len(questions),
        "trusted_share": len(trusted) / len(questions),
        "trusted_accuracy": sum(trusted) / max(len(trusted), 1),
    }
    return {name: round(share, 3) for name, share in shares.items()}


def calibrate(pools: Mapping[str, Sequence[Sequence[Candidate]]]) -> Calibration:
    questions, names = [question for pool in pools.values() for question in pool if question], get_args(Signal)
    alone = fit([question[:1] for question in questions], names)
    contest = Contest(**fit(questions, names).model_dump(), skipped_from=_UNCONTESTED)
    calibration = Calibration(**alone.model_dump(), threshold=_THRESHOLD, contest=contest)
    calibration.scores = {
        f"{name}/{measure}": share
        for name, pool in pools.items()
        for measure, share in summarise(calibration, pool).items()
    }
    return calibration
