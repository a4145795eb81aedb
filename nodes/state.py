"""What the nodes pass to each other. Pixels and models stay out of it, so that it can be checkpointed."""

from typing import Annotated, Any, Literal, NamedTuple, NotRequired, TypedDict

from langgraph.channels import UntrackedValue
from pydantic import BaseModel, ConfigDict

from cellsight.models.backend import Fault
from cellsight.nodes.overlap import Line
from cellsight.tables.box import Box
from cellsight.tables.programs.syntax import Column, Row
from cellsight.tables.values import Kind

NodeName = Literal["read", "locate", "crop_verify", "reason", "reflect", "correct", "verdict"]
Verdict = Literal["verified", "corrected", "unverified", "unanswerable"]
Label = Literal["row", "column", "cell", "rowhead", "colhead"]
Answer = str | list[str] | None
Scalar = bool | int | float | str

NO_GRID = -1  # in place of a table's number, where a vision model works on pixels alone


class Record(BaseModel):
    model_config = ConfigDict(frozen=True)


class Evidence(Record):
    label: Label
    page: int
    box: Box
    text: str


class Anchor(Record):
    """A located region. `box` is `written` snapped to the grid, and `row` and `col` are its place there."""

    label: Label
    written: Box
    box: Box
    row: int | None = None
    col: int | None = None
    text: str | None = None  # as the model read its crop


class Step(Record):
    """One transition: what came into a node, what it decided and why, and where the run went next."""

    node: NodeName
    seconds: float
    received: str
    decided: str
    why: str
    next: NodeName | None


class Focus(Record):
    """Where in one table the answer is thought to be. All scores are log odds."""

    table: int
    rows: list[tuple[int, float]]
    columns: list[tuple[int, float]]
    proposed: list[tuple[int, int]] = []  # cells that `crop_verify` has yet to judge
    judged: list[tuple[int, int, float]] = []
    page: int = 1  # the one that a vision model is shown
    anchors: list[Anchor] = []  # what a vision model points at, in place of the scores

    @property
    def log_odds(self) -> dict[Line, float]:
        rows: dict[Line, float] = {Row(row): odds for row, odds in self.rows}
        return rows | {Column(col): odds for col, odds in self.columns}

    @property
    def support(self) -> float:
        """The score of its most convincing cell."""
        return max((odds for _, _, odds in self.judged), default=-10.0)


class Attempt(Record):
    """One program, and what became of it."""

    focus: Focus
    program: str
    answer: Answer = None
    error: str = ""  # why it does not parse or run
    likelihood: float = 0.0  # of its answer, under `reason`
    correction: float = 0.0  # of its answer, under `correct`
    first: bool = False
    confidence: float | None = None  # None until `reflect` has seen it
    merit: float | None = None  # its log odds against no answer being right; None until it has met its rivals
    fault: Fault = "operation"
    objection: str = ""  # the check that a vision model's attempt failed


class Input(TypedDict):
    image: NotRequired[Any]  # a path or bytes; `Agent` passes pictures in the context instead
    question: str
    page: NotRequired[int | None]
    boxes: NotRequired[list[Box]]  # of the cells that matter, in place of those that `locate` would find


class Output(TypedDict, total=False):
    answer: Answer
    verdict: Verdict
    confidence: float
    reason: str
    value: Scalar | list[Scalar] | None
    kind: Kind | None
    unit: str
    scale: str
    program: str | None
    explanation: str
    first_answer: Answer
    evidence: list[Evidence]
    anchors: list[Anchor]
    trace: list[Step]


class State(Input, Output, total=False):
    reading: Annotated[Any, UntrackedValue(object)]  # a `Reading`; made again when a run resumes
    document: str  # the hash of the file's content
    focus: Focus | None
    waiting: list[Focus]  # other tables, the likeliest first
    rejected: list[Focus]  # those that `crop_verify` sent back
    attempts: list[Attempt]
    spares: list[Attempt]  # the runners-up of `reason`, for `correct` to bring in
    rewritten: bool  # whether `correct` has already rewritten the program on this focus
    objection: str  # why the best attempt is not trusted
    rounds: int
    pixel_attempt: Attempt | None  # a vision model's answer without the grid, to hold its other answers against
    escalated: dict[str, Any] | None  # the result of `compact`, once the question has gone to the larger model


class Move(NamedTuple):
    """What a node returns. The graph times it and adds it to the trace."""

    to: NodeName | None
    update: dict[str, Any]
    received: str
    decided: str
    why: str


def best_attempt(attempts: list[Attempt]) -> Attempt:
    """The one that checks out best. An earlier one wins a tie, so a correction has to be better."""
    return max(attempts, key=lambda attempt: (not attempt.error, attempt.confidence or 0.0))
