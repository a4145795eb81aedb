"""The public data sets of human questions, from one folder that holds a subfolder for each."""

from collections.abc import Callable, Iterator
from pathlib import Path

from cellsight.tables.table import Table
from cellsight.training.data import hitab, tabfact, tatqa, wtq
from cellsight.training.example import Example

_SOURCES: dict[str, tuple[str, Callable[[Path], Iterator[Example]]]] = {
    "hitab": ("train_samples.jsonl", hitab.load),
    "tatqa": ("tatqa_dataset_*.json", tatqa.load),
    "wtq": ("*train.tsv", wtq.load),
    "tabfact": ("*_examples*.json", tabfact.load),
}


def _load(root: Path, source: str) -> Iterator[Example]:
    pattern, load = _SOURCES[source]
    for path in sorted((root / source).glob(pattern)):
        yield from load(path)


def tables(root: Path) -> dict[str, list[tuple[str, Table]]]:
    """Each source's tables, with their ids."""
    return {source: list({e.table_id: e.table for e in _load(root, source)}.items()) for source in _SOURCES}


def examples(root: Path) -> Iterator[Example]:
    for source in _SOURCES:
        yield from _load(root, source)
