"""Runs a bundle over many items, with a process for each core. Its calls are too small to keep a GPU busy."""

import multiprocessing
import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from pathlib import Path

from tqdm import tqdm

from cellsight.models.backend import Backend
from cellsight.models.bundle import read_manifest
from cellsight.models.compact import CompactBackend
from cellsight.tables.sessions import cores

_MOST_WORKERS = 16
_ITEMS_PER_WORKER = 150  # fewer do not repay a worker's start
_CHUNK = 25


def _backend(bundle: Path) -> Backend:
    return CompactBackend(bundle, read_manifest(bundle, needed=()))


@cache
def _workers_backend(bundle: Path) -> Backend:
    os.environ["OMP_NUM_THREADS"] = "1"
    return _backend(bundle)


def _in_worker[Item, Found](work: Callable[[Backend, Item], Found], bundle: Path, item: Item) -> Found:
    return work(_workers_backend(bundle), item)


def spread[Item, Found](
    work: Callable[[Backend, Item], Found], bundle: Path, items: Sequence[Item], title: str
) -> Iterator[Found]:
    progress = partial(tqdm, desc=title, total=len(items), mininterval=2, disable=not items)
    if (workers := min(cores(), _MOST_WORKERS, len(items) // _ITEMS_PER_WORKER)) < 2:
        yield from progress(map(partial(work, _backend(bundle)), items))
        return
    with ProcessPoolExecutor(workers, multiprocessing.get_context("spawn")) as pool:
        yield from progress(pool.map(partial(_in_worker, work, bundle), items, chunksize=_CHUNK))
