"""reflect: MMTR's verification, between exact checks. The model's word can reject an answer, but never verify one."""

import re
from collections.abc import Iterator

from cellsight.models.backend import FAULTS, Fault
from cellsight.nodes.overlap import clip
from cellsight.nodes.state import NO_GRID, Attempt, Move, State, best_attempt
from cellsight.nodes.verdict import UNCHECKED
from cellsight.nodes.vision import checks
from cellsight.nodes.vision.reason import from_pixels
from cellsight.nodes.vision.tools import TRUSTED, VisionTools
from cellsight.tables.layout import Layout
from cellsight.tables.programs import syntax
from cellsight.tables.programs.executor import execute, explain
from cellsight.tables.programs.syntax import Program

_CHECKS = 7
_REMARK_WORDS = 30
_UNREAD = "no grid was read, so the values rest on the model's reading alone"


def prompt(program: Program, layout: Layout) -> str:
    answer = "; ".join(value.text for value in execute(program, layout).values) or "none"
    return f"Solution: {explain(program, layout)}\nAnswer: {clip(answer, _REMARK_WORDS)}"


def reply(fault: Fault | None, remark: str) -> str:
    """The remark is the evidence for a right solution, or the step at which a wrong one fails."""
    return f"{f'wrong {fault}' if fault else 'correct'}: {clip(remark, _REMARK_WORDS)}"


def parse(written: str) -> tuple[Fault | None, str]:
    """The fault and the remark. Anything but a plain "correct" is a rejection."""
    verdict, _, remark = written.partition("\n")[0].partition(":")
    if re.fullmatch(r"\W*correct\W*", verdict, re.I):
        return None, remark.strip()
    return next((fault for fault in FAULTS if fault in verdict.lower()), "operation"), remark.strip()


class _Review:
    """Checks one attempt, and stops at the first objection."""

    def __init__(self, attempt: Attempt, pixel_attempt: Attempt | None, tools: VisionTools) -> None:
        self.attempt, self.pixel_attempt, self.tools = attempt, pixel_attempt, tools
        self.mendable = True  # by another program

    def judged(self) -> Attempt:
        if self.attempt.error:
            update = {"confidence": 0.0, "objection": f"the program cannot run: {self.attempt.error}"}
        else:
            failed = ((passed, objection) for passed, objection in enumerate(self._objections()) if objection)
            passed, objection = next(failed, (_CHECKS, ""))
            update = {"confidence": UNCHECKED * passed / _CHECKS if objection else TRUSTED, "objection": objection}
        return self.attempt.model_copy(update=update)

    def _objections(self) -> Iterator[str]:
        reading, focus = self.tools.reading, self.attempt.focus
        layout, program = reading.layout(focus.table), syntax.parse(self.attempt.program)
        if focus.table == NO_GRID or self.attempt.answer is None:
            yield self._model_objection(program, layout)
            self.mendable = False
            yield _UNREAD if focus.table == NO_GRID else "the program finds no answer"
        overlap, outcome = reading.overlaps[focus.table], execute(program, layout)
        yield checks.unfitting_outcome(outcome, reading.question)
        yield checks.invented_constant(program, overlap)
        yield checks.better_line(program, overlap)
        yield self._model_objection(program, layout)
        yield checks.unlocated_line(program, focus.anchors, layout)
        self.mendable = False
        yield checks.doubtful_reading(outcome.cells, focus.anchors, reading, layout)
        self.mendable = True
        # A second route to the answer, which shares neither the boxes nor the grid.
        if self.pixel_attempt is None or self.pixel_attempt.focus.page != focus.page:
            self.pixel_attempt, _ = from_pixels(focus.page, self.tools)
        second = self.pixel_attempt.answer
        agreed = second is not None and checks.same_answer(self.attempt.answer, second)
        yield "" if agreed else f"from the picture alone, the model answers {second!r}"

    def _model_objection(self, program: Program, layout: Layout) -> str:
        sight = self.tools.look(self.attempt.focus.page)
        fault, remark = parse(self.tools.ask("reflect", sight, prompt(program, layout)))
        return reply(fault, remark or "no reason given") if fault else ""


def reflect(state: State, tools: VisionTools) -> Move:
    *earlier, fresh = state["attempts"]
    review = _Review(fresh, state["pixel_attempt"], tools)
    attempt = review.judged()
    attempts = [*earlier, attempt]
    update = {
        "attempts": attempts,
        "objection": best_attempt(attempts).objection,
        "pixel_attempt": review.pixel_attempt,
    }
    if not attempt.objection:
        why = "it passed every check, and the picture alone gives the same answer"
        return Move("verdict", update, fresh.program, f"accepted {fresh.program}", why)
    more = review.mendable and state["rounds"] < tools.max_rounds
    return Move("correct" if more else "verdict", update, fresh.program, f"rejected {fresh.program}", attempt.objection)
