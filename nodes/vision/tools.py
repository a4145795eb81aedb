"""What a vision node works with, besides the state."""

from collections.abc import Mapping
from dataclasses import dataclass

from cellsight.models.backend import Setting, Stage
from cellsight.models.vision.backend import Task, VisionBackend
from cellsight.models.vision.families import Sight
from cellsight.nodes.tools import Reading
from cellsight.nodes.vision.instructions import EXPLANATIONS, POOLS, instructed
from cellsight.tables.table import WHOLE_PAGE

TRUSTED = 0.9  # the confidence of an attempt that passes every check. It ranks attempts, and is not calibrated
UNGROUNDED: tuple[Setting, ...] = ("zero-shot", "end-to-end")  # these use no boxes, no grid and no reflection


@dataclass(frozen=True)
class VisionTools:
    backend: VisionBackend
    adapters: Mapping[Task, Stage]
    setting: Setting
    max_rounds: int
    reading: Reading

    def look(self, page: int) -> Sight:
        return self.backend.show(self.reading.document.render(page))

    def ask(self, task: Task, sight: Sight, details: str = "") -> str:
        adapter = self.adapters.get(task)
        instruction = POOLS[task][0] if adapter else EXPLANATIONS[task].format(page=sight.spell(WHOLE_PAGE))
        return self.backend.generate(adapter, sight, instructed(instruction, self.reading.question, details))
