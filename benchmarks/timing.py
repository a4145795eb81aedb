"""Clocks for the benchmarks."""

import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from cellsight import Agent
from cellsight.training.questions import read_questions

WARM_UP = read_questions(Path(__file__).parents[1] / "examples" / "questions.jsonl")


def timed(calls: Iterable[Callable[[], Any]]) -> tuple[list[float], list[Any]]:
    """The seconds that each call takes, and what it returns."""
    seconds, returned = [], []
    for call in calls:
        started = time.perf_counter()
        returned.append(call())
        seconds.append(time.perf_counter() - started)
    return seconds, returned


def spread(seconds: list[float]) -> list[float]:
    """The median and the 95th percentile."""
    return np.percentile(seconds, [50, 95]).round(3).tolist()


def ratio(slower: list[float], faster: list[float]) -> float:
    """Of the medians, over the files that both were timed on."""
    return round(float(np.median(slower) / np.median(faster[: len(slower)])), 1)


def command(*arguments: object) -> Callable[[], object]:
    words = [sys.executable, "-m", "cellsight", *map(str, arguments)]
    return partial(subprocess.run, words, capture_output=True, check=True)


def warm_agent() -> Agent:
    """One with every model loaded, that has read no file of the benchmark."""
    agent = Agent()
    for row in WARM_UP:
        agent.invoke(row.file, f"{row.question} Or is it not?")  # a doubtful question loads `correct` too
    return agent
