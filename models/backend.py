"""What the nodes need from a back end: two kinds of model call, each through a node's adapter."""

from collections.abc import Sequence
from enum import IntEnum
from typing import Literal, NamedTuple, Protocol, get_args

RankingNode = Literal["locate", "crop_verify", "reflect"]
WritingNode = Literal["reason", "correct"]
Node = RankingNode | WritingNode
RANKING_NODES: tuple[RankingNode, ...] = get_args(RankingNode)
WRITING_NODES: tuple[WritingNode, ...] = get_args(WritingNode)
NODES: tuple[Node, ...] = ("locate", "crop_verify", "reason", "reflect", "correct")

# What a vision model can be trained in besides the nodes: answering without boxes, and MMTR's first two stages.
Stage = Node | Literal["direct", "align_captions", "align_tables", "tower"]
STAGES: tuple[Stage, ...] = (*NODES, "direct", "align_captions", "align_tables", "tower")

# The ways in which the papers run their models to compare them.
Setting = Literal["decoupled", "zero-shot", "end-to-end", "true-boxes", "prompted-reflection"]
SETTINGS: tuple[Setting, ...] = get_args(Setting)

Fault = Literal["row", "column", "operation", "number"]
FAULTS: tuple[Fault, ...] = get_args(Fault)


class Mark(IntEnum):
    """What word matching says about a word. A small model learns far faster with this than without."""

    ASKED = 0  # a word of the question that the table lacks
    ASKED_IN_TITLE = 1
    ASKED_IN_ROW = 2
    ASKED_IN_COLUMN = 3
    LEAD = 4  # the token that stands for a passage
    LEAD_BEST = 5  # no rival shares more with the question
    LEAD_WHOLE = 6  # the question holds its whole name
    LEAD_BEST_WHOLE = 7
    PRINTED = 8  # a word of the table that the question lacks
    SIMILAR = 9
    SHARED = 10
    SHARED_RARE = 11


Marked = tuple[tuple[str, Mark], ...]


class Passage(NamedTuple):
    words: Marked
    lead: Mark = Mark.LEAD


class Judgement(NamedTuple):
    log_odds: float  # that the passage is what the question needs
    fault: Fault = "operation"  # the likeliest thing wrong with it; only `reflect` learns this


class Prompt(NamedTuple):
    text: str
    symbols: frozenset[str]  # those that the reply may use


class Reply(NamedTuple):
    symbols: tuple[str, ...]
    log_probability: float


class Backend(Protocol):
    def rank(self, node: RankingNode, question: Marked, passages: Sequence[Passage]) -> list[Judgement]:
        """Judges each passage against the question, independently of the others."""

    def write(self, node: WritingNode, prompts: Sequence[Prompt], count: int) -> list[list[Reply]]:
        """Up to `count` programs for each prompt, the likeliest first."""
