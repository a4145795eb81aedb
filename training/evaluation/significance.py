"""Whether a difference between paired answers is more than chance."""

import math
from collections.abc import Sequence

import numpy as np

from cellsight.training.evaluation.marking import SEED

RESAMPLES = 10_000


def mcnemar(fixed: int, broken: int) -> float:
    """The two-sided p-value of McNemar's exact test."""
    changed = fixed + broken
    tail = sum(math.comb(changed, count) for count in range(min(fixed, broken) + 1))
    return min(1.0, 2 * tail / 2**changed)


def bootstrap_interval(values: Sequence[int]) -> tuple[float, float]:
    """The 95% percentile interval of the mean."""
    levels, counts = np.unique(values, return_counts=True)
    # Drawing how often each level comes up equals resampling the values, in constant memory.
    draws = np.random.default_rng(SEED).multinomial(len(values), counts / len(values), RESAMPLES)
    low, high = np.percentile(draws @ levels / len(values), [2.5, 97.5])
    return float(low), float(high)
