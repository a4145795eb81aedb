"""Teaches `crop_verify` to tell the cells that a program reads from their near misses."""

import random

from cellsight.nodes import crop_verify
from cellsight.nodes.shortlist import lines_of
from cellsight.tables.programs.executor import execute
from cellsight.tables.programs.syntax import Column, Row, parse
from cellsight.training.config import Config
from cellsight.training.example import Example
from cellsight.training.job import Job
from cellsight.training.lessons import overlap_of, rivals
from cellsight.training.objectives import Choice, RankingLesson
from cellsight.training.script import run_as_script


def teach(example: Example, rng: random.Random) -> RankingLesson | None:
    overlap, program = overlap_of(example), parse(example.program)
    named = lines_of(program)
    read = [(cell.row, cell.col) for cell in execute(program, overlap.layout).cells]
    right = [(row, col) for row, col in read if row in overlap.layout.rows]
    rows = [line.index for line in rivals(overlap, named, Row, 3, rng) if line.index in overlap.layout.rows]
    columns = [line.index for line in rivals(overlap, named, Column, 2, rng)]
    if right:
        row, col = rng.choice(right)
        cells = [(row, col), *((other, col) for other in rows), *((row, other) for other in columns)]
        cells = [cells[0], *(cell for cell in cells[1:] if cell not in right)]
    else:
        cells = [(row, col) for row in rows[:2] for col in columns]
    choices = [Choice(crop_verify.passage(overlap, *cell), cell in right) for cell in cells]
    return RankingLesson(overlap.marked_question, choices) if choices else None


def train(job: Job, config: Config) -> dict[str, float]:
    return job.train("crop_verify", config, teach, job.corpus.solved, job.corpus.validation)


if __name__ == "__main__":
    run_as_script("crop_verify")
