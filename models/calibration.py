"""How a bundle turns the signals of an attempt into the chance that its answer is right."""

from collections.abc import Mapping
from typing import Literal

from pydantic import BaseModel

Signal = Literal[
    "reflection",
    "likelihood",
    "probability",
    "correction",
    "first",
    "cell_used",
    "cell_unused",
    "row_used",
    "row_unused",
    "column_used",
    "column_unused",
    "left_over",
    "unknown_words",
    "table_size",
    "lookup",
    "counting",
    "matching",
    "yes_no",
    "several",
    "no_answer",
    "refusal",
    "lookup_cell_used",
    "lookup_cell_unused",
    "lookup_reflection",
    "yes_no_reflection",
    "refusal_cell_unused",
    "table_size_reflection",
    "table_size_likelihood",
    "wordy",
    "wordy_likelihood",
    "refusal_row_unused",
    "refusal_column_unused",
    "refusal_reflection",
    "refusal_unknown_words",
]


class Weighing(BaseModel):
    weights: dict[Signal, float] = {"reflection": 0.5, "likelihood": 0.5}
    bias: float = 0.0

    def log_odds(self, signals: Mapping[str, float]) -> float:
        return self.bias + sum(weight * signals[name] for name, weight in self.weights.items())


class Contest(Weighing):
    """Weighs rival answers against each other."""

    skipped_from: float  # the confidence from which a first answer is accepted without it


class Calibration(Weighing):
    """A logistic model from the signals of `reflect` to the chance that an answer is right."""

    threshold: float = 0.9  # the confidence from which an answer is trusted
    contest: Contest | None = None
    scores: dict[str, float] = {}
