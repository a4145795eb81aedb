"""TableVision's 13 categories of question, told from the program and the cells that it reads."""

import re

from cellsight.tables.layout import Layout
from cellsight.tables.programs.executor import Outcome
from cellsight.tables.programs.syntax import Call, Program, terms
from cellsight.tables.table import Cell

# Each category, with its cognitive level: 1 is perception, 2 reasoning and 3 analysis.
LEVELS = {
    **dict.fromkeys(("retrieval", "listing", "structure"), 1),
    **dict.fromkeys(("comparison", "arithmetic", "ranking", "counting", "conditional filtering", "verification"), 2),
    **dict.fromkeys(("compositional arithmetic", "multi-hop", "temporal", "cross-hierarchy aggregation"), 3),
}

_TRUTHS = {"any", "none", "both", "linear", "determines"}
_FILTERS = {"over", "under", "at_least", "at_most", "equal", "unequal", "matching"}
_ORDERS = {"max", "min", "descending", "ascending", "mode", "rarest"}
_AGGREGATES = {"sum", "add", "mean", "median"}
_ARITHMETIC = _AGGREGATES | {"range", "subtract", "gap", "multiply", "divide", "percent", "change", "fraction", "rate"}
_OUTLINE = {"title", "headers", "table", "parts", "peers"}
_NEIGHBOURS = {"next", "previous"}
_YEAR = re.compile(r"\b(?:19|20)\d\d\b")


def categorise(program: Program, outcome: Outcome, layout: Layout) -> str:
    """The first category that fits, in the order below. The wording of the question plays no part."""
    operations = _operations(program)
    used, root = set(operations), operations[0] if operations else ""
    sums = sum(name in _ARITHMETIC for name in operations)
    figures = [cell for cell in outcome.cells if cell.row in layout.rows and cell.col != layout.label_column]
    works = bool(sums or used & (_FILTERS | _ORDERS))
    fits = {
        "verification": root in _TRUTHS,
        "structure": bool(used & _OUTLINE) and not works,
        "multi-hop": any(map(_hops, terms(program))),
        "counting": root == "count",
        "cross-hierarchy aggregation": bool(used & _AGGREGATES) and _crosses_groups(figures, layout),
        "compositional arithmetic": sums > 1,
        "temporal": works and _spans_time(figures, layout),
        "arithmetic": sums == 1,
        "comparison": root == "choose" or (bool(used & _ORDERS) and len(figures) == 2),
        "ranking": bool(used & _ORDERS),
        "conditional filtering": bool(used & _FILTERS),
        "listing": len(outcome.values) > 1,
    }
    return next((category for category, holds in fits.items() if holds), "retrieval")


def _operations(program: Program) -> list[str]:
    return [term.name for term in terms(program) if isinstance(term, Call)]


def _hops(term: Program) -> bool:
    """Whether it looks a value up in a row or a column that has to be found first."""
    if not isinstance(term, Call) or term.name != "at":
        return False
    return not (_FILTERS | _ORDERS | _NEIGHBOURS).isdisjoint(_operations(term))


def _crosses_groups(cells: list[Cell], layout: Layout) -> bool:
    row_groups = {layout.parents[cell.row] for cell in cells}
    column_groups = {tuple(layout.column_heads(cell.col)[:-1]) for cell in cells}
    return len(row_groups) > 1 or len(column_groups) > 1


def _spans_time(cells: list[Cell], layout: Layout) -> bool:
    """Whether the cells hold times or dates, or belong to different years."""
    years = {tuple(_YEAR.findall(layout.address(cell.row, cell.col))) for cell in cells}
    return len(years - {()}) > 1 or any(layout.value(cell).kind in ("time", "date") for cell in cells)
