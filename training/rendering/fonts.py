"""The typefaces that this system has, and which characters each can print."""

from functools import cache, lru_cache
from typing import NamedTuple

from PIL import ImageFont

Font = ImageFont.FreeTypeFont | ImageFont.ImageFont

_UNASSIGNED = "\U0010ffff"  # every font prints its sign for a missing character here
_PROBE_SIZE = 16


class Family(NamedTuple):
    """The names of two font files. Empty ones mean the font that comes with Pillow."""

    regular: str
    bold: str


BUILT_IN = Family("", "")
_COMMON = (
    *(
        Family(f"{name}.ttf", f"{name}-Bold.ttf")
        for name in ("DejaVuSans", "DejaVuSansCondensed", "DejaVuSansMono", "DejaVuSerif", "DejaVuSerifCondensed")
    ),
    *(
        Family(f"{name}-Regular.ttf", f"{name}-Bold.ttf")
        for name in ("LiberationSans", "LiberationSansNarrow", "LiberationSerif", "LiberationMono")
    ),
    *(Family(f"{name}-Regular.ttf", f"{name}-Bold.ttf") for name in ("OpenSans", "NotoSans", "NotoSerif", "Lato")),
    Family("OpenSans-Light.ttf", "OpenSans-Semibold.ttf"),
    *(Family(f"{name}.ttf", f"{name} Bold.ttf") for name in ("Arial", "Georgia", "Times New Roman", "Verdana")),
    *(Family(f"{name}.ttf", f"{name}bd.ttf") for name in ("arial", "times", "cour")),
    *(Family(f"{name}.ttf", f"{name}b.ttf") for name in ("calibri", "georgia", "segoeui")),
)


@lru_cache(maxsize=512)
def load(name: str, size: int) -> Font:
    return ImageFont.truetype(name, size) if name else ImageFont.load_default(size)


@cache
def families() -> tuple[Family, ...]:
    return (BUILT_IN, *filter(_is_installed, _COMMON))


def _is_installed(family: Family) -> bool:
    try:
        for name in family:
            load(name, _PROBE_SIZE)
    except OSError:
        return False
    return True


def unprintable(family: Family, text: str) -> set[str]:
    unusual = {character for character in text if not character.isascii() and not character.isspace()}
    return {character for character in unusual for name in family if _ink(name, character) == _ink(name, _UNASSIGNED)}


@lru_cache(maxsize=8192)
def _ink(name: str, character: str) -> bytes:
    return bytes(load(name, _PROBE_SIZE).getmask(character))
