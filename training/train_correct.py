"""Teaches `correct` to write the right program, given a wrong one and its diagnosis."""

import random

from cellsight.models.backend import FAULTS
from cellsight.nodes import correct
from cellsight.nodes.shortlist import Shortlist
from cellsight.tables.errors import ProgramError
from cellsight.tables.programs.syntax import parse
from cellsight.training.config import Config
from cellsight.training.job import Job
from cellsight.training.lessons import overlap_of
from cellsight.training.mining import Case, is_right
from cellsight.training.negatives import diagnose
from cellsight.training.objectives import WritingLesson
from cellsight.training.script import run_as_script

_MISDIAGNOSED = 0.25  # `reflect` names the wrong fault at times, so its word must not be taken for gospel


def teach(case: Case, rng: random.Random) -> WritingLesson | None:
    example = case.example
    mistakes = [attempt for attempt in case.attempts if not is_right(attempt, example)]
    if not (case.focus and example.program and mistakes):
        return None
    rejected, right = (
        rng.choice(mistakes[:2]) if mistakes[0] != case.attempts[0] else mistakes[0],
        parse(example.program),
    )
    if not rejected.error:
        fault = rng.choice(FAULTS) if rng.random() < _MISDIAGNOSED else diagnose(parse(rejected.program), right)
        rejected = rejected.model_copy(update={"fault": fault})
    shortlist = Shortlist(overlap_of(example), case.focus.log_odds)
    try:
        return WritingLesson(correct.prompt(shortlist, rejected), shortlist.spell(right))
    except ProgramError:  # `locate` missed a line that the right program needs
        return None


def train(job: Job, config: Config) -> dict[str, float]:
    mined = job.cases(job.corpus.learnable, config.mined)
    pools = {name: [case for case in cases if teach(case, random.Random(0))] for name, cases in mined.items()}
    return job.train("correct", config, teach, pools, job.cases(job.corpus.held_out, dict.fromkeys(pools, 100)))


if __name__ == "__main__":
    run_as_script("correct")
