import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cellsight.tables.layout import Layout
from cellsight.tables.mentions import alternatives_in, numbers_in, phrase_in
from cellsight.tables.table import Table

GAMES = Layout(Table.from_rows([["City", "Result"], ["New York City", "Won"], ["York", "Lost"], ["Málaga", "Draws"]]))


@pytest.mark.parametrize(
    ("question", "texts"),
    [
        ("Which cost over $1,200.50 or under 5%?", ["1200.50", "5%"]),
        ("Was it below -4 in 2013-14?", ["-4", "2013", "14"]),
        ("Who leaves at 1:15 pm on 3 May 2021?", ["1:15 pm", "3 May 2021"]),
        ("Is the second twice the price of three?", ["2", "2", "3"]),
        ("Who ran 1 1/2 miles in 9:03.5?", ["1 1/2", "9:03.5"]),
        ("What was Q3 revenue?", []),
    ],
)
def test_numbers(question, texts):
    assert [mention.text for mention in numbers_in(question)] == texts


def test_alternatives_surround_the_last_or():
    assert alternatives_in("In May or June, is there a shortage or a surplus?") == ("shortage", "surplus")
    assert alternatives_in("Is there a shortage?") == ()


@pytest.mark.parametrize(
    ("question", "col", "text"),
    [
        ("How many games were in New York?", 0, "New York"),
        ("How many were in malaga?", 0, "malaga"),
        ("Was there a draw in York?", 1, "draw"),
    ],
)
def test_a_phrase_is_spelled_as_in_the_question(question, col, text):
    mention = phrase_in(question, GAMES, col)
    assert mention.text == question[mention.start : mention.end] == text


def test_a_column_that_the_question_does_not_mention_offers_no_phrase():
    assert phrase_in("How many were in York?", GAMES, 1) is None


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.text(max_size=30) | st.text("0123456789 ,./:-$%apmMy", max_size=30))
def test_mentions_are_in_order_and_never_overlap(question):
    edges = [edge for mention in numbers_in(question) for edge in (mention.start, mention.end)]
    assert edges == sorted(edges)
