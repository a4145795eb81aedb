"""Spells programs in their canonical idioms."""

from collections.abc import Sequence

from cellsight.tables.layout import Layout
from cellsight.tables.programs.items import Position
from cellsight.tables.programs.syntax import Constant
from cellsight.training.grounding import nested


def constant(text: str) -> str:
    return str(Constant(text))


def at(position: Position) -> str:
    return f"at(r{position[0]}, c{position[1]})"


def listed(cells: Sequence[Position]) -> str:
    """Several cells, in the order given."""
    rows, columns = (list(dict.fromkeys(lines)) for lines in zip(*cells, strict=True))
    if list(cells) != [(row, col) for row in rows for col in columns]:
        return nested("and", [at(cell) for cell in cells])
    return f"at({nested('and', [f'r{row}' for row in rows])}, {nested('and', [f'c{col}' for col in columns])})"


def gathered(cells: Sequence[Position], layout: Layout) -> str:
    """Cells whose order does not matter, as a whole line or a run where they make one."""
    rows, columns = (sorted(set(lines)) for lines in zip(*cells, strict=True))
    if len(columns) == 1 and len(rows) > 3:
        if rows == layout.data_rows:
            return f"c{columns[0]}"
        if rows == [row for row in layout.data_rows if rows[0] <= row <= rows[-1]]:
            return f"at(span(r{rows[0]}, r{rows[-1]}), c{columns[0]})"
    if len(rows) == 1 and len(columns) > 2:
        if len(columns) > 3 and columns == layout.data_columns:
            return f"r{rows[0]}"
        if columns[-1] - columns[0] == len(columns) - 1:
            return f"at(r{rows[0]}, span(c{columns[0]}, c{columns[-1]}))"
    return listed(cells)
