"""Text with its place in a picture."""

from dataclasses import dataclass


class Extent:
    """What follows from a rectangle's corners."""

    __slots__ = ()
    x1: float
    y1: float
    x2: float
    y2: float

    @property
    def width(self) -> float:
        return self.x2 - self.x1

    @property
    def height(self) -> float:
        return self.y2 - self.y1

    @property
    def centre_x(self) -> float:
        return (self.x1 + self.x2) / 2

    @property
    def centre_y(self) -> float:
        return (self.y1 + self.y2) / 2


@dataclass(frozen=True, slots=True)
class Word(Extent):
    """A word, or a phrase that lies within one cell and one line, in pixels of the picture."""

    text: str
    x1: float
    y1: float
    x2: float
    y2: float
    score: float = 1.0
