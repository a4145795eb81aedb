import pytest
from pictures import ANSWER, QUESTION
from PIL import Image
from scripted import DOUBTFUL, Scripted

from cellsight import Result
from cellsight.teams import compact_team

WRONG = {"reason": [["at B Z"]], "reflect": [DOUBTFUL]}


@pytest.fixture
def escalating(served_agent, monkeypatch):
    def make(first, **scripts):
        monkeypatch.setattr("cellsight.agent.compact_team", lambda _, *rest: compact_team(Scripted(**first), *rest))
        return served_agent({"escalate": True}, **scripts)

    return make


def test_a_verified_answer_never_reaches_the_server(escalating, table_file):
    agent, server = escalating({})
    assert (agent.invoke(table_file, QUESTION).verdict, server.requests) == ("verified", [])


def test_the_larger_model_corrects_an_unverified_answer(escalating, table_file):
    *steps, result = escalating(WRONG)[0].stream(table_file, QUESTION)
    assert (result.answer, result.verdict) == (ANSWER, "corrected")
    assert result.first_answer not in (None, ANSWER)
    assert [step.next for step in steps if step.node == "verdict"] == ["locate", None]
    assert not any(isinstance(step, Result) for step in steps)


def test_the_larger_model_verifies_a_right_guess(escalating, table_file):
    result = escalating({"reflect": [DOUBTFUL]})[0].invoke(table_file, QUESTION)
    assert (result.answer, result.verdict) == (ANSWER, "verified")


def test_the_first_answer_stays_where_the_larger_model_does_no_better(escalating, table_file):
    result = escalating({"reflect": [DOUBTFUL]}, reason=["hm"], correct=["hm"])[0].invoke(table_file, QUESTION)
    assert (result.answer, result.verdict) == (ANSWER, "unverified")
    assert "did no better" in result.reason


def test_a_page_with_no_grid_goes_to_the_larger_model(escalating):
    result = escalating({}, reason=["Program: 27"])[0].invoke(Image.new("RGB", (300, 200), "white"), QUESTION)
    assert (result.answer, result.verdict) == (ANSWER, "unverified")
