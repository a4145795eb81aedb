import pytest

from cellsight.tables.layout import Layout
from cellsight.tables.programs.syntax import parse
from cellsight.tables.table import Table
from cellsight.training.data.search import find_program
from cellsight.training.example import Example
from cellsight.training.grounding import is_writable

RACE = Table.from_rows(
    [
        ["Rank", "Rider", "Country", "Points", "Bike"],
        ["1", "Ana Lund", "Sweden", "95", "Comet"],
        ["2", "Bo Chen", "China", "81", "Arrow"],
        ["3", "Cy Berg", "Sweden", "64", "Arrow"],
        ["4", "Di Rossi", "Italy", "40", "Swift"],
        ["5", "Ed Holm", "Sweden", "12", "Arrow"],
    ]
)
ACCOUNTS = Table.from_rows(
    [["", "2023", "2022"], ["Revenue", "1,250", "1,000"], ["Wages", "410", "475"], ["Rent", "88", "80"]]
)


def search(table, question, answer):
    return find_program(Example("own", "table", table, question, answer)).program


@pytest.mark.parametrize(
    ("question", "answer", "program"),
    [
        ("Which bike did Rossi ride?", "Swift", "at(r4, c4)"),
        ("Who had the most points?", "Ana Lund", "row_name(max(c3))"),
        ("Who had the second highest points?", "Bo Chen", "row_name(nth(descending(c3), 2))"),
        ("Which country had the fewest points?", "Sweden", "at(min(c3), c2)"),
        ("Which bike was used the most?", "Arrow", "mode(c4)"),
        ("Who finished after Bo Chen?", "Cy Berg", "at(next(r2), c1)"),
        ("Who is the last rider listed?", "Ed Holm", "last(c1)"),
        ("Who had more points, Holm or Berg?", "Cy Berg", "row_name(max(at(and(r5, r3), c3)))"),
        ("How many riders are from Sweden?", "3", 'count(matching(c2, "Sweden"))'),
        ("How many riders had at least 64 points?", "3", "count(at_least(c3, 64))"),
        ("How many from Sweden had over 50 points?", "2", 'count(over(at(matching(c2, "Sweden"), c3), 50))'),
        ("How many points did Sweden get in total?", "171", 'sum(at(matching(c2, "Sweden"), c3))'),
        ("How many more points did Chen have than Rossi?", "41", "subtract(at(r2, c3), at(r4, c3))"),
        ("What is the difference in points between Rossi and Chen?", "41", "gap(at(r4, c3), at(r2, c3))"),
        ("Is this true? Bo Chen is from Italy", "no", 'any(matching(at(r2, c2), "Italy"))'),
        ("True or false: Berg has more points than Holm", "yes", "any(over(at(r3, c3), at(r5, c3)))"),
        ("Check: Ana Lund has the most points", "yes", "any(equal(at(r1, c3), max(c3)))"),
        ("There are 2 riders from Sweden", "no", 'any(equal(count(matching(c2, "Sweden")), 2))'),
        ("Who sponsored the race?", None, "unanswerable()"),
    ],
)
def test_finds_the_meant_program_on_records(question, answer, program):
    assert search(RACE, question, answer) == program


@pytest.mark.parametrize(
    ("question", "answer", "program"),
    [
        ("What were wages in 2022?", "475", "at(r2, c2)"),
        ("What was rent in 2022 and 2023 respectively?", ["80", "88"], "at(r3, and(c2, c1))"),
        ("In which year were wages higher?", "2022", "column_name(max(r2))"),
        ("In how many years was rent above 85?", "1", "count(over(r3, 85))"),
        ("What is the percentage change in revenue from 2022 to 2023?", "25%", "change(at(r1, c1), at(r1, c2))"),
    ],
)
def test_finds_the_meant_program_on_figures(question, answer, program):
    assert search(ACCOUNTS, question, answer) == program


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("How many consecutive riders are from Sweden?", "3"),  # a plain count gives 3 by accident
        ("How many riders are not from Sweden?", "3"),
        ("Who had the most points?", "Ed Holm"),
        ("Is this true? Bo Chen is from Italy", "yes"),  # no other reading is tried to fit the label
        ("Who won?", []),
    ],
)
def test_refuses_programs_that_the_wording_does_not_support(question, answer):
    assert search(RACE, question, answer) == ""


@pytest.mark.parametrize(
    ("program", "writable"),
    [
        ("count(over(c3, 50))", True),
        ("count(over(c3, 100))", True),
        ("count(over(c3, 51))", False),
        ('count(matching(at(over(c3, 50), c2), "Sweden"))', True),
        ('count(matching(c4, "Sweden"))', False),
        ("and(c0, and(c1, and(c2, and(c3, c4))))", False),
        ("and(r0, and(r1, and(r2, and(r3, and(r4, r5)))))", False),
        ("abs(" * 24 + "c3" + ")" * 24, False),
    ],
)
def test_a_program_must_be_small_and_take_its_constants_from_the_question(program, writable):
    assert is_writable(parse(program), "How many from Sweden had over 50 points?", Layout(RACE)) is writable
