"""What a vision model learns: to write a lesson's reply, token by token."""

from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any

import torch
from peft.utils.constants import DUMMY_TARGET_MODULES
from torch.nn import functional

from cellsight.models.vision.backbone import Backbone
from cellsight.training.vision.config import StageConfig
from cellsight.training.vision.lessons import Lesson

# Not "all-linear", which would adapt the tower too, and then no server could load the adapter.
_TARGETS = {
    "language": r".*\.(language_model|text_model)\..*_proj",
    "tower": r".*\.vision_tower\..*(_proj|fc1|fc2)",
    "projector": DUMMY_TARGET_MODULES,
}


class Replying:
    micro_batch = 1  # pictures differ in their count of tokens, and one is enough to fill a device

    def __init__(self, backbone: Backbone, config: StageConfig) -> None:
        self._model, self._tower_learns = backbone, config.trains == "tower"
        own = ("multi_modal_projector",) if config.tower else ()
        self.backbone: Any = SimpleNamespace(
            network=backbone.network, LORA_TARGETS=_TARGETS[config.trains], OWN_MODULES=own
        )

    def size(self, lesson: Lesson) -> int:
        return len(lesson.prompt) + len(lesson.reply)

    def losses(self, network: Any, lessons: Sequence[Lesson]) -> tuple[torch.Tensor, list[bool]]:
        """A lesson counts as right when greedy decoding would write exactly its reply."""
        (lesson,) = lessons
        inputs = self._model.inputs(lesson.sight, lesson.prompt, self._tower_learns)
        reply = self._model.reply_tokens(lesson.reply)
        fed = reply[:, :-1]
        tails = {"input_ids": fed, "attention_mask": torch.ones_like(fed), "mm_token_type_ids": torch.zeros_like(fed)}
        inputs |= {name: torch.cat([inputs[name], tail], 1) for name, tail in tails.items() if name in inputs}
        logits = network(**inputs, logits_to_keep=reply.shape[1], use_cache=False).logits[0].float()
        return functional.cross_entropy(logits, reply[0], reduction="sum"), [torch.equal(logits.argmax(1), reply[0])]
