"""Runs a bundle over many items, with a process for each core. Its calls are too small to keep a GPU busy."""

import multiprocessing
import os
import signal
import threading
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


_workers_backend = cache(_backend)


def _leave_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os._exit(1)


def settle_worker(threads: int) -> None:
    """Keeps a new process to its share of the cores, and to its parent's life."""
    os.environ["OMP_NUM_THREADS"] = str(threads)  # torch and onnxruntime load later, and read it then
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_leave_with_parent, daemon=True).start()


def _in_worker[Item, Found](work: Callable[[Backend, Item], Found], bundle: Path, item: Item) -> Found:
    return work(_workers_backend(bundle), item)


def spread[Item, Found](
    work: Callable[[Backend, Item], Found], bundle: Path, items: Sequence[Item], title: str
) -> Iterator[Found]:
    progress = partial(tqdm, desc=title, total=len(items), mininterval=2, disable=not items)
    if (workers := min(cores(), _MOST_WORKERS, len(items) // _ITEMS_PER_WORKER)) < 2:
        yield from progress(map(partial(work, _backend(bundle)), items))
        return
    with ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), settle_worker, (1,)) as pool:
        yield from progress(pool.map(partial(_in_worker, work, bundle), items, chunksize=_CHUNK))
