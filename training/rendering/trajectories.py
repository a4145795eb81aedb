"""From an example's program to its trajectory: where to look, what to work out, and the answer."""

from collections.abc import Iterator
from dataclasses import dataclass

from cellsight.nodes.state import Evidence
from cellsight.tables.layout import Layout
from cellsight.tables.programs.executor import execute, explain
from cellsight.tables.programs.syntax import Call, Program, parse
from cellsight.training.example import Answer, Example
from cellsight.training.rendering.categories import categorise
from cellsight.training.rendering.tags import Tags, evidence_of

_POINTERS = {"and", "span", "table", "peers", "parts", "without"}  # they name lines, and work nothing out
_LONGEST_LIST = 12


@dataclass(frozen=True, slots=True)
class Trajectory:
    question: str
    answer: Answer  # the example's own, which the check holds the program to
    program: str
    category: str
    evidence: dict[str, Evidence]  # by tag
    steps: tuple[str, ...]


def trace(example: Example, layout: Layout, tags: Tags) -> Trajectory:
    """`layout` is that of the example's table as it was drawn. Raises `ProgramError` if the program cannot run."""
    program = parse(example.program)
    outcome = execute(program, layout)
    evidence = {tag: region for region in evidence_of(program, outcome, layout) if (tag := tags.name(region))}
    lines = [tag for tag, region in evidence.items() if region.label in ("row", "column")]
    steps = [f"Find {tag}." for tag in lines]
    steps += [_step(term, layout) for term in dict.fromkeys([*_inner_work(program), program])]
    category = categorise(program, outcome, layout)
    return Trajectory(example.question, example.answer, example.program, category, evidence, tuple(steps))


def _inner_work(program: Program) -> Iterator[Program]:
    """The operations inside a program, in the order in which they run."""
    for argument in program.arguments if isinstance(program, Call) else ():
        yield from _inner_work(argument)
        if isinstance(argument, Call) and argument.name not in _POINTERS:
            yield argument


def _step(term: Program, layout: Layout) -> str:
    values = [value.text for value in execute(term, layout).values]
    shown = "; ".join(values) if len(values) <= _LONGEST_LIST else f"{len(values)} values"
    return f"Take {explain(term, layout)}: {shown or 'nothing'}"
