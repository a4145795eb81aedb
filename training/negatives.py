"""Wrong programs, made by injecting one fault into a right one, and the diagnosis of any wrong program."""

import random
from collections.abc import Iterator

from cellsight.models.backend import Fault
from cellsight.nodes.overlap import Overlap
from cellsight.nodes.shortlist import lines_of
from cellsight.tables.programs.syntax import Call, Column, Constant, Program, Row, terms
from cellsight.training.lessons import rivals

_CONFUSED = (
    ("max", "min"),
    ("first", "last", "max"),
    ("next", "previous"),
    ("descending", "ascending"),
    ("over", "under", "at_least", "at_most", "equal"),
    ("sum", "mean", "median", "range", "count", "mode"),
    ("add", "subtract", "multiply"),
    ("subtract", "change", "percent", "divide"),
    ("any", "none"),
    ("row_name", "column_name"),
)
_ORDERED = ("subtract", "divide", "percent", "change", "over", "under", "rate")


def diagnose(wrong: Program, right: Program) -> Fault:
    def found(program: Program, kind: type) -> set[Program]:
        return {term for term in terms(program) if isinstance(term, kind)}

    kinds: tuple[tuple[Fault, type], ...] = (("row", Row), ("column", Column), ("number", Constant))
    return next(
        (fault for fault, kind in kinds if found(right, kind) and found(wrong, kind) - found(right, kind)), "operation"
    )


def _swap(program: Program, old: Program, new: Program) -> Program:
    if program == old:
        return new
    if isinstance(program, Call):
        return Call(program.name, tuple(_swap(argument, old, new) for argument in program.arguments))
    return program


def _nearest_cell(overlap: Overlap, rng: random.Random) -> Program:
    return Call("at", (*rivals(overlap, [], Row, 1, rng), *rivals(overlap, [], Column, 1, rng)))


def _misread_operations(program: Program, rng: random.Random) -> Iterator[Program]:
    for call in (term for term in terms(program) if isinstance(term, Call)):
        if others := [name for group in _CONFUSED if call.name in group for name in group if name != call.name]:
            yield _swap(program, call, Call(rng.choice(others), call.arguments))
        if call.name in _ORDERED:
            yield _swap(program, call, Call(call.name, call.arguments[::-1]))
        if call.arguments and call.name != "at":
            yield _swap(program, call, rng.choice(call.arguments))


def injected(program: Program, overlap: Overlap, rng: random.Random) -> list[Program]:
    """In random order: a wrong or shifted row or column, a wrong number, a misread operation, a needless refusal."""
    named = lines_of(program)
    wrong = [_nearest_cell(overlap, rng)]
    for line in rng.sample(named, min(len(named), 3)):
        wrong += [_swap(program, line, rival) for rival in rivals(overlap, named, type(line), 2, rng)]
    numbers = [Constant(number.text) for number in overlap.numbers]
    if len(numbers) > 1 and (used := [number for number in numbers if number in terms(program)]):
        wrong.append(_swap(program, rng.choice(used), rng.choice(numbers)))
    operations = list(_misread_operations(program, rng))
    wrong += rng.sample(operations, min(len(operations), 3))
    if program == Call("unanswerable"):
        wrong += [_nearest_cell(overlap, rng) for _ in range(3)]
    elif rng.random() < 0.3:
        wrong.append(Call("unanswerable"))
    distinct = [other for other in dict.fromkeys(wrong) if other != program]
    return rng.sample(distinct, len(distinct))
