"""Teaches `reason` to write the program, given the question and a shortlist."""

import random

from cellsight.nodes.shortlist import Shortlist, lines_of
from cellsight.tables.errors import ProgramError
from cellsight.tables.programs.syntax import parse
from cellsight.training.config import Config
from cellsight.training.example import Example
from cellsight.training.job import Job
from cellsight.training.lessons import imitate_locate, overlap_of
from cellsight.training.objectives import WritingLesson


def teach(example: Example, rng: random.Random) -> WritingLesson | None:
    overlap, program = overlap_of(example), parse(example.program)
    doubt = rng.random() ** (2 if "/" in example.source else 0.5)
    shortlist = Shortlist(overlap, imitate_locate(overlap, lines_of(program), doubt, rng))
    try:
        return WritingLesson(shortlist.prompt(), shortlist.spell(program))
    except ProgramError:
        return None


def train(job: Job, config: Config) -> dict[str, float]:
    return job.train("reason", config, teach, job.corpus.solved, job.corpus.validation)
