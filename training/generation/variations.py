"""Changes to a finished table: turning it on its side, and taking away what a question asks for."""

from dataclasses import replace

from cellsight.tables.programs.syntax import Call, Column, Program, Row
from cellsight.tables.table import Table
from cellsight.tables.text import content_words

_OTHER_AXIS = {"row_name": "column_name", "column_name": "row_name"}


def transposed(table: Table) -> Table:
    cells = (
        replace(cell, row=cell.col, col=cell.row, row_span=cell.col_span, col_span=cell.row_span)
        for cell in table.cells
    )
    return replace(table, cells=tuple(sorted(cells, key=lambda cell: (cell.row, cell.col))))


def transposed_program(program: Program) -> Program:
    match program:
        case Row(index):
            return Column(index)
        case Column(index):
            return Row(index)
        case Call(name, arguments):
            turned = tuple(map(transposed_program, arguments))
            return Call(_OTHER_AXIS.get(name, name), turned[::-1] if name == "at" else turned)
    return program


def without_line(table: Table, line: Row | Column) -> Table:
    cells = []
    for cell in table.cells:
        start, span = (cell.row, cell.row_span) if isinstance(line, Row) else (cell.col, cell.col_span)
        start, span = start - (start > line.index), span - (start <= line.index < start + span)
        if span and isinstance(line, Row):
            cells.append(replace(cell, row=start, row_span=span))
        elif span:
            cells.append(replace(cell, col=start, col_span=span))
    return replace(table, cells=tuple(cells))


def mentions(table: Table, name: str) -> bool:
    """Whether any one cell, or the title, holds all the words of a name."""
    wanted = content_words(name)
    return any(wanted <= content_words(text) for text in (table.title, *(cell.text for cell in table.cells)))
