import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pictures import ANSWER, QUESTION
from scripted import DOUBTFUL, LOOKUP, SURE, Scripted, by_shared_words

from cellsight import Agent, teams
from cellsight.models.calibration import Calibration, Review
from cellsight.nodes.confidence import contest
from cellsight.nodes.state import Attempt, Focus

WRONG_COLUMN = "at B Z"
REVIEWED = Calibration(weights={"reflection": 1}, review=Review(weights={"review": 1}, skipped_from=0.97))
UNSURE = 3.0  # above the threshold for trust, and below that for skipping the review


def settled(passage):
    return SURE if by_shared_words(passage) > -1 else DOUBTFUL


@pytest.fixture
def ask(table_file, monkeypatch):
    monkeypatch.setattr(teams, "Calibration", lambda: REVIEWED)

    def ask(**scripts):
        backend = Scripted(**{"locate": [settled]} | scripts)
        return Agent(backend, max_rounds=1).invoke(table_file, QUESTION), backend.calls

    return ask


def in_turn(*scores):
    stream = iter(scores)
    return [lambda _: next(stream)]


def test_a_sure_answer_is_not_reviewed(ask):
    result, calls = ask()
    assert (result.verdict, "review" in calls) == ("verified", False)


@pytest.mark.parametrize(("review", "verdict"), [(SURE, "verified"), (0.5, "unverified")])
def test_the_review_decides_on_an_unsure_answer_even_with_no_rival(ask, review, verdict):
    result, _ = ask(reflect=[UNSURE], review=[review])
    assert (result.answer, result.verdict) == (ANSWER, verdict)


def test_the_review_can_prefer_a_rival(ask):
    result, _ = ask(reason=[[WRONG_COLUMN]], correct=[[LOOKUP]], reflect=[UNSURE], review=in_turn(-2, SURE))
    assert (result.answer, result.verdict) == (ANSWER, "corrected")


def test_two_convincing_answers_leave_neither_trusted(ask):
    result, _ = ask(correct=[[WRONG_COLUMN]], reflect=[UNSURE], review=[SURE])
    assert (result.answer, result.verdict) == (ANSWER, "unverified")
    assert result.confidence == pytest.approx(0.5, abs=0.01)


def test_the_review_settles_lines_that_are_in_doubt(ask):
    result, calls = ask(locate=[0.0], review=[settled])
    assert (result.answer, calls[:3]) == (ANSWER, ["locate", "review", "crop_verify"])
    assert ask(locate=[0.0], review=[lambda passage: -settled(passage)])[0].answer != ANSWER


@settings(derandomize=True, max_examples=50)
@given(st.lists(st.tuples(st.sampled_from(["1", "2", None]), st.floats(-800, 800)), min_size=1))
def test_answers_share_their_chances_and_a_repeat_costs_nothing(rivals):
    focus = Focus(table=0, rows=[], columns=[])
    attempts = [Attempt(focus=focus, program="", answer=answer, merit=merit) for answer, merit in rivals]
    once = contest(attempts)
    best = {attempt.answer: attempt.confidence for attempt in sorted(once, key=lambda attempt: attempt.confidence)}
    assert sum(best.values()) <= 1 + 1e-9
    assert contest(attempts * 2) == once * 2
