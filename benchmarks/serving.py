"""Starts `cellsight serve` on loopback for a benchmark, and asks it questions."""

import os
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import httpx
import psutil

from cellsight.training.questions import Question


@contextmanager
def running_service(*options: str) -> Iterator[tuple[httpx.Client, psutil.Process]]:
    command = [sys.executable, "-m", "cellsight", "serve", "--port", "0", *options]
    environment = os.environ | {"CELLSIGHT_TOKEN": ""}
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=environment) as server:
        try:
            assert server.stderr
            greeting = server.stderr.readline()
            if not greeting.startswith("serving on"):
                raise SystemExit(greeting)
            threading.Thread(target=sys.stderr.writelines, args=(server.stderr,), daemon=True).start()
            with httpx.Client(base_url=greeting.split()[-1], timeout=600, trust_env=False) as client:
                yield client, psutil.Process(server.pid)
        finally:
            server.terminate()


def ask(client: httpx.Client, row: Question) -> dict[str, Any]:
    """The result without its timings, or the error."""
    fields = {"question": row.question, "page": str(row.page or "")}
    body = client.post("/ask", files={"file": row.file.read_bytes()}, data=fields).json()
    return {name: value for name, value in body.items() if name != "trace"}
