"""What operations work on. Every operation takes lists of items and gives one."""

from dataclasses import dataclass, field
from fractions import Fraction

from cellsight.tables.errors import ProgramError
from cellsight.tables.layout import Layout
from cellsight.tables.table import Cell
from cellsight.tables.values import SCALE_WORDS, Value

MAX_ITEMS = 200_000
_SCALES = SCALE_WORDS | {"m", "b"}  # alone these may be units, but "£4m" beside "£1bn" is not

Position = tuple[int, int]


class NoValueError(ProgramError):
    """The program is sound, but the table holds nothing where it looks."""


@dataclass(frozen=True, slots=True)
class Item:
    """A value, with the grid position that it belongs to, if any."""

    value: Value
    position: Position | None = None
    cell: Cell | None = None  # set while the value is still that cell's own
    rivals: tuple[Position, ...] = ()  # what it was picked from, which decides the header that names it

    @property
    def number(self) -> Fraction:
        if self.value.number is None:
            cause = "is ambiguous: the day or the month may come first" if self.value.kind == "date" else "is no number"
            raise ProgramError(f"{self.value.text!r} {cause}")
        return self.value.number

    @property
    def place(self) -> Position:
        if self.position is None:
            raise ProgramError(f"{self.value.text!r} is not in a row or a column")
        return self.position


Items = list[Item]


@dataclass
class Run:
    """One execution: the table, and the cells whose values were read so far."""

    layout: Layout
    cells: dict[Cell, None] = field(default_factory=dict)

    def item(self, row: int, col: int) -> Item:
        return Item(self.layout.values[row][col], (row, col), self.layout.grid[row][col])

    def row(self, row: int) -> Items:
        return [self.item(row, col) for col in self.layout.data_columns]

    def read(self, items: Items) -> Items:
        """The items that hold a value. All of them become evidence."""
        self.cells.update((item.cell, None) for item in items if item.cell)
        return [item for item in items if item.value.kind != "missing"]

    def ordered(self, items: Items) -> Items:
        """The items that can be put in order: those of the commonest kind with a position on a line."""
        present = self.read(items)
        if not present:
            raise NoValueError("the table has no value there")
        placed = [item for item in present if item.value.number is not None or item.value.kind == "date"]
        if not placed:
            raise ProgramError(f"{present[0].value.text!r} is no number")
        lines = [_line(item.value) for item in placed]
        commonest = max(dict.fromkeys(lines), key=lines.count)
        chosen = [item for item, line in zip(placed, lines, strict=True) if line == commonest]
        same_scale(chosen)
        return chosen

    def amounts(self, items: Items) -> Items:
        """The items that arithmetic can use."""
        chosen = [item for item in self.ordered(items) if item.value.kind != "text"]
        if not chosen:
            raise ProgramError("there is text where a number is needed")
        return chosen

    def one(self, items: Items) -> Item:
        chosen = self.amounts(items)
        if len(chosen) > 1:
            raise ProgramError(f"there are {len(chosen)} values where one is needed")
        return chosen[0]


def _line(value: Value) -> str:
    return "number" if value.kind == "text" else value.kind


def same_scale(items: Items) -> None:
    """Refuses to treat "2 million" and "3 billion" as 2 and 3."""
    scales = {word for item in items for word in item.value.unit.casefold().split() if word in _SCALES}
    if len(scales) > 1:
        raise ProgramError(f"the values are in different scales: {', '.join(sorted(scales))}")


def pairs(left: Items, right: Items) -> list[tuple[Item, Item]]:
    """Matches two lists item by item, or each item of one with the only item of the other."""
    if not left or not right:
        return []
    if len(left) != len(right) and 1 not in (len(left), len(right)):
        raise ProgramError(f"{len(left)} values cannot be matched with {len(right)}")
    size = max(len(left), len(right))
    return list(zip(left * (size // len(left)), right * (size // len(right)), strict=True))
