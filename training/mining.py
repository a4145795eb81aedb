"""Runs the adapters trained so far over examples, so that later ones learn from their real output and mistakes."""

import pickle
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from cellsight.models.backend import Backend
from cellsight.models.storage import replacing
from cellsight.nodes import crop_verify, locate, reason
from cellsight.nodes.shortlist import Shortlist
from cellsight.nodes.state import Attempt, Focus
from cellsight.training.corpus import Pools
from cellsight.training.evaluation.matching import is_correct
from cellsight.training.example import Example
from cellsight.training.lessons import overlap_of
from cellsight.training.spreading import spread

_SAVES = 4  # in the course of a run, so that a kill loses little


class Case(NamedTuple):
    """An example, where the models looked, and what `reason` wrote, the likeliest first."""

    example: Example
    focus: Focus | None = None
    attempts: Sequence[Attempt] = ()


Findings = tuple[Focus, Sequence[Attempt]]


def is_right(attempt: Attempt, example: Example) -> bool:
    kind = "div" if example.source == "hitab" else ""  # HiTab gives shares as ratios, however they are asked for
    return not attempt.error and is_correct(attempt.answer, example.answer, example.question, kind)


def plain_cases(pools: Pools) -> dict[str, list[Case]]:
    return {name: [Case(example) for example in pool] for name, pool in pools.items()}


def located(backend: Backend, case: Case) -> Findings:
    overlap = overlap_of(case.example)
    return crop_verify.judge(backend, overlap, locate.focus_on(backend, overlap)), ()


def attempted(backend: Backend, case: Case) -> Findings:
    assert case.focus
    shortlist = Shortlist(overlap_of(case.example), case.focus.log_odds)
    (replies,) = backend.write("reason", [shortlist.prompt()], reason.BEAMS)
    return case.focus, reason.run_replies(shortlist, case.focus, replies)


def _key(case: Case) -> tuple[str, str, str]:
    return case.example.table_id, case.example.source, case.example.question


def mine(work: Callable[[Backend, Case], Findings], bundle: Path, cases: Sequence[Case], store: Path) -> list[Case]:
    """Carries on from what `store` already holds."""
    known: dict[tuple[str, str, str], Findings] = pickle.loads(store.read_bytes()) if store.exists() else {}
    missing = sorted((case for case in cases if _key(case) not in known), key=_key)
    for done, (case, found) in enumerate(zip(missing, spread(work, bundle, missing, store.stem), strict=True), 1):
        known[_key(case)] = found
        if (len(missing) - done) % (len(missing) // _SAVES + 1) == 0:
            with replacing(store) as draft:
                draft.write_bytes(pickle.dumps(known))
    return [Case(case.example, *known[_key(case)]) for case in cases]
