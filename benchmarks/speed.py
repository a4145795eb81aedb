"""Times questions through Python, the command line and HTTP, on a seeded sample of a list's files.

    python benchmarks/speed.py LIST... [--files 30]

Run it on an idle machine. Times are the median and the 95th percentile, in seconds.
"""

import argparse
import json
import random
import resource
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

import numpy as np
from serving import ask, running_service

from cellsight import Agent
from cellsight.training.questions import Question, read_questions

WARM_UP = read_questions(Path(__file__).parents[1] / "examples" / "questions.jsonl")
COLD_RUNS = 3


def timed(calls: Iterable[Callable[[], object]]) -> list[float]:
    seconds = []
    for call in calls:
        started = time.perf_counter()
        call()
        seconds.append(time.perf_counter() - started)
    return np.percentile(seconds, [50, 95]).round(2).tolist()


def command(*arguments: object) -> Callable[[], object]:
    return partial(
        subprocess.run, [sys.executable, "-m", "cellsight", *map(str, arguments)], capture_output=True, check=True
    )


def cold(rows: list[Question]) -> dict[str, object]:
    asks = (
        command("ask", row.file, row.question, *(("--page", row.page) if row.page else ())) for row in rows[:COLD_RUNS]
    )
    return {"cold ask": timed(asks), "peak GB": round(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1e6, 2)}


def in_python(rows: list[Question]) -> dict[str, object]:
    agent = Agent()
    for row in WARM_UP:
        agent.invoke(row.file, row.question + " Or is it not?")  # a doubtful question loads `correct` too
    first = timed(partial(agent.invoke, row.file, row.question, row.page) for row in rows)
    again = timed(partial(agent.invoke, row.file, row.question, row.page) for row in rows)
    return {"first question": first, "file already read": again}


def over_http(rows: list[Question]) -> dict[str, object]:
    with running_service() as (client, _):
        for row in WARM_UP:
            ask(client, row)
        return {"first question over HTTP": timed(partial(ask, client, row) for row in rows)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("lists", nargs="+", type=Path)
    parser.add_argument("--files", type=int, default=30)
    arguments = parser.parse_args()
    samples = {}
    for path in arguments.lists:
        rows = list({row.file: row for row in read_questions(path)}.values())
        samples[path.name] = random.Random(0).sample(rows, min(len(rows), arguments.files))
    print(json.dumps({"--help": timed([command("--help")] * COLD_RUNS)}))
    # Child processes go first: on Linux their peak memory starts from their parent's.
    for measure in (cold, over_http, in_python):
        for name, sample in samples.items():
            print(json.dumps({"list": name} | measure(sample)), flush=True)


if __name__ == "__main__":
    main()
