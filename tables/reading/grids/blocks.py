"""What the steps of grid reading pass along: blocks of text, and the sheet that they lie on."""

import re
from dataclasses import dataclass, field

import numpy as np

from cellsight.tables.reading.grids.rules import Rules
from cellsight.tables.reading.ink import Ink
from cellsight.tables.reading.words import Extent, Word

_NUMBER = re.compile(r"[^\w]*\d[\d\W]*(?:[a-zA-Z]{1,2}\b[\d\W]*|[eE][-+−]?\d+|[AaPp]\.?[Mm]\.?)?")
_PLACEHOLDER = re.compile(r"[-–—−.…?*$\s]+|n/?a", re.IGNORECASE)


def is_value(text: str) -> bool:
    """Whether the text is a figure, or a mark that stands in for one."""
    return bool(_NUMBER.fullmatch(text) or _PLACEHOLDER.fullmatch(text))


@dataclass(eq=False)
class Block(Extent):
    """Words of one cell, in reading order: at first one line of them. `rows` and `cols` are the slots that it fills."""

    words: list[Word]
    rows: range = range(0)
    cols: range = range(0)
    x1: float = field(init=False)
    y1: float = field(init=False)
    x2: float = field(init=False)
    y2: float = field(init=False)
    text: str = field(init=False)
    is_value: bool = field(init=False)

    def __post_init__(self) -> None:
        self.x1, self.y1 = min(word.x1 for word in self.words), min(word.y1 for word in self.words)
        self.x2, self.y2 = max(word.x2 for word in self.words), max(word.y2 for word in self.words)
        self.text = self.words[0].text
        for previous, word in zip(self.words, self.words[1:], strict=False):
            broken_at_hyphen = word.centre_y > previous.y2 and re.search(r"\w[-–]$", previous.text)
            self.text += word.text if broken_at_hyphen or previous.text == "$" else f" {word.text}"
        self.is_value = is_value(self.text)

    def absorb(self, other: Block) -> None:
        self.words = self.words + other.words
        self.rows, self.cols = _hull(self.rows, other.rows), _hull(self.cols, other.cols)
        self.__post_init__()


Line = list[Block]  # side by side, from the left


@dataclass(frozen=True)
class Sheet:
    """Everything about a table's picture except its words. `em` is the usual font size in pixels."""

    ink: Ink
    horizontal: Rules
    vertical: Rules
    em: float

    def shade(self, block: Block) -> float:
        """The grey level of the paper behind a block."""
        return float(np.median(_under(self.ink.paper, block)))

    def stroke_width(self, blocks: list[Block]) -> float:
        """The mean width of upright strokes, which tells bold from regular."""
        patches = [_under(self.ink.strength, block).astype(float) for block in blocks]
        area = sum(patch.sum() for patch in patches)
        outline = sum(np.abs(np.diff(patch, axis=1, prepend=0, append=0)).sum() for patch in patches)
        return 2 * area / max(outline, 1)

    def parted(self, left: Block, right: Block) -> bool:
        """Whether a rule runs between two blocks that are side by side."""
        slack = 0.2 * self.em
        return self.vertical.divide(left.x2 - slack, right.x1 + slack, max(left.y1, right.y1), min(left.y2, right.y2))


def overlap(first: range, second: range) -> bool:
    return first.start < second.stop and second.start < first.stop


def _hull(first: range, second: range) -> range:
    return range(min(first.start, second.start), max(first.stop, second.stop))


def _under(picture: np.ndarray, block: Block) -> np.ndarray:
    top, left = (min(max(int(low), 0), size - 1) for low, size in zip((block.y1, block.x1), picture.shape, strict=True))
    return picture[top : max(int(block.y2), top) + 1, left : max(int(block.x2), left) + 1]
