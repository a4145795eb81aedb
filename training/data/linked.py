"""Programs for HiTab questions, from the cells that annotators linked them to."""

from collections.abc import Iterator

from cellsight.tables.programs.items import Position
from cellsight.training.data.arithmetic import calculations, in_answer_order
from cellsight.training.data.headers import COLUMNS, ROWS, Headers
from cellsight.training.data.hitab import Links
from cellsight.training.data.problem import Problem
from cellsight.training.data.rankings import HIGHEST, LOWEST, rankings, thresholds
from cellsight.training.data.writing import at, constant, gathered, listed
from cellsight.training.example import Example

_EXTREMES = {"max": "max", "greater_than": "max", "min": "min", "less_than": "min"}
_FAR_BEHIND = 1.4  # nearly the worth of one linked header


def from_links(problem: Problem, links: Links) -> Example | None:
    layout = problem.layout

    def inside(position: Position) -> bool:
        return 0 <= position[0] < len(layout.grid) and position[1] in layout.columns

    headers = Headers(problem, [link for link in links.phrases if inside(link[1])])
    tags = links.aggregation
    if cells := [cell for cell in links.answers if inside(cell)]:
        programs = _from_answer_cells(problem, headers, headers.cells_in_question_order(cells), tags)
        return problem.first_accepted(programs, "div" if len(cells) > 1 else "")
    if len(tags) > 1:
        return None
    tag = "".join(tags)
    extreme = next((extreme for ending, extreme in _EXTREMES.items() if tag.endswith(ending)), "")
    quantities = [cell for cell in links.quantities if inside(cell)]
    return (
        problem.first_accepted(thresholds(problem, headers))
        or problem.first_accepted(rankings(problem, headers, extreme, tag.startswith("pair") or tag.endswith("than")))
        or problem.first_accepted(_text_lookups(problem, headers, quantities) if tag == "none" else ())
    )


def _from_answer_cells(
    problem: Problem, headers: Headers, cells: list[Position], tags: tuple[str, ...]
) -> Iterator[str]:
    if len(problem.answers) > 1:
        if "range" in tags and len(cells) > 2:
            together = gathered(cells, problem.layout)
            yield f"and(min({together}), max({together}))"
        else:
            yield from in_answer_order(problem, cells)
        return
    if "counta" in tags:
        yield from thresholds(problem, headers)
        return
    for extreme, cue in (("max", HIGHEST), ("min", LOWEST)):
        if extreme in tags and problem.says(cue):
            row, col = cells[0]
            if len(cells) > 1:
                yield f"{extreme}({gathered(cells, problem.layout)})"
            yield f"{extreme}(r{row})" if headers.is_named(ROWS, row) else f"{extreme}(c{col})"
    if len(cells) > 1 or not _contradicts_links(headers, cells[0]):
        yield from calculations(problem, cells)


def _contradicts_links(headers: Headers, cell: Position) -> bool:
    """Whether the question plainly names another row or column than the annotated answer's."""
    for axis in (ROWS, COLUMNS):
        best = headers.best(axis)
        behind = bool(best) and headers.score(axis, best[0]) - headers.score(axis, cell[axis]) > _FAR_BEHIND
        if behind and cell[axis] in headers.lines(axis) and not headers.is_named(axis, cell[axis]):
            return True
    return False


def _text_lookups(problem: Problem, headers: Headers, quantities: list[Position]) -> Iterator[str]:
    """The answer is a label in the row that the question's other links pick out."""
    layout = problem.layout
    if not (problem.answers and all(problem.answer_cells)):
        return
    printing = [cell for found in problem.answer_cells for cell in found]
    clues = [cell for cell in headers.linked if cell.row in layout.rows and cell not in printing]
    votes = {
        row: sum(cell in layout.grid[row] for cell in clues) + sum(row == other for other, _ in quantities)
        for row in layout.rows
    }
    rows = [row for row in votes if votes[row] == max(votes.values()) > 0]
    found = [
        [(row, cell.col) for cell in cells for row in rows if cell in layout.grid[row]]
        for cells in problem.answer_cells
    ]
    if not all(found):
        for row, col in quantities:
            yield from (f"column_name(equal(r{row}, {number}))" for number in _said(problem, (row, col)))
        return
    row, col = found[0][0]
    if len(found) > 1:
        yield listed([positions[0] for positions in found])
        return
    if not any(cell in layout.grid[row] for cell in clues):
        for position in sorted(quantities):
            for number in _said(problem, position):
                chosen = f"equal(c{position[1]}, {number})"
                yield f"row_name({chosen})" if col == layout.label_column else f"at({chosen}, c{col})"
    yield at((row, col))


def _said(problem: Problem, position: Position) -> list[str]:
    """The question's numbers that a cell prints."""
    value = problem.layout.values[position[0]][position[1]]
    return [constant(number.text) for number in problem.numbers if number.text.rstrip("%") == value.text.rstrip("%")]
