"""Gathers the examples of a run from every source."""

import pickle
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from tqdm import tqdm

from cellsight.models.starting import collector_paused
from cellsight.models.storage import replacing
from cellsight.tables.errors import InputError
from cellsight.training.corpus import Corpus
from cellsight.training.data import public
from cellsight.training.duplicates import without_duplicates
from cellsight.training.example import Example
from cellsight.training.generation.generate import generate
from cellsight.training.lessons import teachable
from cellsight.training.missing import with_a_line_missing
from cellsight.training.own import own_examples
from cellsight.training.written import sheets

_GENERATED = 60_000
_REHEARSED = 4_000  # generated examples mixed into a fine-tuning run, so that it forgets less


def _examples(data: Path | None, questions: Path | None, exclude: Sequence[Path]) -> list[Example]:
    examples = list(own_examples(questions)) if questions else []
    if questions and not any(example.program for example in examples):
        raise InputError(f"no program was found for any question of {questions}, so there is nothing to learn")
    tables = [table for source in public.tables(data).values() for table in source] if data else []
    if data and not tables:
        raise InputError(f"{data} holds none of the public data sets: {', '.join(public.SOURCES)}")
    examples += tqdm(public.examples(data), "finding programs", mininterval=1) if data else []
    examples += tqdm(sheets.examples(), "checking written questions", mininterval=1)
    examples += list(with_a_line_missing(e for e in examples if e.source != "own"))
    count = _REHEARSED if questions else _GENERATED
    examples += tqdm(generate(count, seed=1, real_tables=tables), "generating", count, mininterval=1)
    return [
        example if not example.program or teachable(example) else replace(example, program="")
        for example in without_duplicates(examples, exclude)
    ]


@collector_paused()
def load_corpus(work: Path, data: Path | None, questions: Path | None, exclude: Sequence[Path]) -> Corpus:
    store = work / "examples.pickle"
    if not store.exists():
        content = pickle.dumps(_examples(data, questions, exclude))
        with replacing(store) as draft:
            draft.write_bytes(content)
    return Corpus.of(pickle.loads(store.read_bytes()))
