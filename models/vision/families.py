"""How each family of models is shown a picture, and the coordinates in which it writes boxes."""

import math
import re
from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

from PIL import Image

from cellsight.tables.box import SCALE, Box

Family = Literal["qwen3", "qwen2.5", "smolvlm", "llava", "other"]

MAX_PIXELS = 1024 * 1024
_CANVAS_SIDES = range(336, 3024 + 1, 336)
_NAMES: dict[Family, str] = {
    "llava": "llava|mmtr",  # first, as these are often named after their language model too
    "qwen3": "qwen3",
    "qwen2.5": r"qwen2[._-]5",
    "smolvlm": "smolvlm|idefics3",
}


class Sight(NamedTuple):
    """A picture as a model is shown it. `frame` is where the page lies in the model's coordinates."""

    picture: Image.Image
    frame: tuple[float, float, float, float] = (0, 0, SCALE, SCALE)

    def spell(self, box: Box) -> str:
        left, top, right, bottom = self.frame
        xs = [round(left + x * (right - left) / SCALE) for x in (box.x1, box.x2)]
        ys = [round(top + y * (bottom - top) / SCALE) for y in (box.y1, box.y2)]
        return f"({xs[0]},{ys[0]})({xs[1]},{ys[1]})"

    def read(self, corners: Sequence[float]) -> Box:
        """The box between two opposite corners that the model wrote, clipped to the page."""
        left, top, right, bottom = self.frame
        (x1, x2), (y1, y2) = sorted(corners[::2]), sorted(corners[1::2])
        return Box.from_pixels((x1 - left, y1 - top, x2 - left, y2 - top), (right - left, bottom - top))


def _resized(picture: Image.Image, scale: float, patch: int = 1) -> Image.Image:
    width, height = (max(math.floor(side * scale / patch + 1e-6), 2) * patch for side in picture.size)
    return picture.resize((width, height), Image.Resampling.LANCZOS)


def _within(picture: Image.Image, max_pixels: int, patch: int = 1) -> Image.Image:
    return _resized(picture, min(math.sqrt(max_pixels / math.prod(picture.size)), 1), patch)


def _in_thousandths(picture: Image.Image, max_pixels: int) -> Sight:
    return Sight(_within(picture, max_pixels, patch=32), (0, 0, 1000, 1000))


def _in_pixels(picture: Image.Image, max_pixels: int) -> Sight:
    """In whole patches, so that the processor does not resize it again and move the coordinates."""
    shown = _within(picture, max_pixels, patch=28)
    return Sight(shown, (0, 0, *shown.size))


def _on_canvas(picture: Image.Image, max_pixels: int) -> Sight:
    """MMTR's adaptive resizing. On a square, the centre crop of CLIP's processor cuts nothing off."""
    allowed = [side for side in _CANVAS_SIDES if side**2 <= max_pixels] or _CANVAS_SIDES[:1]
    side = next((side for side in allowed if side >= max(picture.size)), allowed[-1])
    page, canvas = _resized(picture, side / max(picture.size)), Image.new("RGB", (side, side), "white")
    left, top = (side - page.width) // 2, (side - page.height) // 2
    canvas.paste(page, (left, top))
    x1, y1, x2, y2 = (edge * SCALE / side for edge in (left, top, left + page.width, top + page.height))
    return Sight(canvas, (x1, y1, x2, y2))


_SIGHTS: dict[Family, Callable[[Image.Image, int], Sight]] = {
    "qwen3": _in_thousandths,
    "qwen2.5": _in_pixels,
    "llava": _on_canvas,
}


def family_of(name: str) -> Family:
    """From a model's name, or the `model_type` of its configuration."""
    return next((family for family, pattern in _NAMES.items() if re.search(pattern, name, re.I)), "other")


def show(picture: Image.Image, family: Family, max_pixels: int) -> Sight:
    picture = picture.convert("RGB")
    return _SIGHTS[family](picture, max_pixels) if family in _SIGHTS else Sight(_within(picture, max_pixels))
