"""The way in: `Agent().invoke(image, question)`."""

import os
from pathlib import Path

from cellsight.graph import Context, Machine
from cellsight.models.backend import Backend
from cellsight.models.bundle import SHIPPED, Calibration, read_manifest
from cellsight.models.compact import CompactBackend
from cellsight.nodes.read import check_request
from cellsight.nodes.state import Input
from cellsight.result import Result
from cellsight.tables.errors import InputError, ModelError
from cellsight.tables.reading.reader import Reader, Source
from cellsight.tables.table import Table

DEFAULT_MAX_ROUNDS = 2


class Agent:
    """Answers questions about tables. Models load on first use, and one agent can serve many threads.

    Args:
        model: "compact", or an object that makes the model calls.
        adapters: The folder of an adapter bundle; the shipped one by default.
        device: A torch device; CUDA where there is one, by default.
        max_rounds: How often a rejected answer may be corrected. 0 turns reflection off.
    """

    def __init__(
        self,
        model: str | Backend = "compact",
        adapters: str | os.PathLike[str] | None = None,
        device: str | None = None,
        max_rounds: int = DEFAULT_MAX_ROUNDS,
    ) -> None:
        if not isinstance(max_rounds, int) or max_rounds < 0:
            raise InputError(f"max_rounds must be a whole number from 0, not {max_rounds!r}")
        backend: Backend
        if model == "compact":
            folder = SHIPPED if adapters is None else Path(adapters)
            manifest = read_manifest(folder)
            backend, calibration = CompactBackend(folder, manifest, device), manifest.calibration
        elif isinstance(model, str):
            raise ModelError(f"there is no model {model!r}; the only one is 'compact'")
        else:
            backend, calibration = model, Calibration()
        self._reader = Reader()
        self.graph = Machine(self._reader, backend, calibration, max_rounds).build().compile(name="cellsight")

    def invoke(self, image: Source, question: str, page: int | None = None) -> Result:
        """Answers a question about a path, bytes, a PIL image or an RGB array. `page` counts from 1."""
        request = Input(question=question, page=page)
        check_request(request)
        output = self.graph.invoke(request, context=Context(image))
        shown = output["evidence"][0].page if output["evidence"] else page or 1
        result = Result(question=question, page=shown, **output)
        result._document = self._reader.open(image)
        return result

    def read(self, image: Source, page: int | None = None) -> tuple[Table, ...]:
        """The tables of one page, or of the whole file."""
        return self._reader.open(image).tables(page)
