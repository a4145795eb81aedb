"""Runs a program on a table and records the cells that it read."""

from dataclasses import dataclass

from cellsight.tables.errors import ProgramError
from cellsight.tables.layout import Layout
from cellsight.tables.programs.items import MAX_ITEMS, Item, Items, NoValueError, Run
from cellsight.tables.programs.operations import OPERATIONS
from cellsight.tables.programs.syntax import Call, Column, Constant, Program, Row
from cellsight.tables.table import Cell
from cellsight.tables.values import Value, parse_value


@dataclass(frozen=True, slots=True)
class Outcome:
    """`values` is empty where the table holds no answer, and `lack` then says why."""

    values: tuple[Value, ...]
    cells: tuple[Cell, ...]
    lack: str = ""

    @property
    def answer(self) -> str | list[str] | None:
        texts = [value.text for value in self.values]
        return texts[0] if len(texts) == 1 else texts or None


def execute(program: Program, layout: Layout) -> Outcome:
    """Raises `ProgramError` if the program makes no sense on this table."""
    run = Run(layout)
    try:
        items = run.read(_evaluate(program, run))
    except NoValueError as lack:
        return Outcome((), tuple(run.cells), str(lack))
    values = [item.value for item in items]
    if len(set(values)) == 1 and not _lists_by_name(program):  # a tie, or one merged cell met twice
        values = values[:1]
    return Outcome(tuple(values), tuple(run.cells), "" if values else "the table has no value there")


def _lists_by_name(program: Program) -> bool:
    """Whether the program asks for several named things, whose values may happen to be equal."""
    return isinstance(program, Call) and (
        program.name == "and" or (program.name == "at" and any(map(_lists_by_name, program.arguments)))
    )


def _evaluate(program: Program, run: Run) -> Items:
    layout = run.layout
    match program:
        case Constant(text):
            return [Item(parse_value(text))]
        case Row(index) if index < len(layout.grid):
            return run.row(index)
        case Column(index) if index in layout.columns:
            return [run.item(row, index) for row in layout.data_rows]
        case Call(name, arguments):
            items = OPERATIONS[name].apply(run, *(_evaluate(argument, run) for argument in arguments))
            if len(items) > MAX_ITEMS:
                raise ProgramError(f"{name} gives more than {MAX_ITEMS} values")
            return items
    raise ProgramError(f"the table has no {program}")


def explain(program: Program, layout: Layout) -> str:
    """The program in words, with rows and columns called by their header paths."""
    match program:
        case Row(index) if index < len(layout.grid):
            return f"[{layout.row_path(index) or f'row {index}'}]"
        case Column(index) if index in layout.columns:
            return f"[{layout.column_path(index) or f'column {index}'}]"
        case Call(name, arguments):
            return OPERATIONS[name].wording.format(*(explain(argument, layout) for argument in arguments))
    return str(program)
