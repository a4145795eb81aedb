"""The calculations that a question could ask for on some given cells, likeliest first."""

from collections.abc import Iterator, Sequence
from itertools import permutations

from cellsight.tables.programs.items import Position
from cellsight.training.data.problem import Problem
from cellsight.training.data.writing import at, gathered, listed

PERCENTAGE = r"percent\w*|per cent|%|proportion|share|rate|margin|growth|portion"
AVERAGE = r"average|mean"
CHANGE = r"chang\w+|increas\w+|decreas\w+|declin\w+|gr[eo]w\w*|r[io]se|f[ae]ll|drop\w*|more|less|higher|lower|differ\w*"
_TIMES = r"times|ratio|fold"
_UNDIRECTED = r"difference|gap|differ|apart"
_DIRECTED = r"than|from|chang\w+|increas\w+|decreas\w+"


def calculations(problem: Problem, cells: Sequence[Position]) -> Iterator[str]:
    """`cells` are in the question's order. Forms that ignore a printed minus sign come last."""
    layout = problem.layout
    negative = [(layout.values[row][col].number or 0) < 0 for row, col in cells]
    sizes = [f"abs({at(cell)})" if minus else at(cell) for cell, minus in zip(cells, negative, strict=True)]
    if len(cells) == 1:
        yield from (at(cells[0]), sizes[0])
        return
    together = gathered(cells, layout)
    signed = [f"mean({together})"]
    if len(cells) == 2:
        signed = [*on_two(problem, at(cells[0]), at(cells[1])), *signed]
    else:
        signed.append(f"sum({together})")
    yield from signed
    if any(negative) and len(cells) == 2:
        yield from on_two(problem, sizes[0], sizes[1])
    yield from (f"abs({program})" for program in signed)
    if any(negative):
        yield from (f"mean(abs({together}))", f"sum(abs({together}))")
    if len(cells) > 2:
        yield from _shares_of_one(problem, cells)


def on_two(problem: Problem, first: str, second: str) -> Iterator[str]:
    if problem.says(_UNDIRECTED) and not problem.says(_DIRECTED):
        yield f"gap({first}, {second})"
    for operation in ("subtract", ratio_operation(problem), "change", "divide", "percent"):
        yield from (f"{operation}({a}, {b})" for a, b in permutations((first, second)))
    yield from (f"add({first}, {second})", f"multiply({first}, {second})")


def ratio_operation(problem: Problem) -> str:
    return "percent" if problem.says(PERCENTAGE) and not problem.says(_TIMES) else "divide"


def total(problem: Problem, cells: Sequence[Position]) -> str:
    if len(cells) <= 2:
        return f"add({at(cells[0])}, {at(cells[1])})" if len(cells) == 2 else at(cells[0])
    return f"sum({gathered(cells, problem.layout)})"


def _shares_of_one(problem: Problem, cells: Sequence[Position]) -> Iterator[str]:
    """Several cells together, as a share of another or of them all."""
    ratio = ratio_operation(problem)
    for one in cells:
        others = total(problem, [cell for cell in cells if cell != one])
        yield from (f"{ratio}({others}, {at(one)})", f"{ratio}({at(one)}, {total(problem, cells)})")


def in_answer_order(problem: Problem, cells: Sequence[Position]) -> Iterator[str]:
    """The cells as a list, one for each part of the answer."""
    printing = ({(cell.row, cell.col) for cell in found} for found in problem.answer_cells)
    chosen: list[Position] = []
    for positions in printing:
        chosen += [cell for cell in cells if cell in positions and cell not in chosen][:1]
    if len(chosen) == len(problem.answers) > 1:
        yield listed(chosen if problem.says("respective(?:ly)?") else [cell for cell in cells if cell in chosen])
    elif len(cells) == len(problem.answers) > 1:
        yield f"abs({listed(cells)})"
