"""Reads cells a second time from the pixels. When two readings disagree, neither wins."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import TYPE_CHECKING

from cellsight.tables.layout import Layout
from cellsight.tables.table import Cell
from cellsight.tables.values import parse_value

if TYPE_CHECKING:
    from cellsight.tables.reading.document import Document

MOST_REREAD = 120  # cells; an answer that rests on more is not verified
_SAME_WORDING = 0.8


def _agree(cell: Cell, second: str, layout: Layout) -> bool:
    first, again = layout.value(cell), parse_value(second, layout.notation)
    if "missing" in (first.kind, again.kind):
        return first.kind == again.kind
    if first.kind == again.kind != "text":
        return first.number == again.number
    one, other = ("".join(filter(str.isalnum, text.casefold())) for text in (cell.text, second))
    if first.number is not None and list(filter(str.isdigit, one)) != list(filter(str.isdigit, other)):
        return False
    return SequenceMatcher(None, one, other).ratio() >= _SAME_WORDING


def dispute(document: Document, layout: Layout, cells: Sequence[Cell]) -> str:
    """The first disagreement between two readings of the cells, in words, or ""."""
    for cell, second in zip(cells, document.reread(cells), strict=True):
        if not _agree(cell, second, layout):
            return f"{layout.address(cell.row, cell.col)} was read as {cell.text!r} and then as {second!r}"
    return ""
