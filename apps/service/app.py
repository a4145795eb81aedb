"""The routes. The service keeps nothing between requests but the agent's bounded cache."""

from collections.abc import AsyncIterator
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any

from anyio import CapacityLimiter, to_thread
from fastapi import FastAPI, Form, Request, UploadFile
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse, StreamingResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from cellsight.agent import Agent
from cellsight.apps.service.events import INTERNAL_ERROR, Event, Failure, events
from cellsight.apps.service.gate import Gate, Limits
from cellsight.result import Result
from cellsight.tables.errors import CellsightError, InputError, LimitError, ModelError

_STATIC = Path(__file__).with_name("static")
_STATUSES = {LimitError: 413, InputError: 422, ModelError: 503, CellsightError: 502}  # the first that fits
_FAILURES: dict[int | str, dict[str, Any]] = {"4XX": {"model": Failure}, "5XX": {"model": Failure}}

Text = Annotated[str, Form()]
Page = Annotated[int | None, Form(description="From 1; without it the whole file is searched")]


class _Lines(StreamingResponse):
    media_type = "application/x-ndjson"


def create_app(agent: Agent, limits: Limits | None = None, token: str | None = None) -> FastAPI:
    limits = limits or Limits()
    workers = CapacityLimiter(limits.workers)
    # FastAPI's documentation pages load their scripts from another host.
    app = FastAPI(title="cellsight", version=version("cellsight"), docs_url=None, redoc_url=None)
    app.add_middleware(Gate, limits=limits, token=token)
    app.mount("/static", StaticFiles(directory=_STATIC))
    for kind in (CellsightError, HTTPException, RequestValidationError, Exception):
        app.add_exception_handler(kind, _refuse)

    @app.get("/", include_in_schema=False)
    async def front_page() -> FileResponse:
        return FileResponse(_STATIC / "index.html")

    @app.get("/health")
    async def health() -> dict[str, str]:
        """Answers while the service is up, however long its queue."""
        return {"status": "ok"}

    @app.post("/ask", responses=_FAILURES)
    async def ask(file: UploadFile, question: Text, page: Page = None) -> Result:
        """Answers a question about an uploaded image or PDF."""
        return await to_thread.run_sync(lambda: agent.invoke(file.file.read(), question, page), limiter=workers)

    @app.post("/ask/stream", response_class=_Lines, responses={200: {"model": Event}, **_FAILURES})
    async def ask_streamed(
        file: UploadFile, question: Text, page: Page = None, pictures: Annotated[bool, Form()] = False
    ) -> _Lines:
        """One JSON object a line: each step, then the pages of the evidence if `pictures`, then the result."""
        stream = events(agent, await file.read(), question, page, pictures)

        async def advance() -> Event | None:
            return await to_thread.run_sync(next, stream, None, limiter=workers)

        async def lines(event: Event | None) -> AsyncIterator[str]:
            while event:
                yield event.model_dump_json() + "\n"
                event = await advance()

        return _Lines(lines(await advance()))

    return app


async def _refuse(request: Request, error: Exception) -> JSONResponse:
    if isinstance(error, HTTPException):
        return JSONResponse({"error": error.detail}, error.status_code, error.headers)
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        why = "it must be an uploaded file" if first["loc"][-1] == "file" else first["msg"]
        return JSONResponse({"error": f"{first['loc'][-1]}: {why}"}, 422)
    status = next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), 500)
    return JSONResponse({"error": INTERNAL_ERROR if status == 500 else str(error)}, status)
