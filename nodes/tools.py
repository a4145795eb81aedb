"""What a node works with, besides the state."""

from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

from cellsight.models.backend import Backend
from cellsight.models.calibration import Calibration
from cellsight.nodes.overlap import Overlap
from cellsight.nodes.state import NO_GRID
from cellsight.tables.layout import Layout
from cellsight.tables.table import Table

if TYPE_CHECKING:
    from cellsight.tables.reading.document import Document

NO_TABLE = Layout(Table(()))  # only programs over constants run on it

_layout_of = lru_cache(maxsize=32)(Layout)


class Reading:
    """A question beside the tables that could answer it."""

    def __init__(self, document: Document, tables: tuple[Table, ...], question: str) -> None:
        self.document, self.question = document, question
        overlaps = (Overlap(question, _layout_of(table)) for table in tables)
        self.overlaps = [overlap for overlap in overlaps if overlap.layout.rows]

    def layout(self, table: int) -> Layout:
        return NO_TABLE if table == NO_GRID else self.overlaps[table].layout


@dataclass(frozen=True)
class Tools:
    backend: Backend
    calibration: Calibration
    max_rounds: int
    reading: Reading
