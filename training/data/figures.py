"""Programs for questions on tables of figures, where rows and columns are named by their headers."""

from collections.abc import Iterator
from itertools import combinations

from cellsight.tables.programs.items import Position
from cellsight.tables.values import parse_value
from cellsight.training.data.arithmetic import AVERAGE, CHANGE, PERCENTAGE, calculations, in_answer_order
from cellsight.training.data.headers import COLUMNS, NAMED, ROWS, Headers
from cellsight.training.data.problem import Problem
from cellsight.training.data.rankings import HIGHEST, LOWEST, rankings, thresholds
from cellsight.training.data.writing import at
from cellsight.training.example import Example

_CLOSE = 0.6
_MOST_LINES = 3
_CALCULATION = rf"{AVERAGE}|{CHANGE}|{PERCENTAGE}|ratio|times|total|sum|combined|together"


def from_headers(problem: Problem) -> Example | None:
    headers = Headers(problem)
    searches = (thresholds, rankings, _lookups, _members, _calculations)
    return problem.first_accepted(program for search in searches for program in search(problem, headers))


def _lookups(problem: Problem, headers: Headers) -> Iterator[str]:
    layout = problem.layout

    def score(cell: Position) -> float:
        return headers.score(ROWS, cell[0]) + headers.score(COLUMNS, cell[1])

    chosen: list[Position] = []
    for found in problem.answer_cells:
        cells = [(cell.row, cell.col) for cell in found if cell.row in layout.rows and cell.col > layout.label_column]
        cells = sorted((cell for cell in cells if cell not in chosen and _is_meant(headers, cell)), key=score)
        if not cells or (len(problem.answers) == 1 and any(score(cell) == score(cells[-1]) for cell in cells[:-1])):
            return
        chosen.append(cells[-1])
    if len(chosen) > 1:
        yield from in_answer_order(problem, headers.cells_in_question_order(chosen))
    elif chosen and (not problem.says(f"{HIGHEST}|{LOWEST}") or headers.is_named(COLUMNS, chosen[0][1])):
        yield at(chosen[0])


def _members(problem: Problem, headers: Headers) -> Iterator[str]:
    """The labels under a heading that the question names."""
    layout = problem.layout
    for row in sorted(layout.sections) if len(problem.answers) > 1 else ():
        if headers.overlap(layout.grid[row][0].text) >= NAMED:
            yield f"at(parts(r{row}), c{layout.label_column})"


def _is_meant(headers: Headers, cell: Position) -> bool:
    """Whether the question names a cell's row or column, and no other much better."""
    close = all(cell[axis] in headers.best(axis, margin=2 * _CLOSE) for axis in (ROWS, COLUMNS))
    return close and (headers.is_named(ROWS, cell[0]) or headers.is_named(COLUMNS, cell[1]))


def _calculations(problem: Problem, headers: Headers) -> Iterator[str]:
    """Arithmetic on the few best-named cells, for an answer with too many digits to be met by chance."""
    if len(problem.answers) != 1 or not problem.says(_CALCULATION) or problem.answer_cells[0]:
        return
    answer = parse_value(problem.answers[0])
    if answer.kind != "number" or sum(map(str.isdigit, answer.text.strip("-0."))) < 2:
        return
    rows, columns = (
        [line for line in headers.best(axis, margin=_CLOSE) if headers.is_named(axis, line)][:_MOST_LINES]
        for axis in (ROWS, COLUMNS)
    )
    lines = [[(row, col) for col in columns] for row in rows[:1]] + [
        [(row, col) for row in rows] for col in columns[:1]
    ]
    for line in lines:
        for size in range(2, len(line) + 1):
            for cells in combinations(line, size):
                yield from calculations(problem, headers.cells_in_question_order(cells))
