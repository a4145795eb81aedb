"""A program as a model without a grid has to write it: over the values that it reads."""

from contextlib import suppress

from cellsight.nodes.tools import NO_TABLE
from cellsight.tables.errors import ProgramError
from cellsight.tables.layout import Layout
from cellsight.tables.programs.executor import execute
from cellsight.tables.programs.syntax import Call, Constant, Program, parse
from cellsight.training.grounding import nested


def over_values(program: Program, layout: Layout) -> Program:
    """Keeps each operation that gives the same on bare values. One that needs the grid becomes its result."""
    outcome = execute(program, layout)
    if isinstance(program, Call):
        with suppress(ProgramError):
            kept = Call(program.name, tuple(over_values(argument, layout) for argument in program.arguments))
            if execute(kept, NO_TABLE).answer == outcome.answer:
                return kept
    if not outcome.values:
        raise ProgramError(f"{program} has no value")
    return parse(nested("and", [str(Constant(value.text)) for value in outcome.values]))
