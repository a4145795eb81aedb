"""Teaches `locate` to point at the rows and columns that a question's program names."""

import random

from cellsight.nodes import locate
from cellsight.nodes.overlap import Line
from cellsight.nodes.shortlist import lines_of
from cellsight.tables.programs.syntax import Column, Row, parse
from cellsight.training.config import Config
from cellsight.training.example import Example
from cellsight.training.job import Job
from cellsight.training.lessons import overlap_of, rivals
from cellsight.training.objectives import Choice, RankingLesson
from cellsight.training.script import run_as_script

_RIVALS: dict[type[Line], int] = {Row: 7, Column: 6}


def teach(example: Example, rng: random.Random) -> RankingLesson | None:
    overlap = overlap_of(example)
    named = lines_of(parse(example.program))
    lines = list(named)
    for axis, count in _RIVALS.items():
        # Where no row is named there is little to tell apart, and the time is better spent elsewhere.
        lines += rivals(overlap, named, axis, count if any(isinstance(line, axis) for line in named) else 3, rng)
    if example.answer is None and not named:
        # Such a question still speaks of some lines that are there, so those are not called wrong.
        names = overlap.vocabulary.names
        lines = [line for line in lines if not (names[line] and names[line] <= overlap.asked)]
    choices = [Choice(locate.passage(overlap, line), line in named, isinstance(line, Row)) for line in lines]
    return RankingLesson(overlap.marked_question, choices) if choices else None


def train(job: Job, config: Config) -> dict[str, float]:
    return job.train("locate", config, teach, job.corpus.solved, job.corpus.validation)


if __name__ == "__main__":
    run_as_script("locate")
