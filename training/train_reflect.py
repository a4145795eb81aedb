"""Teaches `reflect` to tell right programs from wrong ones, mined and injected, and to name the fault."""

import random

from cellsight.nodes import reflect
from cellsight.tables.errors import ProgramError
from cellsight.tables.programs.executor import execute
from cellsight.tables.programs.syntax import parse
from cellsight.training.config import Config
from cellsight.training.evaluation.matching import is_correct
from cellsight.training.job import Job
from cellsight.training.lessons import overlap_of
from cellsight.training.mining import Case, is_right, plain_cases
from cellsight.training.negatives import diagnose, injected
from cellsight.training.objectives import Choice, RankingLesson
from cellsight.training.script import run_as_script

_CHOICES = 4


def teach(case: Case, rng: random.Random) -> RankingLesson | None:
    example = case.example
    overlap = overlap_of(example)
    mistakes = [
        parse(attempt.program) for attempt in case.attempts if not attempt.error and not is_right(attempt, example)
    ]
    choices, right = [], parse(example.program) if example.program else None
    if right:
        choices.append(Choice(reflect.passage(overlap, right, execute(right, overlap.layout)), True))
        mistakes = list(dict.fromkeys(mistakes[: _CHOICES - 1] + injected(right, overlap, rng)))
    elif case.attempts and is_right(case.attempts[0], example):
        return None  # it may be right by accident, and its runners-up teach little alone
    for program in mistakes:
        try:
            outcome = execute(program, overlap.layout)
        except ProgramError:
            continue
        # Half of all wrong programs give the right yes or no.
        if example.answer in ("yes", "no") or not is_correct(outcome.answer, example.answer, example.question, "div"):
            fault = diagnose(program, right) if right else None
            choices.append(Choice(reflect.passage(overlap, program, outcome), False, fault=fault))
        if len(choices) == (_CHOICES if right else 2):
            break
    return RankingLesson(overlap.marked_question, choices) if choices else None


def train(job: Job, config: Config) -> dict[str, float]:
    corpus = job.corpus
    pools = plain_cases(corpus.solved)
    pools["mined"] = [case for cases in job.cases(corpus.learnable, config.mined).values() for case in cases]
    return job.train("reflect", config, teach, pools, plain_cases(corpus.validation))


if __name__ == "__main__":
    run_as_script("reflect")
