import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pictures import ANSWER, QUESTION
from scripted import LOOKUP, SURE, Scripted

from cellsight import Agent, teams
from cellsight.models.calibration import Calibration, Contest
from cellsight.nodes.confidence import contest
from cellsight.nodes.state import Attempt, Focus

WRONG_COLUMN = "at B Z"
CONTESTED = Calibration(weights={"reflection": 1}, contest=Contest(weights={"reflection": 1}, skipped_from=0.97))
UNSURE = 3.0  # above the threshold for trust, and below that for skipping the contest


@pytest.fixture
def ask(table_file, monkeypatch):
    monkeypatch.setattr(teams, "Calibration", lambda: CONTESTED)

    def ask(**scripts):
        backend = Scripted(**scripts)
        return Agent(backend, max_rounds=1).invoke(table_file, QUESTION), backend.calls

    return ask


def in_turn(*scores):
    stream = iter(scores)
    return [lambda _: next(stream)]


def test_a_sure_answer_meets_no_rivals(ask):
    result, calls = ask()
    assert (result.verdict, "correct" in calls) == ("verified", False)


def test_an_unsure_answer_is_trusted_once_no_rival_is_found(ask):
    result, calls = ask(reflect=[UNSURE])
    assert (result.answer, result.verdict, "correct" in calls) == (ANSWER, "verified", True)


def test_a_rival_can_win(ask):
    result, _ = ask(reason=[[WRONG_COLUMN]], correct=[[LOOKUP]], reflect=in_turn(-2, -2, SURE))
    assert (result.answer, result.verdict) == (ANSWER, "corrected")


def test_two_convincing_answers_leave_neither_trusted(ask):
    result, _ = ask(correct=[[WRONG_COLUMN]], reflect=[UNSURE])
    assert (result.answer, result.verdict) == (ANSWER, "unverified")
    assert result.confidence == pytest.approx(0.488, abs=0.01)  # half, less the chance that neither is right


@settings(derandomize=True, max_examples=50)
@given(st.lists(st.tuples(st.sampled_from(["1", "2", None]), st.floats(-800, 800)), min_size=1))
def test_answers_share_their_chances_and_a_repeat_costs_nothing(rivals):
    focus = Focus(table=0, rows=[], columns=[])
    attempts = [Attempt(focus=focus, program="", answer=answer, merit=merit) for answer, merit in rivals]
    once = contest(attempts)
    best = {attempt.answer: attempt.confidence for attempt in sorted(once, key=lambda attempt: attempt.confidence)}
    assert sum(best.values()) <= 1 + 1e-9
    assert contest(attempts * 2) == once * 2
