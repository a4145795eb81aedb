from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cellsight.tables.errors import ProgramError
from cellsight.tables.layout import Layout
from cellsight.tables.programs.executor import execute, explain
from cellsight.tables.programs.operations import OPERATIONS
from cellsight.tables.programs.syntax import Call, Column, Constant, Row, parse, terms
from cellsight.tables.table import Table


def lay_out(text, title=""):
    return Layout(Table.from_rows([line.split("|") for line in text.split(";")], title=title))


SALES = lay_out(
    "Item|2021|2023;Kitchen||;  Cups|40|50;  Pans|10|(5);Office||;  Red pens|10|30;  Blue pens|20|-;Total|80|75",
    "Sales",
)
TRAINS = lay_out("Stop|First|Second|Opened;Ayr|9:15 am|11:45 pm|1 May 2020;Oban|10:45 am|12:30 am|11 May 2020")
STEMS = lay_out("Stem|Leaf;1|2 5;2|;3|0 0 7")
SCORES = lay_out("Score|Frequency;1|2;2|4;3|6")
AWKWARD = lay_out("Name|Size|Day;A|2 million|01/02/2024;B|3 billion|03/04/2024;|1:02:03|2nd")

CASES = [
    (SALES, "at(r2, c2)", "50"),
    (SALES, "at(r7, c1)", "80"),
    (SALES, "at(and(r5, r3), c1)", ["10", "10"]),
    (SALES, "sum(at(span(r3, r6), c1))", "40"),
    (SALES, "count(table())", "7"),
    (SALES, "headers()", ["Item", "2021", "2023"]),
    (SALES, "title()", "Sales"),
    (SALES, "at(peers(r5), c0)", ["Red pens", "Blue pens"]),
    (SALES, "at(parts(r1), c0)", ["Cups", "Pans"]),
    (SALES, "row_name(equal(without(c1, r3), at(r3, c1)))", "Red pens"),
    (SALES, "and(first(c0), last(c0))", ["Cups", "Blue pens"]),
    (SALES, "at(next(r3), c0)", "Red pens"),
    (SALES, "at(previous(r3), c0)", "Cups"),
    (SALES, "row_name(nth(descending(c1), 2))", "Blue pens"),
    (SALES, "take(ascending(c2), 2)", ["-5", "30"]),
    (SALES, "row_name(max(c1))", "Cups"),
    (SALES, "row_name(min(c1))", ["Pans", "Red pens"]),
    (SALES, "column_name(max(r3))", "2021"),
    (SALES, "and(count(over(c1, 20)), count(at_least(c1, 20)))", ["1", "2"]),
    (SALES, "and(count(under(c1, 20)), count(at_most(c1, 20)))", ["2", "3"]),
    (AWKWARD, "count(equal(c2, 2))", "1"),
    (SALES, "unequal(c1, 10)", ["40", "20"]),
    (SALES, 'count(matching(c0, "pen"))', "2"),
    (SALES, "distinct(c1)", ["40", "10", "20"]),
    (SALES, "mode(c1)", "10"),
    (SALES, "rarest(c1)", ["40", "20"]),
    (SALES, "sum(c1)", "80"),
    (SALES, "sum(over(c1, 100))", "0"),
    (SALES, "mean(c2)", "25"),
    (SALES, "median(c1)", "15"),
    (SALES, "range(c2)", "55"),
    (SALES, "add(0.1, 0.2)", "0.3"),
    (SALES, "subtract(c2, c1)", ["10", "-15", "20"]),
    (SALES, "gap(at(r3, c2), at(r3, c1))", "15"),
    (SALES, 'multiply(at(r2, c1), "25%")', "10"),
    (SALES, "divide(at(r3, c1), 3)", "3.3333"),
    (SALES, "percent(at(r2, c1), at(r7, c1))", "50%"),
    (SALES, "change(at(r2, c2), at(r2, c1))", "25%"),
    (SALES, "fraction(at(r6, c1), at(r7, c1))", "1/4"),
    (SALES, "abs(at(r3, c2))", "5"),
    (SALES, "rate(at(r2, c2), at(r2, c1))", "5"),
    (SALES, "any(over(c1, 40))", "no"),
    (SALES, "none(over(c1, 40))", "yes"),
    (SALES, "both(over(c1, 30), any(over(c2, 50)))", "no"),
    (SALES, 'choose(over(at(r3, c2), at(r3, c1)), "rise", "fall")', "fall"),
    (SALES, "determines(c1, c0)", "no"),
    (SALES, "at(r6, c2)", None),
    (SALES, "add(at(r6, c2), 1)", None),
    (SALES, "unanswerable()", None),
    (TRAINS, "subtract(at(r2, c1), at(r1, c1))", "1 hour 30 minutes"),
    (TRAINS, "subtract(at(r2, c2), at(r1, c2))", "45 minutes"),
    (TRAINS, "add(at(r1, c1), 50)", "10:05"),
    (TRAINS, 'min(over(c1, "9:30 am"))', "10:45 am"),
    (TRAINS, "range(c3)", "10"),
    (STEMS, "leaves(c1)", ["12", "15", "30", "30", "37"]),
    (SCORES, "median(repeat(c0, c1))", "2.5"),
    (SCORES, "linear(c0, c1)", "yes"),
]


@pytest.mark.parametrize(("layout", "program", "answer"), CASES, ids=[case[1] for case in CASES])
def test_answers(layout, program, answer):
    assert execute(parse(program), layout).answer == answer


def test_every_operation_has_a_case():
    used = {term.name for _, program, _ in CASES for term in terms(parse(program)) if isinstance(term, Call)}
    assert used == set(OPERATIONS)


def test_the_evidence_is_the_cells_that_were_read():
    outcome = execute(parse("subtract(at(r2, c2), at(r5, c2))"), SALES)
    assert [(cell.row, cell.col) for cell in outcome.cells] == [(2, 2), (5, 2)]


def test_an_explanation_calls_lines_by_their_headers():
    assert explain(parse("abs(at(r3, c2))"), SALES) == "the size of [Kitchen > Pans] under [2023]"


@pytest.mark.parametrize(
    ("layout", "program", "message"),
    [
        (SALES, "at(r99, c1)", "no r99"),
        (SALES, "divide(1, 0)", "division by zero"),
        (SALES, "sum(c0)", "no number"),
        (SALES, "nth(c1, 0)", "not a position"),
        (TRAINS, "sum(c1)", "with a time"),
        (AWKWARD, "add(at(r1, c1), at(r2, c1))", "different scales"),
        (AWKWARD, "max(c2)", "ambiguous"),
    ],
)
def test_nonsense_is_refused(layout, program, message):
    with pytest.raises(ProgramError, match=message):
        execute(parse(program), layout)


@pytest.mark.parametrize(
    "text", ["", "print(1)", "at(r1)", "sum(c1, c2)", "sum(c1", "c1 c2", '"open', '"\\x"', "abs(" * 90 + "1" + ")" * 90]
)
def test_only_whole_programs_of_known_operations_parse(text):
    with pytest.raises(ProgramError):
        parse(text)


seeded = settings(derandomize=True, deadline=None, max_examples=400)
CONSTANTS = ["0", "1", "2", "-3.5", "1e99", "5%", "9:30 am", "1:02:03", "1 May 2020", "01/02/2024", "pens", "", "2nd"]
leaves = st.one_of(
    st.builds(Row, st.integers(0, 8)),
    st.builds(Column, st.integers(0, 3)),
    st.builds(Constant, st.sampled_from(CONSTANTS) | st.text(max_size=5)),
)


@st.composite
def programs(draw, depth=3):
    if not depth or not draw(st.integers(0, depth)):
        return draw(leaves)
    name = draw(st.sampled_from(sorted(OPERATIONS)))
    return Call(name, tuple(draw(programs(depth - 1)) for _ in range(OPERATIONS[name].arity)))


@seeded
@given(
    st.text(max_size=30) | st.lists(st.sampled_from([*OPERATIONS, *'(),"\\ 1', "r1", "c2"]), max_size=12).map("".join)
)
def test_any_text_parses_or_is_refused(text):
    with suppress(ProgramError):
        program = parse(text)
        assert parse(str(program)) == program


@seeded
@given(programs())
def test_any_program_round_trips_and_runs_or_is_refused(program):
    assert parse(str(program)) == program
    for layout in (SALES, TRAINS, STEMS, SCORES, AWKWARD):
        with suppress(ProgramError):
            outcome = execute(program, layout)
            assert bool(outcome.values) != bool(outcome.lack)
            assert explain(program, layout)


@pytest.mark.parametrize("larger", ["£1.2bn", "$1.2B"])
def test_amounts_in_abbreviated_scales_are_not_ranked_by_their_digits(larger):
    with pytest.raises(ProgramError, match="different scales"):
        execute(parse("max(c1)"), lay_out(f"Fund|Size;North|£480m;South|{larger}"))
