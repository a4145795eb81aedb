"""The way in: `Agent().invoke(image, question)`."""

import asyncio
import os
from collections.abc import AsyncIterator, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from langchain_core.runnables import RunnableConfig
from langchain_core.runnables.config import get_executor_for_config
from langgraph.checkpoint.base import BaseCheckpointSaver

from cellsight.graph import CHECKPOINTED_TYPES, Context, Machine, Opener, check_unchanged
from cellsight.models.backend import SETTINGS, Backend, Setting
from cellsight.nodes.read import check_request
from cellsight.nodes.state import Input, Step
from cellsight.result import Result
from cellsight.tables.errors import InputError
from cellsight.tables.reading.document import Document
from cellsight.tables.reading.reader import Source
from cellsight.tables.table import Table
from cellsight.teams import Folder, compact_team

DEFAULT_MAX_ROUNDS = 2

Request = Source | Document | Mapping[str, Any]


class _Call(NamedTuple):
    request: Input
    document: Document

    @property
    def context(self) -> Context:
        return Context(self.document)

    def result(self, output: Mapping[str, Any]) -> Result:
        page = output["evidence"][0].page if output["evidence"] else self.request.get("page") or 1
        result = Result.model_validate({**output, "question": self.request["question"], "page": page})
        result._document = self.document
        return result

    def events(self, update: Mapping[str, Any]) -> Iterator[Step | Result]:
        for written in update.values():
            yield (step := written["trace"][-1])
            if step.next is None:
                yield self.result(written)


class Agent:
    """Answers questions about tables. Models load on first use, and one agent can serve many threads.

    Args:
        model: "compact", the name of a vision-language model, or an object that makes the calls of "compact".
        adapters: The folder of an adapter bundle for `model`. "compact" has a shipped one, and the others use prompts.
        device: A torch device. By default "compact" uses the CPU, and a vision model CUDA where there is one.
        max_rounds: How often a rejected answer may be corrected. 0 turns reflection off.
        checkpointer: A LangGraph checkpointer. Each call then needs a `thread_id` in its config.
        escalate: Lets "compact" answer first, and asks `model` only what that leaves unverified.
        server: The address of an OpenAI-compatible server that runs `model`.
        api_key: The server's key; the variable CELLSIGHT_API_KEY by default.
        timeout: Seconds for each try at the server.
        max_pixels: The most that a vision model is shown a picture at; the bundle's by default.
        max_tokens: The longest reply of a vision model.
        setting: One of the ways in which the papers run a model, to compare them.
    """

    def __init__(
        self,
        model: Folder | Backend = "compact",
        adapters: Folder | None = None,
        device: str | None = None,
        max_rounds: int = DEFAULT_MAX_ROUNDS,
        checkpointer: BaseCheckpointSaver | None = None,
        *,
        escalate: bool = False,
        server: str | None = None,
        api_key: str | None = None,
        timeout: float | None = None,
        max_pixels: int | None = None,
        max_tokens: int | None = None,
        setting: Setting = "decoupled",
    ) -> None:
        if not isinstance(max_rounds, int) or max_rounds < 0:
            raise InputError(f"max_rounds must be a whole number from 0, not {max_rounds!r}")
        if setting not in SETTINGS:
            raise InputError(f"there is no setting {setting!r}, only {', '.join(SETTINGS)}")
        given = {
            "server": server,
            "api_key": api_key,
            "timeout": timeout,
            "max_pixels": max_pixels,
            "max_tokens": max_tokens,
        }
        options: dict[str, Any] = {name: value for name, value in given.items() if value is not None}
        model = os.fspath(model) if isinstance(model, os.PathLike) else model
        if isinstance(model, str) and model != "compact":
            from cellsight.vision import vision_team

            named = vision_team(model, adapters, device, max_rounds, setting, **options)
        elif options or escalate:
            raise InputError(f"{next(iter(options), 'escalate')} is for a vision model: name one as the model")
        else:
            named = compact_team(None if isinstance(model, str) else model, adapters, device, max_rounds, setting)
        teams = [compact_team(None, None, device, max_rounds, setting), named] if escalate else [named]
        self.settings = dict(named.settings)  # what its answers depend on
        self.settings |= {"first": teams[0].settings["model"]} if escalate else {}
        self.settings |= {"setting": setting} if setting != "decoupled" else {}
        self._reader = Opener()
        checkpointer = checkpointer and checkpointer.with_allowlist(CHECKPOINTED_TYPES)
        self.graph = Machine(self._reader, *teams).compile(checkpointer)

    def invoke(
        self, image: Request, question: Any = None, page: int | None = None, *, config: RunnableConfig | None = None
    ) -> Result:
        """Answers a question about a path, bytes, a PIL image or an RGB array. `page` counts from 1.

        It also takes LangGraph's form: `invoke({"image": ..., "question": ..., "page": ...}, config)`. There,
        "boxes" gives the 0-999 boxes of the cells that matter, in place of those that the model would locate.
        """
        call, config = self._prepare(image, question, page, config)
        return call.result(self.graph.invoke(call.request, config, context=call.context))

    async def ainvoke(
        self, image: Request, question: Any = None, page: int | None = None, *, config: RunnableConfig | None = None
    ) -> Result:
        """`invoke`, off the event loop. A cancelled call stops after the node that is running."""
        call, config = await asyncio.to_thread(self._prepare, image, question, page, config)
        return call.result(await self.graph.ainvoke(call.request, config, context=call.context))

    def stream(
        self, image: Request, question: Any = None, page: int | None = None, *, config: RunnableConfig | None = None
    ) -> Iterator[Step | Result]:
        """A `Step` for each transition as it happens, and then the `Result`."""
        call, config = self._prepare(image, question, page, config)
        for update in self.graph.stream(call.request, config, context=call.context, stream_mode="updates"):
            yield from call.events(update)

    async def astream(
        self, image: Request, question: Any = None, page: int | None = None, *, config: RunnableConfig | None = None
    ) -> AsyncIterator[Step | Result]:
        """`stream`, off the event loop."""
        call, config = await asyncio.to_thread(self._prepare, image, question, page, config)
        async for update in self.graph.astream(call.request, config, context=call.context, stream_mode="updates"):
            for event in call.events(update):
                yield event

    def batch(
        self,
        inputs: Iterable[Mapping[str, Any]],
        config: RunnableConfig | list[RunnableConfig] | None = None,
        *,
        return_exceptions: bool = False,
    ) -> list[Result]:
        """Answers each `{"image", "question", "page"}` on a pool of threads, and keeps their order.

        With `return_exceptions`, a failed input has its exception in place of a result, as in LangChain.
        """
        requests = list(inputs)
        configs = config if isinstance(config, list) else [config or {}] * len(requests)
        if len(configs) != len(requests):
            raise InputError(f"there are {len(requests)} inputs but {len(configs)} configs")

        def answer(request: Mapping[str, Any], config: RunnableConfig) -> Any:
            try:
                return self.invoke(request, config=config)
            except Exception as error:
                if return_exceptions:
                    return error
                raise

        with get_executor_for_config(configs[0] if configs else None) as pool:
            return list(pool.map(answer, requests, configs))

    def resume(self, config: RunnableConfig, image: Source | Document | None = None) -> Result:
        """Finishes a checkpointed run. A path is remembered; any other image has to be given again."""
        checkpoint = self.graph.get_state(config)
        state: Any = checkpoint.values
        if "question" not in state:
            raise InputError("this thread has no checkpoint")
        source = state.get("image") if image is None else image
        if source is None:
            raise InputError("this run was not on a path: give its image again")
        call = _Call(state, self.open(source))
        if "document" in state and checkpoint.next != ("read",):  # before `read`, the hash is the last question's
            check_unchanged(call.document, state)
        return call.result(self.graph.invoke(None, config, context=call.context))

    def open(self, image: Source | Document) -> Document:
        """A document that every other method takes in place of the image, without touching the file again."""
        return self._reader.open(image)

    def read(self, image: Source | Document, page: int | None = None) -> tuple[Table, ...]:
        """The tables of one page, or of the whole file."""
        return self.open(image).tables(page)

    def _prepare(self, image: Any, question: Any, page: int | None, config: Any) -> tuple[_Call, Any]:
        boxes: Any = None
        if isinstance(image, Mapping):
            if unknown := ", ".join(sorted(map(str, set(image) - {"image", "question", "page", "boxes"}))):
                raise InputError(f"the input takes image, question, page and boxes, not {unknown}")
            boxes = image.get("boxes")
            if isinstance(question, Mapping):
                question, config = None, question
            image, question, page = image.get("image"), image.get("question", question), image.get("page", page)
        # Every key is written, so that nothing stays from the last question of a checkpointed thread.
        path = str(Path(os.fsdecode(image)).absolute()) if isinstance(image, str | os.PathLike) else None
        request = Input(image=path, question=question, page=page, boxes=boxes)
        check_request(request)
        return _Call(request, self.open(image)), config
