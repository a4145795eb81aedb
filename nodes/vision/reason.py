"""reason: TableVision's second stage and MMTR's strategy. Steps that cite the anchors, and a program to execute."""

import re
from collections.abc import Sequence

from cellsight.models.vision.families import Sight
from cellsight.nodes.anchors import cell_at, lines_at
from cellsight.nodes.locate import candidates
from cellsight.nodes.overlap import Overlap, clip
from cellsight.nodes.state import NO_GRID, Anchor, Attempt, Focus, Move, State
from cellsight.nodes.tools import NO_TABLE
from cellsight.nodes.vision.instructions import PLAIN_ANSWER, instructed
from cellsight.nodes.vision.locate import name, spell
from cellsight.nodes.vision.tools import VisionTools
from cellsight.tables.errors import ProgramError
from cellsight.tables.layout import Layout
from cellsight.tables.programs import syntax
from cellsight.tables.programs.executor import execute, explain
from cellsight.tables.programs.operations import OPERATIONS
from cellsight.tables.programs.syntax import Call, Column, Constant, Program, Row

_TEXT_WORDS = 12
_PROGRAM = re.compile(r"^\W*Program:[\s*`]*(.+?)[ `]*$", re.I | re.M)


def outline(overlap: Overlap) -> str:
    """The table as a whole: its columns and rows, or the likeliest of a large one."""
    lines = sorted(candidates(overlap), key=lambda line: (isinstance(line, Row), line.index))
    return "\n".join(name([line], overlap.layout) for line in lines)


def prompt(anchors: Sequence[Anchor], layout: Layout, sight: Sight) -> str:
    listed = []
    for number, anchor in enumerate(anchors, 1):
        text = cell.text if (cell := cell_at(anchor, layout)) else anchor.text
        value = f"= {clip(text, _TEXT_WORDS)}" if text and anchor.label == "cell" else ""
        listed.append(
            " ".join(filter(None, (f"#{number}", spell(anchor, sight), name(lines_at([anchor]), layout), value)))
        )
    return "\n".join(listed)


def _steps(term: Program, anchors: Sequence[Anchor], layout: Layout) -> str:
    for number, anchor in enumerate(anchors, 1):
        lines = lines_at([anchor])
        if term == Call("at", tuple(lines)) or [term] == lines or term == Constant(anchor.text or ""):
            return f"#{number}"
    if isinstance(term, Call):
        return OPERATIONS[term.name].wording.format(*(_steps(part, anchors, layout) for part in term.arguments))
    holder = next((number for number, anchor in enumerate(anchors, 1) if term in lines_at([anchor])), None)
    return f"{'column' if isinstance(term, Column) else 'row'} of #{holder}" if holder else explain(term, layout)


def spell_reply(steps: str, program: Program) -> str:
    return f"Steps: {steps}\nProgram: {program}"


def reply(program: Program, anchors: Sequence[Anchor], layout: Layout) -> str:
    return spell_reply(_steps(program, anchors, layout), program)


def parse(written: str) -> Program:
    """The last program that the reply names, or else the reply as a whole."""
    return syntax.parse((_PROGRAM.findall(written) or [written.strip(" `\n")])[-1])


def run(written: str, focus: Focus, layout: Layout) -> Attempt:
    try:
        program = parse(written)
        return Attempt(focus=focus, program=str(program), answer=execute(program, layout).answer)
    except ProgramError as error:
        return Attempt(focus=focus, program="", error=str(error))


def from_pixels(page: int, tools: VisionTools) -> tuple[Attempt, str]:
    """An attempt with no boxes and no grid, and the reply that it came from."""
    focus, sight = Focus(table=NO_GRID, page=page, rows=[], columns=[]), tools.look(page)
    if tools.setting == "zero-shot":  # the papers' baseline: the model states the answer, and nothing is executed
        stated = tools.backend.generate(None, sight, instructed(PLAIN_ANSWER, tools.reading.question))
        written = str(Constant(stated.rpartition("\n")[2].removeprefix("Answer:").strip(" .")))
    else:
        written = tools.ask("direct", sight)
    return run(written, focus, NO_TABLE), written


def reason(state: State, tools: VisionTools) -> Move:
    focus, earlier = state["focus"], state["attempts"]
    assert focus is not None
    if focus.table == NO_GRID and not focus.anchors:
        received, (attempt, written) = "the picture alone", from_pixels(focus.page, tools)
    else:
        layout, sight = tools.reading.layout(focus.table), tools.look(focus.page)
        received = prompt(focus.anchors, layout, sight) or outline(tools.reading.overlaps[focus.table])
        written = tools.ask("reason", sight, received)
        attempt = run(written, focus, layout)
    decided = attempt.error or f"{attempt.program} = {attempt.answer!r}"
    return Move(
        "reflect" if tools.max_rounds else "verdict", {"attempts": [*earlier, attempt]}, received, decided, written
    )
