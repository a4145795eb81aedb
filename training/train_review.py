"""Teaches `review` what `reflect` learns, mostly on the questions that the first pass finds hard."""

import random

from cellsight.training.config import Config
from cellsight.training.job import Job
from cellsight.training.mining import Case, is_right, plain_cases
from cellsight.training.script import run_as_script
from cellsight.training.train_reflect import teach

_SETTLED = 0.9  # the likelihood from which a right first answer has little to teach
_SETTLED_KEPT = 0.25


def _is_settled(case: Case) -> bool:
    return case.attempts[0].likelihood >= _SETTLED and is_right(case.attempts[0], case.example)


def train(job: Job, config: Config) -> dict[str, float]:
    corpus, rng = job.corpus, random.Random(0)
    mined = (case for cases in job.cases(corpus.solved, config.mined).values() for case in cases)
    pools = plain_cases(corpus.solved)
    pools["mined"] = [case for case in mined if rng.random() < _SETTLED_KEPT or not _is_settled(case)]
    return job.train("review", config, teach, pools, plain_cases(corpus.validation))


if __name__ == "__main__":
    run_as_script("review")
