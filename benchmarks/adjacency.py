"""The adjacency-relation measure of the ICDAR 2013 table competition."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import product

from cellsight.tables.table import Cell

Relations = Counter[tuple[str, str, str]]


def normalised(text: str) -> str:
    """Without the differences that a picture does not show: white space, and the kinds of dashes and quotes."""
    text = re.sub(r"[‐-―−]", "-", unicodedata.normalize("NFKC", text).casefold())
    return re.sub(r"\s", "", text).translate(str.maketrans("‘’“”", "''\"\""))


def relations(cells: Iterable[Cell]) -> Relations:
    """Each non-empty cell's text with that of its nearest non-empty neighbours to the right and below."""
    filled = [cell for cell in cells if normalised(cell.text)]
    owners = {
        slot: index
        for index, cell in enumerate(filled)
        for slot in product(range(cell.row, cell.row + cell.row_span), range(cell.col, cell.col + cell.col_span))
    }
    pairs = set()
    for direction, axis in (("right", 0), ("below", 1)):
        previous: dict[int, int] = {}
        for slot, index in sorted(owners.items()):
            if previous.get(slot[axis], index) != index:
                pairs.add((previous[slot[axis]], index, direction))
            previous[slot[axis]] = index
    return Counter((normalised(filled[a].text), normalised(filled[b].text), direction) for a, b, direction in pairs)


@dataclass
class Tally:
    right: int = 0
    found: int = 0
    true: int = 0

    def add(self, found: Counter, true: Counter) -> None:
        self.right += (found & true).total()
        self.found += found.total()
        self.true += true.total()

    @property
    def f1(self) -> float:
        return 2 * self.right / max(self.found + self.true, 1)
