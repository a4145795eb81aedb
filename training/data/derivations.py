"""Programs for TAT-QA questions, from derivations such as `(44.1-56.7)/56.7`."""

import ast
import re
from collections.abc import Iterator
from fractions import Fraction
from itertools import chain, combinations, islice, product

from cellsight.tables.programs.items import Position
from cellsight.training.data.arithmetic import calculations, ratio_operation, total
from cellsight.training.data.headers import COLUMNS, ROWS, Headers
from cellsight.training.data.problem import Problem
from cellsight.training.data.writing import at, constant, gathered
from cellsight.training.example import Example
from cellsight.training.grounding import nested

_OPERATIONS = {ast.Add: "add", ast.Sub: "subtract", ast.Mult: "multiply", ast.Div: "divide"}
_MOST_READINGS = 500
_ALIGNED = 0.4


def from_derivation(problem: Problem, derivation: str) -> Example | None:
    formula = re.sub(r"[$€£,%]|million|thousand|billion", "", derivation).translate(str.maketrans("[]–", "()-"))
    try:
        tree = _simplified(ast.parse(formula.strip(), mode="eval").body)
    except SyntaxError, ValueError:
        return None
    headers = Headers(problem)
    places = _locate(problem, headers, list(dict.fromkeys(_operands(tree))))
    if not places:
        return None
    cells = headers.cells_in_question_order(places.values())
    written = (
        _spell(problem, headers, tree, places, ratio, sizes) for sizes in (False, True) for ratio in _ratios(problem)
    )
    # With minus signs in play, the wrong way round can give the right answer, so the derivation's order comes first.
    signed = any((problem.layout.values[row][col].number or 0) < 0 for row, col in cells)
    if signed and isinstance(tree, tuple) and tree[0] == "subtract":
        return problem.first_accepted(chain(written, calculations(problem, cells)), "div")
    return problem.first_accepted(chain(calculations(problem, cells), written), "div")


def _ratios(problem: Problem) -> Iterator[str]:
    yield from (ratio_operation(problem), "percent", "divide")


# A formula is a number, or an operation with its operands.
Formula = Fraction | tuple[str, list["Formula"]]


def _simplified(node: ast.expr) -> Formula:
    """The formula without its minus signs, which the cells supply, and with means and changes recognised."""
    match node:
        case ast.Constant(int() | float() as number):
            return Fraction(str(number))
        case ast.UnaryOp(_, operand):
            return _simplified(operand)
        case ast.BinOp(left, operator, right) if type(operator) in _OPERATIONS:
            return _combined(_OPERATIONS[type(operator)], _simplified(left), _simplified(right))
    raise ValueError("not arithmetic")


def _combined(operation: str, left: Formula, right: Formula) -> Formula:
    match operation, left:
        case "add", ("add", addends):
            return "add", [*addends, right]
        case "divide", ("add", addends) if right == len(addends):
            return "mean", addends
        case "divide", ("subtract", [end, start]) if start == right:
            return "change", [end, start]
        case "subtract", ("divide", [end, start]) if right == 1:
            return "change", [end, start]
        case "multiply", ("divide" | "change", _) if right == 100:
            return left
    return operation, [left, right]


def _operands(formula: Formula) -> Iterator[Fraction]:
    if isinstance(formula, Fraction):
        yield formula
    else:
        for part in formula[1]:
            yield from _operands(part)


def _locate(problem: Problem, headers: Headers, numbers: list[Fraction]) -> dict[Fraction, Position]:
    """A cell for each number: those that the question names and that line up. Empty if two choices tie."""
    layout = problem.layout
    figures = {(row, col): layout.values[row][col].number for row in layout.rows for col in layout.columns[1:]}
    options = {number: [at for at, figure in figures.items() if figure in (number, -number)] for number in numbers}
    options = {number: cells for number, cells in options.items() if cells}
    worth = {
        cell: headers.score(ROWS, cell[0]) + headers.score(COLUMNS, cell[1])
        for cells in options.values()
        for cell in cells
    }

    def score(cells: tuple[Position, ...]) -> float:
        aligned = sum(a[0] == b[0] or a[1] == b[1] for a, b in combinations(cells, 2))
        return sum(worth[cell] for cell in cells) + _ALIGNED * aligned

    best, *others = sorted(islice(product(*options.values()), _MOST_READINGS), key=score, reverse=True)
    if others and score(others[0]) == score(best):
        return {}
    return dict(zip(options, best, strict=True))


def _spell(
    problem: Problem, headers: Headers, formula: Formula, places: dict[Fraction, Position], ratio: str, sizes: bool
) -> str:
    def spell(part: Formula) -> str:
        if isinstance(part, Fraction):
            if part not in places:
                return constant(f"{float(part):.10g}")
            row, col = places[part]
            negative = (problem.layout.values[row][col].number or 0) < 0
            return f"abs({at((row, col))})" if sizes and negative else at((row, col))
        operation, operands = part
        cells = [places[one] for one in operands if isinstance(one, Fraction) and one in places]
        if operation in ("add", "mean") and len(set(cells)) == len(operands) and not sizes:
            cells = headers.cells_in_question_order(cells)
            return total(problem, cells) if operation == "add" else f"mean({gathered(cells, problem.layout)})"
        spelled = [spell(one) for one in operands]
        if operation == "mean" or len(spelled) > 2:
            return f"{'mean' if operation == 'mean' else 'sum'}({nested('and', spelled)})"
        return f"{ratio if operation == 'divide' else operation}({', '.join(spelled)})"

    return spell(formula)
