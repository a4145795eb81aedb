"""From an example to a picture, a prompt and a reply, through the nodes' own prompts and reply forms."""

from collections.abc import Callable
from contextlib import suppress
from random import Random
from typing import NamedTuple

from PIL import Image

from cellsight.models.backend import Fault
from cellsight.models.vision.backend import Task
from cellsight.models.vision.families import Sight
from cellsight.nodes.anchors import anchors_on, cell_at, lines_at
from cellsight.nodes.shortlist import lines_of
from cellsight.nodes.state import Anchor
from cellsight.nodes.tools import NO_TABLE
from cellsight.nodes.vision import checks, correct, crop_verify, locate, reason, reflect
from cellsight.nodes.vision.instructions import POOLS, instructed
from cellsight.tables.errors import ProgramError
from cellsight.tables.programs.executor import execute, explain
from cellsight.tables.programs.syntax import Program, parse, terms
from cellsight.training.lessons import overlap_of
from cellsight.training.negatives import diagnose, injected
from cellsight.training.rendering.descriptions import describe
from cellsight.training.vision.data import Caption, Drawn, open_picture
from cellsight.training.vision.values import over_values

Show = Callable[[Image.Image], Sight]

# Shares of the lessons that rehearse the rarer paths through the graph.
_RETRIED = 0.1
_WHOLE_TABLE = 0.2
_GRIDLESS = 0.05
_DESCRIBE = ("Describe this table.", "Transcribe the table, with its headers.", "What does this table hold?")


class Lesson(NamedTuple):
    sight: Sight
    prompt: str
    reply: str


class Mistake(NamedTuple):
    program: Program
    fault: Fault
    step: str


class Tutor:
    """Makes each kind of lesson from one example. Raises `ProgramError` where the example does not suit it."""

    def __init__(self, example: Drawn, show: Show, rng: Random) -> None:
        self.example, self.show, self.rng = example, show, rng
        self.overlap, self.program, self.picture = overlap_of(example), parse(example.program), example.picture
        self.layout, self.sight = self.overlap.layout, show(self.picture)
        self.anchors = self._anchors(self.program)

    def _lesson(self, task: Task, details: str, reply: str, sight: Sight | None = None) -> Lesson:
        prompt = instructed(self.rng.choice(POOLS[task]), self.overlap.question, details)
        return Lesson(sight or self.sight, prompt, reply)

    def _anchors(self, program: Program) -> list[Anchor]:
        """With the texts that a faultless `crop_verify` would read."""
        anchors = anchors_on(execute(program, self.layout).cells, lines_of(program), self.layout, page=1)
        cells = (cell_at(anchor, self.layout) for anchor in anchors)
        return [at.model_copy(update={"text": cell and cell.text}) for at, cell in zip(anchors, cells, strict=True)]

    def _mistake(self, elsewhere: bool = False) -> Mistake:
        """A program that runs and gives another answer; with `elsewhere`, from the wrong place in the table."""
        taught = {parse(program): remark for program, remark in self.example.negatives}
        for wrong in [*self.rng.sample(list(taught), len(taught)), *injected(self.program, self.overlap, self.rng)]:
            with suppress(ProgramError):
                if checks.same_answer(execute(wrong, self.layout).answer, self.example.answer):
                    continue
                if elsewhere and (
                    not lines_of(wrong) or set(lines_of(self.program)) <= set(lines_at(self._anchors(wrong)))
                ):
                    continue
                # The innermost term that the right program lacks.
                step = [wrong, *(term for term in terms(wrong) if term not in terms(self.program))][-1]
                return Mistake(wrong, diagnose(wrong, self.program), taught.get(wrong) or explain(step, self.layout))
        raise ProgramError("every fault leaves the answer right")

    def locate(self) -> Lesson:
        retried = self.rng.random() < _RETRIED
        details = locate.prompt(self._anchors(self._mistake(elsewhere=True).program), self.sight) if retried else ""
        return self._lesson("locate", details, locate.reply(self.anchors, self.layout, self.sight))

    def crop_verify(self) -> Lesson:
        fitting = self.rng.random() < 0.5
        anchors = self.anchors if fitting else self._anchors(self._mistake(elsewhere=True).program)
        crops = self.show(crop_verify.sheet(self.picture, anchors))
        details = crop_verify.prompt(anchors, self.layout)
        return self._lesson("crop_verify", details, crop_verify.reply(anchors, fitting), crops)

    def reason(self) -> Lesson:
        draw, program, anchors, layout = self.rng.random(), self.program, self.anchors, self.layout
        if draw < _WHOLE_TABLE:
            return self._lesson("reason", reason.outline(self.overlap), reason.reply(program, [], layout))
        if draw < _WHOLE_TABLE + _GRIDLESS:
            anchors = [anchor.model_copy(update={"row": None, "col": None}) for anchor in anchors]
            program, layout = over_values(program, layout), NO_TABLE
        return self._lesson(
            "reason", reason.prompt(anchors, layout, self.sight), reason.reply(program, anchors, layout)
        )

    def direct(self) -> Lesson:
        steps = explain(self.program, self.layout)
        return self._lesson("direct", "", reason.spell_reply(steps, over_values(self.program, self.layout)))

    def reflect(self) -> Lesson:
        if self.rng.random() < 0.5:
            program, fault, remark = self._mistake()
            return self._lesson("reflect", reflect.prompt(program, self.layout), reflect.reply(fault, remark))
        evidence = self.example.evidence or "; ".join(cell.text for cell in execute(self.program, self.layout).cells)
        return self._lesson("reflect", reflect.prompt(self.program, self.layout), reflect.reply(None, evidence))

    def correct(self) -> Lesson:
        wrong, fault, step = self._mistake()
        objection = checks.better_line(wrong, self.overlap) or reflect.reply(fault, step)
        details = correct.prompt(self.overlap, str(wrong), objection)
        return self._lesson("correct", details, reason.reply(self.program, [], self.layout))

    def descriptions(self) -> Lesson:
        return Lesson(self.sight, self.rng.choice(_DESCRIBE), describe(self.layout))


def teach(show: Show, source: tuple[str, Drawn | Caption], rng: Random) -> Lesson | None:
    """A lesson in a subject of the mixture, or None where the example cannot give one."""
    subject, example = source
    if isinstance(example, Caption):
        return Lesson(show(open_picture(example.file)), example.prompt, example.reply)
    try:
        lesson: Lesson = getattr(Tutor(example, show, rng), subject)()
    except ProgramError:
        return None
    return lesson
