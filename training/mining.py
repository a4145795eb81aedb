"""Runs the adapters trained so far over examples, so that later ones learn from their real output and mistakes."""

import pickle
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from tqdm import tqdm

from cellsight.models.backend import Backend
from cellsight.models.storage import replacing
from cellsight.nodes import crop_verify, locate, reason
from cellsight.nodes.overlap import Overlap
from cellsight.nodes.shortlist import Shortlist
from cellsight.nodes.state import Attempt, Focus
from cellsight.training.corpus import Pools
from cellsight.training.evaluation.matching import is_correct
from cellsight.training.example import Example
from cellsight.training.lessons import overlap_of

_BATCH = 8
_SAVE_EVERY = 400


class Case(NamedTuple):
    """An example, where the models looked, and what `reason` wrote, the likeliest first."""

    example: Example
    focus: Focus | None = None
    attempts: Sequence[Attempt] = ()


def is_right(attempt: Attempt, example: Example) -> bool:
    kind = "div" if example.source == "hitab" else ""  # HiTab gives shares as ratios, however they are asked for
    return not attempt.error and is_correct(attempt.answer, example.answer, example.question, kind)


def plain_cases(pools: Pools) -> dict[str, list[Case]]:
    return {name: [Case(example) for example in pool] for name, pool in pools.items()}


def _focus(backend: Backend, overlap: Overlap) -> Focus:
    return crop_verify.judge(backend, overlap, locate.focus_on(backend, overlap))


def locate_all(backend: Backend, examples: Sequence[Example]) -> list[Case]:
    return [Case(example, _focus(backend, overlap_of(example))) for example in examples]


def attempt_all(backend: Backend, examples: Sequence[Example]) -> list[Case]:
    overlaps = [overlap_of(example) for example in examples]
    foci = [_focus(backend, overlap) for overlap in overlaps]
    shortlists = [Shortlist(overlap, focus.log_odds) for overlap, focus in zip(overlaps, foci, strict=True)]
    replies = backend.write("reason", [shortlist.prompt() for shortlist in shortlists], reason.BEAMS)
    return [
        Case(example, focus, reason.run_replies(shortlist, focus, written))
        for example, focus, shortlist, written in zip(examples, foci, shortlists, replies, strict=True)
    ]


def mine(run: Callable[[Sequence[Example]], list[Case]], examples: Sequence[Example], store: Path) -> list[Case]:
    """Carries on from what `store` already holds."""
    known: dict[tuple[str, str], Case] = pickle.loads(store.read_bytes()) if store.exists() else {}
    missing = [example for example in examples if (example.table_id, example.question) not in known]
    missing.sort(key=lambda example: len(example.question))
    for start in tqdm(range(0, len(missing), _BATCH), store.stem, unit_scale=_BATCH, mininterval=2):
        cases = run(missing[start : start + _BATCH])
        known |= {(case.example.table_id, case.example.question): case for case in cases}
        if (start + _BATCH) % _SAVE_EVERY == 0 or start + _BATCH >= len(missing):
            with replacing(store) as draft:
                draft.write_bytes(pickle.dumps(known))
    return [known[example.table_id, example.question] for example in examples]
