"""What the nodes need from a vision-language model: text for a picture and a prompt, through one adapter or none."""

from typing import Literal, Protocol

from PIL import Image

from cellsight.models.backend import Node, Stage
from cellsight.models.vision.families import Sight

Task = Node | Literal["direct"]  # `direct` answers from the picture alone, with no boxes and no grid

MAX_TOKENS = 512


class VisionBackend(Protocol):
    def show(self, picture: Image.Image) -> Sight: ...

    def generate(self, adapter: Stage | None, sight: Sight, prompt: str) -> str:
        """The likeliest reply. No line of it is cut short."""
