"""Spells programs in their canonical idioms, and knows which ones a small model can write."""

from collections.abc import Sequence

from cellsight.tables.layout import Layout
from cellsight.tables.mentions import alternatives_in, numbers_in, phrase_in
from cellsight.tables.programs.items import Position
from cellsight.tables.programs.syntax import Call, Column, Constant, Program, Row, terms

MOST_ROWS = 5
MOST_COLUMNS = 4
MOST_TERMS = 24
MOST_NUMBERS = 8
FIXED_CONSTANTS = ("0", "1", "2", "100")


def constant(text: str) -> str:
    return str(Constant(text))


def nest(parts: Sequence[str], operation: str = "and") -> str:
    return parts[0] if len(parts) == 1 else f"{operation}({parts[0]}, {nest(parts[1:], operation)})"


def at(position: Position) -> str:
    return f"at(r{position[0]}, c{position[1]})"


def listed(cells: Sequence[Position]) -> str:
    """Several cells, in the order given."""
    rows, columns = (list(dict.fromkeys(lines)) for lines in zip(*cells, strict=True))
    if list(cells) != [(row, col) for row in rows for col in columns]:
        return nest([at(cell) for cell in cells])
    return f"at({nest([f'r{row}' for row in rows])}, {nest([f'c{col}' for col in columns])})"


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


def is_writable(program: Program, question: str, layout: Layout) -> bool:
    """Whether a program is small enough, and takes its constants from the question."""
    parts = list(terms(program))
    rows = {part for part in parts if isinstance(part, Row)}
    columns = {part for part in parts if isinstance(part, Column)}
    if len(parts) > MOST_TERMS or len(rows) > MOST_ROWS or len(columns) > MOST_COLUMNS:
        return False
    numbers = [mention.text for mention in numbers_in(question)[:MOST_NUMBERS]]
    return _is_grounded(program, {*FIXED_CONSTANTS, *numbers, *alternatives_in(question)}, question, layout)


def _is_grounded(program: Program, offered: set[str], question: str, layout: Layout) -> bool:
    match program:
        case Constant(text):
            return text in offered
        case Call("matching", (items, Constant(text))) if (col := _column_of(items)) is not None:
            phrase = phrase_in(question, layout, col)
            return phrase is not None and phrase.text == text and _is_grounded(items, offered, question, layout)
        case Call(_, arguments):
            return all(_is_grounded(argument, offered, question, layout) for argument in arguments)
    return True


def _column_of(program: Program) -> int | None:
    match program:
        case Column(index):
            return index
        case Call("at", (_, columns)):
            return _column_of(columns)
        case Call(_, (first, *_)):
            return _column_of(first)
    return None
