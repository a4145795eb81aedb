import pytest

from cellsight.nodes.refusals import final_attempt, guesses_a_column
from cellsight.nodes.state import Attempt, Focus
from cellsight.nodes.tools import Reading
from cellsight.tables.table import Table

TABLE = Table.from_rows([["Town", "Sales", "Stock"], ["Ayr", "4", ""], ["Oban", "5", "1"], ["Total", "9", "1"]])
UNSURE = Focus(table=0, rows=[(1, -3.0), (3, -3.0)], columns=[(1, -1.0), (2, -2.0)])


@pytest.mark.parametrize(
    ("question", "program", "confidence", "guess"),
    [
        ("Staff in Ayr?", "at(r1, c1)", 0.2, True),
        ("Sales in Ayr?", "at(r1, c1)", 0.2, False),
        ("What were sales?", "at(r3, c1)", 0.2, False),
        ("Turnover in Ayr?", "at(r1, c1)", 0.8, False),
    ],
)
def test_only_a_doubtful_column_that_the_question_does_not_name_is_a_guess(question, program, confidence, guess):
    attempt = Attempt(focus=UNSURE, program=program, answer="4", confidence=confidence)
    assert guesses_a_column(attempt, Reading(None, (TABLE,), question)) == guess


@pytest.mark.parametrize(("confidence", "answer"), [(0.2, None), (0.7, "4")])
def test_an_empty_cell_is_not_traded_for_a_long_shot(confidence, answer):
    empty = Attempt(focus=UNSURE, program="at(r1, c2)", confidence=0.1)
    neighbour = Attempt(focus=UNSURE, program="at(r1, c1)", answer="4", confidence=confidence)
    assert final_attempt([empty, neighbour]).answer == answer


@pytest.mark.parametrize(("confidence", "answer"), [(0.1, "4"), (0.4, None)])
def test_a_baseless_refusal_gives_way_to_a_guess(confidence, answer):
    refusal = Attempt(focus=UNSURE, program="unanswerable()", confidence=confidence)
    guess = Attempt(focus=UNSURE, program="at(r1, c1)", answer="4", confidence=0.05)
    assert final_attempt([refusal, guess]).answer == answer
