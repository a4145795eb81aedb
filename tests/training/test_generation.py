from collections import Counter
from random import Random

import pytest

from cellsight.tables.errors import ProgramError
from cellsight.tables.layout import Layout
from cellsight.tables.programs.executor import execute
from cellsight.tables.programs.syntax import Column, Row, parse
from cellsight.tables.table import Cell, Table
from cellsight.training.generation.generate import FORMS, SCHOOL, generate
from cellsight.training.generation.school_money import plural
from cellsight.training.generation.sheets import Sheet
from cellsight.training.generation.variations import mentions, transposed, transposed_program, without_line
from cellsight.training.generation.wording import MissingSlotError, Script
from cellsight.training.grounding import ground, nested

CLUBS = Table.from_rows(
    [
        ["Club", "City", "Wins", "Goals", "Rank"],
        ["Rovers", "Belfast", "12", "40", "1"],
        ["United", "Derry", "9", "31", "2"],
        ["Athletic", "Belfast", "7", "35", "3"],
        ["Wanderers", "Newry", "3", "18", "4"],
        ["Celtic", "Belfast", "2", "11", "5"],
    ],
    title="League",
)


@pytest.fixture(scope="module")
def examples():
    return list(generate(1500, 0, [("clubs", CLUBS)]))


def test_a_seed_decides_the_examples():
    assert list(generate(40, 1)) == list(generate(40, 1)) != list(generate(40, 2))


def test_every_family_appears(examples):
    families = {example.source.partition("/")[2] for example in examples}
    assert families == {build.__name__ for build in SCHOOL | FORMS} | {"statement", "records"}
    assert {example.table_id for example in examples if example.source.startswith("real/")} == {"clubs"}


def test_programs_give_their_answers_and_use_only_offered_constants(examples):
    for example in examples:
        layout, program = Layout(example.table), parse(example.program)
        assert execute(program, layout).answer == example.answer, example.question
        assert ground(program, example.question, layout) == program
        assert (example.answer is None) == (example.program == "unanswerable()")


def test_no_grammar_is_left_in_questions(examples):
    assert [example.question for example in examples if set(example.question) & set("[]{}<>|^*")] == []


def test_a_few_are_unanswerable_and_yes_is_as_common_as_no(examples):
    answers = Counter(str(example.answer) for example in examples)
    assert 0.03 < answers["None"] / len(examples) < 0.08
    assert 0.35 < answers["yes"] / (answers["yes"] + answers["no"]) < 0.65


def test_slots_are_remembered_and_never_read_as_grammar():
    script = Script(Random(0), {"a": "[x|y]"})
    first, second, literal = script.expand("{people};{people};{a}").split(";")
    assert (first, literal) == (second, "[x|y]")
    assert script.say("^ , a(n) owl  came at 1 P.M. .") == "An owl came at 1 P.M."
    with pytest.raises(MissingSlotError):
        script.expand("{b}")


@pytest.mark.parametrize(
    ("program", "question", "grounded"),
    [
        ('count(over(c2, "three"))', "How many won more than three?", "count(over(c2, 3))"),
        ('over(c3, "$1,200")', "Which are over $1,200?", "over(c3, 1200)"),
        ('matching(c1, "Belfast")', "clubs from belfast", 'matching(c1, "belfast")'),
    ],
)
def test_constants_are_spelled_as_the_question_offers_them(program, question, grounded):
    assert str(ground(parse(program), question, Layout(CLUBS))) == grounded


@pytest.mark.parametrize(
    "program",
    [
        "over(c2, 7)",
        'matching(c1, "Derry")',
        'choose(over(r1, r2), "less", "more")',
        nested("and", [f"r{row}" for row in range(6)]),
    ],
)
def test_programs_that_a_model_could_not_write_are_refused(program):
    with pytest.raises(ProgramError):
        ground(parse(program), "Did Belfast win more or less than 8?", Layout(CLUBS))


def test_a_turned_program_gives_the_same_answer_on_the_turned_table():
    table = Table.from_rows([["Item", "2022", "2023"], ["Cups", "40", "50"], ["Pens", "70", "9"]])
    program = transposed_program(parse("column_name(max(at(r2, and(c1, c2))))"))
    assert execute(program, Layout(transposed(table))).answer == "2022"


def test_a_removed_line_is_gone_and_merged_cells_shrink():
    assert mentions(CLUBS, "the Wanderers") and not mentions(without_line(CLUBS, Row(4)), "the Wanderers")
    merged = Table((Cell(0, 0, "Sales", col_span=2), Cell(1, 0, "1"), Cell(1, 1, "2")))
    assert without_line(merged, Column(0)).cells == (Cell(0, 0, "Sales"), Cell(1, 0, "2"))


def test_repeated_labels_are_named_with_their_group_and_ranks_are_not_amounts():
    rows = [["", "2022", "2023"], ["North", "", ""], ["  Sales", "1", "2"], ["South", "", ""], ["  Sales", "3", "4"]]
    sheet = Sheet(Table.from_rows(rows))
    assert (sheet.section, sheet.rows) == ("series", {2: ["North", "Sales"], 4: ["South", "Sales"]})
    assert Sheet(CLUBS).numeric == [2, 3]


def test_plurals():
    items = ["box of chalk", "battery", "bookshelf", "toy robot"]
    assert list(map(plural, items)) == ["boxes of chalk", "batteries", "bookshelves", "toy robots"]
