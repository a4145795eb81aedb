"""Has a served model write questions, wrong programs and reflections on rendered tables, as MMTR's teacher does.

Each sample is checked by execution. Those that pass go to `taught.jsonl`, which training then reads too.
"""

import argparse
import json
import re
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from tqdm import tqdm

from cellsight.models.vision.backend import MAX_TOKENS, VisionBackend
from cellsight.models.vision.bundle import VisionManifest
from cellsight.models.vision.server import TIMEOUT, ServerBackend
from cellsight.nodes.vision import reason, reflect
from cellsight.nodes.vision.checks import invented_constant, same_answer
from cellsight.nodes.vision.instructions import EXPLANATIONS, LANGUAGE, ON_GRID, instructed
from cellsight.tables.errors import CellsightError, ProgramError, ReplyError
from cellsight.tables.programs.executor import execute
from cellsight.tables.programs.syntax import Program, parse
from cellsight.tables.text import words
from cellsight.training.lessons import layout_of, overlap_of
from cellsight.training.negatives import diagnose
from cellsight.training.rendering.checking import find_fault
from cellsight.training.rendering.descriptions import describe
from cellsight.training.rendering.tags import Tags
from cellsight.training.rendering.trajectories import trace
from cellsight.training.vision.data import TAUGHT_NAME, TEACHER, Drawn, read_rendered

_ASK = f"""Write one question on this table's structure and two that need arithmetic. {LANGUAGE}
{ON_GRID}
Give each as three lines, and work the answer out yourself:
Question: How much higher were sales in the South in 2023 than in 2022?
Program: subtract(at(r3, c2), at(r3, c1))
Answer: 269.5"""
_MISLEAD = f"""Write a program that looks right for this question but has one fault: a neighbouring row or column, \
a wrong number or a misread operation. {LANGUAGE}
{ON_GRID}
Reply with one line that starts with "Program:"."""
_SAMPLE = re.compile(r"Question:[ *]*(.+)\s+\W*Program:[ *`]*(.+?)[ `]*\n\W*Answer:[ *]*(.+)")


class Teacher:
    """Works on one table. `tally` counts what was kept, and why the rest was dropped."""

    def __init__(self, backend: VisionBackend, drawn: Drawn, tally: Counter[str]) -> None:
        self._backend, self._drawn, self._tally = backend, drawn, tally
        self._layout, self._sight = layout_of(drawn.table), backend.show(drawn.picture)
        self._listing = f"{describe(self._layout)}\n{reason.outline(overlap_of(drawn))}"

    def _ask(self, prompt: str) -> str:
        try:
            return self._backend.generate(None, self._sight, prompt)
        except ReplyError:
            self._tally["dropped: no usable reply"] += 1
            return ""

    def _passes(self, kind: str, fault: str | None) -> bool:
        self._tally[f"dropped {kind}: {fault}" if fault else f"kept {kind}"] += 1
        return not fault

    def samples(self) -> Iterator[dict[str, Any]]:
        for question, program, answer in _SAMPLE.findall(self._ask(f"{_ASK}\n{self._listing}")):
            example = replace(self._drawn, question=question.strip(), answer=answer.strip(), program=program)
            if self._passes("question", self._question_fault(example)):
                right = parse(program)
                yield {
                    "file": example.table_id,
                    "source": TEACHER,
                    "question": example.question,
                    "answer": execute(right, self._layout).answer,
                    "program": str(right),
                    "verification": self._reflection(example.question, right, right),
                    "negatives": list(self._negatives(example.question, right)),
                }

    def _question_fault(self, example: Drawn) -> str | None:
        try:
            if invented_constant(parse(example.program), overlap_of(example)):
                return "the program has a value that the question lacks"
            tags = Tags(self._layout)
            return find_fault(trace(example, self._layout, tags), self._layout, tags)
        except ProgramError:
            return "the program cannot run"

    def _negatives(self, question: str, right: Program) -> Iterator[tuple[str, str]]:
        written = self._ask(instructed(_MISLEAD, question, f"{self._listing}\nThe right program: {right}"))
        try:
            wrong = reason.parse(written)
            answers = (execute(program, self._layout).answer for program in (wrong, right))
            fault = "it gives the right answer" if same_answer(next(answers), next(answers)) else None
        except ProgramError:
            fault = "the program cannot run"
        if self._passes("negative", fault):
            yield str(wrong), self._reflection(question, wrong, right)

    def _reflection(self, question: str, program: Program, right: Program) -> str:
        """The teacher's remark on a solution, if its verdict is the true one and its evidence was really read."""
        prompt = instructed(EXPLANATIONS["reflect"], question, reflect.prompt(program, self._layout))
        named, remark = reflect.parse(self._ask(prompt))
        read = (set(words(cell.text)) for cell in execute(program, self._layout).cells if cell.text)
        fault = None
        if named != (None if program == right else diagnose(program, right)):
            fault = "its verdict is not the true one"
        elif program == right and not any(cell <= set(words(remark)) for cell in read):
            fault = "it cites no cell that the program reads"
        return remark if self._passes("reflection", fault) else ""


def teach_folder(backend: VisionBackend, folder: Path, count: int | None = None) -> Counter[str]:
    """Goes through `count` of the tables that have no taught question yet."""
    examples = read_rendered(folder)
    done = {example.table_id for example in examples if example.source == TEACHER}
    waiting = list({example.table_id: example for example in examples if example.table_id not in done}.values())
    tally = Counter[str]()
    with (folder / TAUGHT_NAME).open("a", encoding="utf-8") as taught:
        for drawn in tqdm(waiting[:count], "teaching", mininterval=1, disable=None):
            taught.write("".join(json.dumps(sample) + "\n" for sample in Teacher(backend, drawn, tally).samples()))
            taught.flush()
    return tally


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m cellsight.training.vision.teacher", description=__doc__)
    parser.add_argument("folder", type=Path, metavar="RENDERED", help="a folder that the renderer wrote")
    parser.add_argument("--model", required=True, metavar="NAME")
    parser.add_argument("--server", required=True, metavar="URL", help="its key is CELLSIGHT_API_KEY")
    parser.add_argument("--count", type=int, metavar="N", help="tables (default: all)")
    parser.add_argument("--timeout", type=float, default=TIMEOUT, metavar="SECONDS")
    arguments = parser.parse_args(argv)
    try:
        manifest = VisionManifest.without_adapters(arguments.model)
        backend = ServerBackend(manifest, arguments.server, None, arguments.timeout, MAX_TOKENS)
        tally = teach_folder(backend, arguments.folder, arguments.count)
    except (CellsightError, OSError) as error:
        print(f"cellsight: {error}", file=sys.stderr)
        return 2
    for outcome, count in sorted(tally.items(), reverse=True):
        print(f"{count:7} {outcome}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
