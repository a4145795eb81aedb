"""The automatic check: a trajectory's program, boxes and answer must agree."""

from copy import copy

from cellsight.tables.errors import InputError, ProgramError
from cellsight.tables.layout import Layout
from cellsight.tables.programs.executor import execute
from cellsight.tables.programs.syntax import parse
from cellsight.tables.table import Cell
from cellsight.tables.values import parse_value
from cellsight.training.evaluation.matching import is_correct
from cellsight.training.rendering.tags import Tags
from cellsight.training.rendering.trajectories import Trajectory


def find_fault(trajectory: Trajectory, layout: Layout, tags: Tags) -> str | None:
    """Why the trajectory must be dropped, or None."""
    try:
        program = parse(trajectory.program)
        outcome = execute(program, layout)
        if not is_correct(outcome.answer, trajectory.answer, trajectory.question):
            return "the program gives another answer"
        regions = trajectory.evidence.values()
        if any(tags.align(tag) != region.box for tag, region in trajectory.evidence.items()):
            return "a box is not where its tag points"
        if any(box.x1 == box.x2 or box.y1 == box.y2 for box in (region.box for region in regions)):
            return "a box has no area"
        marked = {(region.box, region.text) for region in regions if region.label == "cell"}
        if not marked:
            return "no cell is evidence"
        boxed = {cell for cell in layout.table.cells if (cell.box, cell.text) in marked}
        if len(boxed) != len(marked) or not boxed <= set(outcome.cells):
            return "a box marks something that the program does not read"
        if execute(program, _showing_only(boxed, layout)).answer != outcome.answer:
            return "the answer does not follow from the boxes"
    except ProgramError, InputError:
        return "the program or a tag does not fit the table"
    return None


def _showing_only(cells: set[Cell], layout: Layout) -> Layout:
    """The layout with every other value blanked. It keeps the groups and totals that a run has worked out."""
    masked, blank = copy(layout), parse_value("")
    masked.values = [[layout.value(cell) if cell in cells else blank for cell in row] for row in layout.grid]
    return masked
