"""What the two backbones learn: to put the right passages first, and to write the right program.

A lesson is encoded apart from its losses, so that spare cores can do it while a GPU works.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch.nn import functional

from cellsight.models.backend import FAULTS, Fault, Marked, Passage, Prompt
from cellsight.models.loading import load_backbone
from cellsight.models.packing import HIDDEN, Pack
from cellsight.models.ranker import Ranker, logits
from cellsight.models.writer import Spelled, Writer

_ONE_PACK = 10_000
_NO_FAULT = -100  # what cross entropy skips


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


class Packed(NamedTuple):
    pack: Pack
    labels: np.ndarray  # for each passage: whether it is right, its contest, and its fault


class Ranking:
    micro_batch = 4

    def __init__(self, base_model: str) -> None:
        self.backbone = load_backbone(Ranker, base_model)

    def encode(self, lesson: RankingLesson) -> Packed:
        (pack,) = self.backbone.packer.packs(lesson.question, [choice.passage for choice in lesson.choices], _ONE_PACK)
        labels = [(c.right, c.contest, FAULTS.index(c.fault) if c.fault else _NO_FAULT) for c in lesson.choices]
        return Packed(pack, np.array(labels))

    def size(self, lesson: Packed) -> int:
        return len(lesson.pack.tokens)

    def losses(self, network: Any, lessons: Sequence[Packed]) -> tuple[torch.Tensor, list[bool]]:
        """Log odds that stand alone, plus a contest of each right passage against the wrong ones, plus the fault."""
        scores = logits(network, [lesson.pack for lesson in lessons])
        labels = np.concatenate([np.insert(lesson.labels, 0, at, axis=1) for at, lesson in enumerate(lessons)])
        owners, right, contests, faults = torch.tensor(labels, device=scores.device).unbind(1)
        odds, right, classmates = scores[:, 0], right.bool(), owners[:, None] == owners
        rivals = classmates & (contests[:, None] == contests)
        losers = torch.where(rivals & ~right, odds, HIDDEN)
        alone = functional.binary_cross_entropy_with_logits(odds, right.float(), reduction="none")
        contested = functional.softplus(losers.logsumexp(1) - odds) * right / (rivals & right).sum(1).clamp(min=1)
        diagnosed = (classmates & (faults != _NO_FAULT)).sum(1).clamp(min=1)
        misdiagnosed = functional.cross_entropy(scores[:, 1:], faults, reduction="none") / diagnosed
        beaten = set(owners[right & (odds <= losers.amax(1))].tolist())
        return (alone / 2 + contested / 2 + misdiagnosed / 5).sum(), [at not in beaten for at in range(len(lessons))]


class Writing:
    micro_batch = 8

    def __init__(self, base_model: str) -> None:
        self.backbone = load_backbone(Writer, base_model)

    def encode(self, lesson: WritingLesson) -> Spelled:
        return self.backbone.spell(*lesson)

    def size(self, lesson: Spelled) -> int:
        return len(lesson.prompt)

    def losses(self, network: Any, lessons: Sequence[Spelled]) -> tuple[torch.Tensor, list[bool]]:
        """A lesson counts as right when its program is likelier than all others together."""
        log_probabilities = self.backbone.log_probabilities(network, lessons)
        return -log_probabilities.sum(), (log_probabilities.exp() > 0.5).tolist()
