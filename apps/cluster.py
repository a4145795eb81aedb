"""Runs a batch on Ray Data, with one agent in each actor."""

import json
import logging
import os
from collections.abc import Callable, Iterator
from typing import Any
from unittest.mock import patch

os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
if os.environ.get("RAY_ADDRESS", "local") == "local":
    os.environ.setdefault("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")  # on any system, 0 keeps Ray on loopback

import ray
import ray.data

from cellsight.agent import Agent
from cellsight.apps.batch import Runner, answer_file
from cellsight.tables.errors import CellsightError, ModelError
from cellsight.training.evaluation.records import Record
from cellsight.training.questions import Question

_RESTARTS = 3  # of a worker that dies; without a bound, a file that kills it would be tried for ever
_MOST_BLOCKS = 2000  # each is a task, and its results are written when it ends


class _Worker:
    def __init__(self, make_agent: Callable[[], Agent], files: Any) -> None:
        self._agent, self._files = make_agent(), ray.get(files)

    def __call__(self, batch: dict[str, Any]) -> dict[str, list[str]]:
        # As JSON text, because Arrow cannot hold a column that is sometimes text and sometimes a list.
        try:
            records = [record for place in batch["id"] for record in answer_file(self._agent, self._files[place])]
        except ModelError as error:
            return {"record": [""], "stop": [str(error)]}
        return {"record": [json.dumps(record) for record in records], "stop": [""] * len(records)}


def on_ray(make_agent: Callable[[], Agent], workers: int) -> Runner:
    """Uses the Ray that is already connected, or the cluster at `RAY_ADDRESS`, or else starts a local one."""

    def run(files: list[list[Question]]) -> Iterator[Record]:
        started_here = not ray.is_initialized()
        if started_here:
            _start(workers)
        try:
            yield from _answer(make_agent, files, min(workers, len(files)))
        except ray.exceptions.RayError as error:
            cause = str(error).strip().partition("\n")[0]
            raise CellsightError(f"Ray stopped ({cause}); run the command again to resume") from error
        finally:
            if started_here:
                ray.shutdown()

    return run


def _start(workers: int) -> None:
    address = os.environ.get("RAY_ADDRESS", "local")
    cpus = workers + 1 if address == "local" else None  # one more for Ray Data's own tasks
    # Even with the dashboard and usage statistics off, Ray's API server asks the metadata addresses of three
    # clouds where it is running. No setting stops that, and Ray Data does not need the server.
    with patch("ray._private.node.Node.start_api_server"):
        ray.init(address, num_cpus=cpus, include_dashboard=False, logging_level=logging.ERROR, log_to_driver=False)
    context = ray.data.DataContext.get_current()
    context.enable_progress_bars = context.print_on_execution_start = False
    logging.getLogger("ray.data").setLevel(logging.ERROR)


def _answer(make_agent: Callable[[], Agent], files: list[list[Question]], workers: int) -> Iterator[Record]:
    places = ray.data.range(len(files), override_num_blocks=min(len(files), _MOST_BLOCKS))
    answered = places.map_batches(
        _Worker,
        fn_constructor_args=(make_agent, ray.put(files)),
        batch_size=1,
        compute=ray.data.ActorPoolStrategy(size=workers),
        num_cpus=1,
        num_gpus=1 if ray.cluster_resources().get("GPU", 0) >= workers else 0,
        max_restarts=_RESTARTS,
        max_task_retries=_RESTARTS,
    )
    for row in answered.iter_rows():
        if row["stop"]:
            raise ModelError(row["stop"])
        yield json.loads(row["record"])
