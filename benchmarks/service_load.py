"""Loads `cellsight serve` on loopback, and reports wrong answers and the server's memory.

    python benchmarks/service_load.py [--clients 16] [--requests 1000]

Each answer under load must equal the one that a lone client got, so this measures isolation and not accuracy.
"""

import argparse
import json
import statistics
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import httpx
import psutil
from serving import ask, running_service
from tqdm import tqdm

from cellsight.training.evaluation.matching import is_correct
from cellsight.training.questions import Question, read_questions

EXAMPLES = Path(__file__).parents[1] / "examples" / "questions.jsonl"
MEMORY_SAMPLES = 10


def measure(
    client: httpx.Client, server: psutil.Process, rows: list[Question], clients: int, count: int
) -> dict[str, Any]:
    alone = {row.id: ask(client, row) for row in rows}
    if errors := [body["error"] for body in alone.values() if "error" in body]:
        raise SystemExit(errors[0])

    def timed(row: Question) -> tuple[bool, bool, float]:
        started = time.perf_counter()
        body = ask(client, row)
        return "error" in body, "error" not in body and body != alone[row.id], time.perf_counter() - started

    outcomes, memory, started = [], [server.memory_info().rss], time.perf_counter()
    with ThreadPoolExecutor(clients) as pool:
        for outcome in tqdm(pool.map(timed, islice(cycle(rows), count)), total=count, disable=None):
            outcomes.append(outcome)
            if len(outcomes) % max(count // MEMORY_SAMPLES, 1) == 0:
                memory.append(server.memory_info().rss)
    failed, differed, seconds = zip(*outcomes, strict=True)
    return {
        "clients": clients,
        "requests": count,
        "questions": len(rows),
        "right_alone": sum(is_correct(alone[row.id]["answer"], row.answer, row.question, row.kind) for row in rows),
        "failed": sum(failed),
        "wrong_under_load": sum(differed),
        "requests_per_second": round(count / (time.perf_counter() - started), 1),
        "median_seconds": round(statistics.median(seconds), 2),
        "server_megabytes": [round(size / 1e6) for size in memory],
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--clients", type=int, default=16)
    parser.add_argument("--requests", type=int, default=1000)
    parser.add_argument("--questions", type=Path, default=EXAMPLES)
    arguments, serve_options = parser.parse_known_args()
    rows = read_questions(arguments.questions)
    with running_service(*serve_options) as (client, server):
        figures = measure(client, server, rows, arguments.clients, arguments.requests)
    print(json.dumps(figures))
    return int(bool(figures["failed"] or figures["wrong_under_load"]))


if __name__ == "__main__":
    sys.exit(main())
