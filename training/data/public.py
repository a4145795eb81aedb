"""The public data sets of human questions, from one folder that holds a subfolder for each."""

import random
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from cellsight.tables.table import Table
from cellsight.training.data import hitab, tabfact, tatqa, wtq
from cellsight.training.data.derivations import from_derivation
from cellsight.training.data.figures import from_headers
from cellsight.training.data.linked import from_links
from cellsight.training.data.search import find_program, pose
from cellsight.training.example import Example

Reader = Callable[[Path], Iterable[Example]]


def _solve_hitab(path: Path) -> Iterator[Example]:
    for example, links in hitab.load_linked(path):
        yield from_links(pose(example), links) or example


def _solve_tatqa(path: Path) -> Iterator[Example]:
    for example, derivation in tatqa.load_derived(path):
        problem = pose(example)
        yield (from_derivation(problem, derivation) if derivation else from_headers(problem)) or example


def _solve_wtq(path: Path) -> Iterator[Example]:
    # The file is shuffled, and a table's layout is worked out once for each run of its questions.
    return map(find_program, sorted(wtq.load(path), key=lambda example: example.table_id))


def _solve_tabfact(path: Path) -> Iterator[Example]:
    """Keeps as many programs for false statements as for true ones."""
    solved = [find_program(example) for example in tabfact.load(path)]
    fewer, more = sorted(
        (
            [at for at, example in enumerate(solved) if example.program and example.answer == label]
            for label in ("yes", "no")
        ),
        key=len,
    )
    surplus = set(random.Random(0).sample(more, len(more) - len(fewer)))
    return (replace(example, program="") if at in surplus else example for at, example in enumerate(solved))


class _Source(NamedTuple):
    files: str
    load: Reader
    solve: Reader


SOURCES = {
    "hitab": _Source("train_samples.jsonl", hitab.load, _solve_hitab),
    "tatqa": _Source("tatqa_dataset_*.json", tatqa.load, _solve_tatqa),
    "wtq": _Source("*train.tsv", wtq.load, _solve_wtq),
    "tabfact": _Source("*_examples*.json", tabfact.load, _solve_tabfact),
}


def _read(root: Path, name: str, reader: Reader) -> Iterator[Example]:
    for path in sorted((root / name).glob(SOURCES[name].files)):
        yield from reader(path)


def tables(root: Path) -> dict[str, list[tuple[str, Table]]]:
    """Each source's tables, with their ids."""
    return {
        name: list({example.table_id: example.table for example in _read(root, name, source.load)}.items())
        for name, source in SOURCES.items()
    }


def examples(root: Path, sources: Iterable[str] = SOURCES) -> Iterator[Example]:
    """Every example, with its program where the search finds one."""
    for name in sources:
        yield from _read(root, name, SOURCES[name].solve)
