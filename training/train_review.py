"""Teaches `review` what both `locate` and `reflect` learn, on the lines and programs that the first pass confuses."""

import random
from collections.abc import Iterable

from cellsight.nodes.shortlist import lines_of
from cellsight.tables.programs.syntax import Column, Row, parse
from cellsight.training import train_locate, train_reflect
from cellsight.training.config import Config
from cellsight.training.job import Job
from cellsight.training.lessons import overlap_of, rivals
from cellsight.training.mining import Case, is_right, plain_cases
from cellsight.training.objectives import RankingLesson
from cellsight.training.script import run_as_script

_PROGRAMS = 2  # their contest; those of columns and rows come first
_SETTLED = 0.9  # the likelihood from which a right first answer has little to teach
_SETTLED_KEPT = 0.3


def teach(case: Case, rng: random.Random) -> RankingLesson | None:
    example, lesson = case.example, train_reflect.teach(case, rng)
    if not lesson:
        return None
    choices = [choice._replace(contest=_PROGRAMS) for choice in lesson.choices]
    if example.program:
        overlap, named = overlap_of(example), lines_of(parse(example.program))
        lines = list(named)
        for axis in (Row, Column):
            confused = [line for line in case.focus.log_odds if isinstance(line, axis)] if case.focus else []
            lines += [line for line in confused if line not in named][:3]
            lines += rivals(overlap, named, axis, 1 if confused else 2, rng)
        choices += train_locate.choices(overlap, list(dict.fromkeys(lines)), named, example.answer is not None)
    return RankingLesson(lesson.question, choices)


def hard_cases(cases: Iterable[Case]) -> list[Case]:
    def is_settled(case: Case) -> bool:
        return case.attempts[0].likelihood >= _SETTLED and is_right(case.attempts[0], case.example)

    rng = random.Random(0)
    return [case for case in cases if rng.random() < _SETTLED_KEPT or not is_settled(case)]


def train(job: Job, config: Config) -> dict[str, float]:
    corpus = job.corpus
    pools = plain_cases(corpus.solved)
    pools["mined"] = hard_cases(case for cases in job.cases(corpus.learnable, config.mined).values() for case in cases)
    return job.train("review", config, teach, pools, plain_cases(corpus.validation))


if __name__ == "__main__":
    run_as_script("review")
