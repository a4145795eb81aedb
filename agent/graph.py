"""The state machine."""

import time
from dataclasses import dataclass
from typing import Any

from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.runtime import Runtime
from langgraph.types import Command

from cellsight.nodes.escalation import escalate
from cellsight.nodes.read import check_request, open_reading, read
from cellsight.nodes.state import Anchor, Attempt, Evidence, Focus, Input, Move, NodeName, Output, State, Step
from cellsight.nodes.tools import Reading
from cellsight.nodes.verdict import verdict
from cellsight.tables.box import Box
from cellsight.tables.errors import InputError
from cellsight.tables.reading.document import Document
from cellsight.tables.reading.reader import Reader, Source
from cellsight.teams import Team

EDGES: dict[NodeName, tuple[str, ...]] = {
    "read": ("locate", "verdict"),
    "locate": ("crop_verify",),
    "crop_verify": ("reason", "locate"),
    "reason": ("reflect", "verdict"),
    "reflect": ("verdict", "correct"),
    "correct": ("reflect", "crop_verify", "verdict"),
    "verdict": (END,),
}

# What a checkpointer has to be allowed to load.
CHECKPOINTED_TYPES = [(kind.__module__, kind.__name__) for kind in (Anchor, Attempt, Box, Evidence, Focus, Step)]


@dataclass
class Context:
    """Holds a picture outside the state, which is checkpointed and traced."""

    image: Source | Document | None = None


class Opener(Reader):
    """A reader that also takes a document that is already open."""

    def open(self, source: Source | Document) -> Document:
        return source if isinstance(source, Document) else super().open(source)


@dataclass(frozen=True)
class Machine:
    reader: Opener
    team: Team
    reserve: Team | None = None  # gets the questions that `team` leaves unverified

    def compile(self, checkpointer: BaseCheckpointSaver | None) -> CompiledStateGraph[State, Context, Input, Output]:
        graph = StateGraph(State, Context, input_schema=Input, output_schema=Output)
        for name, destinations in EDGES.items():
            if name == "verdict" and self.reserve:
                destinations += ("locate",)
            graph.add_node(name, self._traced(name), destinations=destinations)
        graph.add_edge(START, "read")
        return graph.compile(checkpointer, name="cellsight")

    def _traced(self, name: NodeName) -> Any:
        def run(state: State, runtime: Runtime[Context]) -> Command[Any]:
            started = time.perf_counter()
            reading = self._reading(state, runtime.context, under_way=name != "read")
            move = self._move(name, state, reading)
            step = Step(
                node=name,
                seconds=time.perf_counter() - started,
                received=move.received,
                decided=move.decided,
                why=move.why,
                next=move.to,
            )
            trace = [step] if name == "read" else [*state["trace"], step]
            return Command(update=move.update | {"trace": trace, "reading": reading}, goto=move.to or END)

        return run

    def _move(self, name: NodeName, state: State, reading: Reading) -> Move:
        if name == "read":
            return read(state, reading, self.team.needs_grid)
        team = self.reserve if self.reserve and state.get("escalated") else self.team
        if name != "verdict":
            return team.bodies[name](state, team.tools(reading))
        reached = verdict(state, reading, team.threshold)
        return escalate(state, reached) if self.reserve else reached

    def _reading(self, state: State, context: Any, under_way: bool) -> Reading:
        if under_way and "reading" in state:
            return state["reading"]
        check_request(state)
        # In a subgraph the context is the parent's.
        held = context.image if isinstance(context, Context) else None
        source: Any = state.get("image") if held is None else held
        if source is None:
            raise InputError("no image was given")
        reading = open_reading(self.reader, source, state)
        if under_way:
            check_unchanged(reading.document, state)
        return reading


def check_unchanged(document: Document, state: State) -> None:
    if document.key != state["document"]:
        raise InputError("the file has changed since this run was interrupted")
