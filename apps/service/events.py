"""What the service sends, besides a `Result`."""

import logging
from collections.abc import Iterator
from typing import Literal

from pydantic import BaseModel

from cellsight.agent import Agent
from cellsight.nodes.state import Step
from cellsight.pages import data_uri, pages_shown
from cellsight.result import Result
from cellsight.tables.errors import CellsightError

INTERNAL_ERROR = "internal error; the service's log has the cause"


class Failure(BaseModel):
    error: str


class Picture(BaseModel):
    page: int
    image: str  # a data URI of the unmarked page


class Event(BaseModel):
    """One line of a stream."""

    event: Literal["step", "picture", "result", "error"]
    data: Step | Picture | Result | Failure


def events(agent: Agent, content: bytes, question: str, page: int | None, pictures: bool) -> Iterator[Event]:
    """Raises until the first event is out. After that the status has been sent, so a failure is an event."""
    started = False
    try:
        for item in agent.stream(content, question, page):
            if isinstance(item, Step):
                started = True
                yield Event(event="step", data=item)
                continue
            for number in pages_shown(item) if pictures else ():
                yield Event(event="picture", data=Picture(page=number, image=data_uri(item.render(number))))
            yield Event(event="result", data=item)
    except Exception as error:
        if not started:
            raise
        logging.getLogger(__name__).exception("a stream failed")
        yield Event(
            event="error", data=Failure(error=str(error) if isinstance(error, CellsightError) else INTERNAL_ERROR)
        )
