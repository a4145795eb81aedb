"""Teaches `reason` to write the program, given the question and a shortlist."""

import random

from cellsight.nodes.shortlist import Shortlist, lines_of
from cellsight.tables.errors import ProgramError
from cellsight.tables.programs.syntax import parse
from cellsight.training.config import Config
from cellsight.training.job import Job
from cellsight.training.lessons import imitate_locate, overlap_of
from cellsight.training.mining import Case, plain_cases
from cellsight.training.objectives import WritingLesson
from cellsight.training.script import run_as_script


def teach(case: Case, rng: random.Random) -> WritingLesson | None:
    """Uses the shortlist that `locate` really made, where the case has one."""
    example = case.example
    overlap, program = overlap_of(example), parse(example.program)
    doubt = rng.random() ** (2 if "/" in example.source else 0.5)  # generated questions are easier to locate
    log_odds = case.focus.log_odds if case.focus else imitate_locate(overlap, lines_of(program), doubt, rng)
    shortlist = Shortlist(overlap, log_odds)
    try:
        return WritingLesson(shortlist.prompt(), shortlist.spell(program))
    except ProgramError:  # `locate` missed a line that the program needs
        return None


def train(job: Job, config: Config) -> dict[str, float]:
    pools = plain_cases(job.corpus.solved)
    pools["mined"] = [
        case for cases in job.cases(job.corpus.solved, config.mined, attempt=False).values() for case in cases
    ]
    validation = job.cases(job.corpus.validation, dict.fromkeys(config.mined, 150), attempt=False)
    return job.train("reason", config, teach, pools, validation)


if __name__ == "__main__":
    run_as_script("reason")
