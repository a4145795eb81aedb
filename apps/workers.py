"""Runs a batch on local processes, each with its own agent and its share of the cores.

Processes and not threads, which would queue for the interpreter.
"""

import multiprocessing
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool

import psutil

from cellsight.agent import Agent
from cellsight.apps.batch import Runner, answer_file, in_turn
from cellsight.tables.errors import CellsightError
from cellsight.tables.sessions import cores
from cellsight.training.evaluation.records import Record
from cellsight.training.questions import Question
from cellsight.training.spreading import settle_worker

_MOST_WORKERS = 4
_BYTES_PER_WORKER = 2_000_000_000
_FILES_PER_WORKER = 10  # fewer do not repay a worker's start

_agent: Agent


def _workers_for(files: int) -> int:
    room = psutil.virtual_memory().available // _BYTES_PER_WORKER
    return max(min(cores(), _MOST_WORKERS, room, files // _FILES_PER_WORKER), 1)


def _start(make_agent: Callable[[], Agent], threads: int) -> None:
    global _agent
    settle_worker(threads)
    _agent = make_agent()


def _answer(questions: list[Question]) -> list[Record]:
    return list(answer_file(_agent, questions))


def _on_processes(make_agent: Callable[[], Agent], workers: int, files: list[list[Question]]) -> Iterator[Record]:
    share = max(cores() // workers, 1)
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _start, (make_agent, share))
    try:
        for records in pool.map(_answer, files):
            yield from records
    except BrokenProcessPool as error:
        raise CellsightError("a worker died; run the command again to resume, with fewer --workers") from error
    finally:
        pool.shutdown(cancel_futures=True)


def on_this_machine(agent: Agent, make_agent: Callable[[], Agent], workers: int | None) -> Runner:
    """With no number of `workers`, as many as the cores, memory and files are good for. A lone one is `agent`."""

    def run(files: list[list[Question]]) -> Iterator[Record]:
        if (count := min(workers or _workers_for(len(files)), len(files))) > 1:
            return _on_processes(make_agent, count, files)
        return in_turn(agent, files)

    return run
