"""Times cellsight through Python, the command line and HTTP, beside its peers, on a seeded sample of each list's files.

    python benchmarks/speed.py LIST... [--files 20] [--peer-files 8] [--batch 200] [--only MEASURE...]

Needs the `dev` extra and an idle machine. A pair of figures is the median and the 95th percentile, in seconds.
"""

import argparse
import json
import os
import random
import resource
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from scaling import growth
from serving import ask, running_service
from timing import WARM_UP, command, ratio, spread, timed, warm_agent

from cellsight import Result
from cellsight.training.evaluation.matching import is_correct
from cellsight.training.questions import Question, read_questions

COLD_RUNS = 3

Samples = dict[str, list[Question]]
Figures = Iterator[dict[str, object]]


def cold(samples: Samples, _: argparse.Namespace) -> Figures:
    yield {"--help": spread(timed([command("--help")] * COLD_RUNS)[0])}
    for name, rows in samples.items():
        asks = (command("ask", row.file, row.question, *(("--page", row.page) if row.page else ())) for row in rows)
        seconds = timed(list(asks)[:COLD_RUNS])[0]
        peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1e6
        yield {"list": name, "cold ask": spread(seconds), "peak GB so far": round(peak, 2)}


def http(samples: Samples, _: argparse.Namespace) -> Figures:
    with running_service() as (client, _process):
        for row in WARM_UP:
            ask(client, row)
        for name, rows in samples.items():
            yield {"list": name, "first over HTTP": spread(timed(partial(ask, client, row) for row in rows)[0])}


def _reflection_share(results: list[Result]) -> float:
    """The time after the first program, as a share of the time up to it."""
    whole = sum(step.seconds for result in results for step in result.trace)
    after = 0.0
    for result in results:
        nodes = [step.node for step in result.trace]
        after += sum(step.seconds for step in result.trace[nodes.index("reflect") : -1]) if "reflect" in nodes else 0
    return round(after / (whole - after), 3)


def _share(flags: list[bool]) -> str:
    return f"{sum(flags)}/{len(flags)}"


def python(samples: Samples, options: argparse.Namespace) -> Figures:
    from peers import Peers, holds_the_answer  # torch, which the child processes must not inherit

    fresh, reader, peers = warm_agent(), warm_agent(), Peers()
    for name, rows in samples.items():
        first, results = timed(partial(fresh.invoke, row.file, row.question, row.page) for row in rows)
        reading = timed(partial(reader.read, row.file, row.page) for row in rows)[0]
        later = timed(partial(reader.invoke, row.file, row.question, row.page) for row in rows)[0]
        right = [is_correct(r.answer, row.answer, row.question, row.kind) for r, row in zip(results, rows, strict=True)]
        figures = {"first": spread(first), "later": spread(later), "reading": spread(reading)}
        yield {"list": name, **figures, "reflection adds": _reflection_share(results), "right": _share(right)}
        if not (shared := rows[: options.peer_files]):
            continue
        pages = [reader.open(row.file).render(row.page or 1) for row in shared]
        peers.read(pages[0])
        seconds = timed(partial(peers.read, page) for page in pages)[0]
        yield {"list": name, "RapidOCR": spread(seconds), "reading is faster by": ratio(seconds, reading)}
        for title, peer in (("SmolVLM-500M", peers.look), ("RapidOCR and SmolLM2-360M", peers.read_and_ask)):
            if name == next(iter(samples)):
                peer(pages[0], shared[0].question)
            seconds, replies = timed(partial(peer, page, row.question) for page, row in zip(pages, shared, strict=True))
            yield {
                "list": name,
                title: spread(seconds),
                "first is faster by": ratio(seconds, first),
                "later is faster by": ratio(seconds, later),
                "right": _share(list(map(holds_the_answer, replies, shared, strict=True))),
                "cellsight right": _share(right[: len(shared)]),
            }


def batch(_: Samples, options: argparse.Namespace) -> Figures:
    """Questions a second. Only the command's figure takes in the loading of the models."""
    lists = options.lists[:2]
    rows = [row for path in lists for row in read_questions(path)[: options.batch // len(lists)]]
    inputs = [{"image": row.file, "question": row.question, "page": row.page} for row in rows]
    agent = warm_agent()
    loop = sum(timed(partial(agent.invoke, request) for request in inputs)[0])
    (pooled,), _results = timed([partial(warm_agent().batch, inputs)])
    with TemporaryDirectory() as folder:
        listed, results = Path(folder, "questions.jsonl"), Path(folder, "results.jsonl")
        lines = ({"file": str(row.file), "question": row.question, "page": row.page} for row in rows)
        listed.write_text("".join(f"{json.dumps(line)}\n" for line in lines), encoding="utf-8")
        (whole,), _results = timed([command("batch", listed, "-o", results)])
    rates = {"loop": loop, "Agent.batch": pooled, "cellsight batch with its start": whole}
    yield {"questions": len(rows), **{name: round(len(rows) / seconds, 2) for name, seconds in rates.items()}}


def scaling(_: Samples, _options: argparse.Namespace) -> Figures:
    for what, factor in growth(warm_agent()):
        yield {f"ten times the {what}": factor}


def main() -> None:
    # Child processes go first: on Linux their peak memory starts from their parent's.
    measures = {measure.__name__: measure for measure in (cold, http, python, batch, scaling)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("lists", nargs="+", type=Path)
    parser.add_argument("--files", type=int, default=20)
    parser.add_argument("--peer-files", type=int, default=8, help="of those, how many the peers get")
    parser.add_argument("--batch", type=int, default=200, help="questions in the batch, from the first two lists")
    parser.add_argument("--only", nargs="+", choices=list(measures), default=list(measures))
    options = parser.parse_args()
    samples = {}
    for path in options.lists:
        rows = list({row.file: row for row in read_questions(path)}.values())
        samples[path.name] = random.Random(0).sample(rows, min(len(rows), options.files))
    print(json.dumps({"cores": os.cpu_count()}))
    for name, measure in measures.items():
        for figures in measure(samples, options) if name in options.only else ():
            print(json.dumps(figures), flush=True)


if __name__ == "__main__":
    main()
