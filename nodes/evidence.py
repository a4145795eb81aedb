"""The boxes behind an answer: the cells that its program read, with their headers, rows and columns."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from cellsight.nodes.shortlist import lines_of
from cellsight.nodes.state import Evidence, Label
from cellsight.tables.box import Box
from cellsight.tables.layout import Layout
from cellsight.tables.programs.executor import Outcome
from cellsight.tables.programs.syntax import Program, Row
from cellsight.tables.table import Cell


def _cells(label: Label, cells: Iterable[Cell]) -> Iterator[Evidence]:
    return (Evidence(label=label, page=cell.page, box=cell.box, text=cell.text) for cell in cells)


def _strips(label: Label, cells: Iterable[Cell], text: str) -> Iterator[Evidence]:
    for page, on_page in groupby(cells, key=lambda cell: cell.page):
        yield Evidence(label=label, page=page, box=Box.around(cell.box for cell in on_page), text=text)


def evidence_for(program: Program, outcome: Outcome, layout: Layout) -> list[Evidence]:
    found = list(_cells("cell", outcome.cells))
    printed = set(layout.table.cells)
    for line in lines_of(program):
        at = line.index
        if isinstance(line, Row):
            found += _cells("rowhead", layout.row_heads(at))
            cells = (cell for cell in layout.grid[at] if cell in printed and cell.row_span == 1)
            found += _strips("row", cells, layout.row_path(at))
        else:
            found += _cells("colhead", layout.column_heads(at))
            cells = (row[at] for row in layout.grid if row[at] in printed and row[at].col_span == 1)
            found += _strips("column", cells, layout.column_path(at))
    return list(dict.fromkeys(found))
