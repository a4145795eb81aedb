import runpy
from itertools import product
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cellsight.training.evaluation.matching import is_correct

SCORER = Path(__file__).parents[4] / "shared" / "tools" / "score.py"

CASES = [
    ("1200", "$1,200", True),
    ("-134", "(134)", True),
    ("−5", "-$5", True),
    ("12.5%", "12.5", True),
    ("4", "4 years", True),
    ("4 years", "4", False),
    ("22.2222", "22.22", True),
    ("22.23", "22.22", False),
    ("3.4", "3", False),
    ("0.3334", "0.333333", True),
    ("0.75", "3/4", True),
    ("15%", "0.15", False),
    ("13:15", "1:15 P.M.", True),
    ("00:05", "12:05 am", True),
    ("90 minutes", "1 hour and 30 minutes", True),
    ("1:30", "1 hour 30 minutes", False),
    ("St. Louis, MO[2]", '"st louis mo"', True),
    ("True", "yes", True),
    (["b", "a"], ["a", "b"], True),
    (["a", "a"], ["a", "b"], False),
    (["a"], "a", True),
    ("a", ["a", "b"], False),
    (None, None, True),
    (None, "0", False),
    ("0", None, False),
]
QUESTIONS = [("Which?", ""), ("What ratio?", ""), ("Which?", "div"), ("Which?", "ranking"), ("Respectively?", "")]


@pytest.mark.parametrize(("answer", "expected", "verdict"), CASES)
def test_answers_are_compared_by_value(answer, expected, verdict):
    assert is_correct(answer, expected, "Which?") is verdict


def test_a_percentage_matches_its_ratio_only_when_a_ratio_is_asked_for():
    assert is_correct("15%", "0.15", "What proportion left?")
    assert is_correct("15%", "0.15", "How many left?", "div")
    assert not is_correct("15", "0.15", "What proportion left?")


def test_order_counts_in_rankings_and_after_respectively():
    assert not is_correct(["b", "a"], ["a", "b"], "Which?", "ranking")
    assert not is_correct(["b", "a"], ["a", "b"], "Who came first and second, respectively?")


@pytest.fixture(scope="module")
def agrees():
    if not SCORER.exists():
        pytest.skip("the reference scorer is not here")
    correct = runpy.run_path(str(SCORER))["correct"]

    def check(answer, expected):
        for question, kind in QUESTIONS:
            reference = correct(answer, {"answer": expected, "question": question, "kind": kind})
            assert is_correct(answer, expected, question, kind) == reference, (answer, expected, question, kind)

    return check


def test_agrees_with_the_reference_on_known_answers(agrees):
    answers = [answer for case in CASES for answer in case[:2]]
    for answer, expected in product(answers, repeat=2):
        agrees(answer, expected)


PIECES = [*"$€()%-+−., /:*'0125", "000", "12", ".005", ":30", "pm", " a.m.", " hour", " minutes", " and ", "[1]", " kg"]


@settings(derandomize=True, deadline=None, max_examples=300)
@given(
    *[st.lists(st.sampled_from(PIECES), max_size=3).map("".join)] * 2, st.sampled_from(["5", "1,200", "0.05", "1:30"])
)
def test_agrees_with_the_reference_on_decorated_numbers(agrees, before, after, core):
    for answer, expected in product([core, before + core, core + after, before + core + after, "-" + core], repeat=2):
        agrees(answer, expected)
