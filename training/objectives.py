"""What the two backbones learn: to put the right passages first, and to write the right program."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch.nn import functional

from cellsight.models.backend import FAULTS, Fault, Marked, Passage, Prompt
from cellsight.models.loading import load_backbone
from cellsight.models.ranker import Ranker, logits
from cellsight.models.writer import Writer

_ONE_PACK = 10_000


class Choice(NamedTuple):
    passage: Passage
    right: bool
    contest: int = 0  # passages compete within their contest: rows with rows, columns with columns
    fault: Fault | None = None


class RankingLesson(NamedTuple):
    question: Marked
    choices: list[Choice]


class WritingLesson(NamedTuple):
    prompt: Prompt
    reply: tuple[str, ...]


class Ranking:
    micro_batch = 4

    def __init__(self, base_model: str) -> None:
        self.backbone = load_backbone(Ranker, base_model)

    def size(self, lesson: RankingLesson) -> int:
        return len(lesson.question) + sum(len(choice.passage.words) + 1 for choice in lesson.choices)

    def losses(self, network: Any, lessons: Sequence[RankingLesson]) -> tuple[torch.Tensor, list[bool]]:
        packs = [
            next(self.backbone.packer.packs(lesson.question, [choice.passage for choice in lesson.choices], _ONE_PACK))
            for lesson in lessons
        ]
        scores = logits(network, packs).cpu().split([len(lesson.choices) for lesson in lessons])
        judged = [_judge(rows, lesson.choices) for rows, lesson in zip(scores, lessons, strict=True)]
        return torch.stack([loss for loss, _ in judged]).sum(), [right for _, right in judged]


def _judge(scores: torch.Tensor, choices: list[Choice]) -> tuple[torch.Tensor, bool]:
    """Log odds that stand alone, plus a contest of each right passage against the wrong ones."""
    odds, right = scores[:, 0], torch.tensor([choice.right for choice in choices])
    contests = torch.tensor([choice.contest for choice in choices])
    loss = functional.binary_cross_entropy_with_logits(odds, right.float(), reduction="sum") / 2
    ordered = True
    for contest in contests.unique():
        winners, losers = odds[right & (contests == contest)], odds[~right & (contests == contest)]
        if len(winners) and len(losers):
            loss = loss + functional.softplus(losers.logsumexp(0) - winners).mean() / 2
            ordered &= bool(winners.min() > losers.max())
    if faults := {at: FAULTS.index(choice.fault) for at, choice in enumerate(choices) if choice.fault}:
        loss = loss + functional.cross_entropy(scores[list(faults), 1:], torch.tensor(list(faults.values()))) / 5
    return loss, ordered


class Writing:
    micro_batch = 8

    def __init__(self, base_model: str) -> None:
        self.backbone = load_backbone(Writer, base_model)

    def size(self, lesson: WritingLesson) -> int:
        return len(self.backbone.speller.encode(lesson.prompt))

    def losses(self, network: Any, lessons: Sequence[WritingLesson]) -> tuple[torch.Tensor, list[bool]]:
        """A lesson counts as right when its program is likelier than all others together."""
        prompts, replies = zip(*lessons, strict=True)
        log_probabilities = self.backbone.log_probabilities(network, prompts, replies)
        return -log_probabilities.sum(), (log_probabilities.exp() > 0.5).tolist()
