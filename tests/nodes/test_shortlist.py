import pytest

from cellsight.nodes.overlap import Overlap
from cellsight.nodes.shortlist import Shortlist, lines_of
from cellsight.tables.errors import ProgramError
from cellsight.tables.layout import Layout
from cellsight.tables.programs.syntax import Column, Row, parse
from cellsight.tables.table import Table
from cellsight.training.generation.generate import generate

ROWS = [["Item", "Shares 2023", "Shares 2022"], ["Cups", "4", "6"], ["Pens", "5", "1"], ["Mugs", "2", "2"]]
LAYOUT = Layout(Table.from_rows(ROWS))


def test_sure_lines_follow_the_question_and_doubtful_ones_their_rank():
    odds = {Row(1): 5.0, Row(2): 2.0, Row(3): -3.0, Column(1): 4.0, Column(2): 3.0, Column(0): -9.0}
    shortlist = Shortlist(Overlap("Shares of pens and cups in 2022 and 2023?", LAYOUT), odds)
    assert list(shortlist.lines.values()) == [Row(2), Row(1), Row(3), Column(2), Column(1)]
    assert shortlist.prompt().text.startswith("Shares of pens B and cups C in 2022 G W and 2023 H Z?")


def test_the_prompt_does_not_grow_with_the_table():
    layout = Layout(Table.from_rows([["Item", "Price"], *([f"Part {at}", str(at)] for at in range(500))]))
    odds = {Row(row): 1.0 for row in layout.rows} | {Column(0): 1.0, Column(1): 1.0}
    assert len(Shortlist(Overlap("Price of part 7?", layout), odds).prompt().text) < 300


@pytest.mark.parametrize("reply", ["", "at B", "at B W W", "at F W", "import os", "matching W phrase", "G"])
def test_a_reply_that_is_no_program_is_refused(reply):
    shortlist = Shortlist(Overlap("cups?", LAYOUT), {Row(1): 1.0, Column(1): 1.0})
    with pytest.raises(ProgramError):
        shortlist.parse(reply.split())


def test_generated_programs_survive_being_spelled_and_parsed():
    for example in generate(300, seed=5):
        program = parse(example.program)
        overlap = Overlap(example.question, Layout(example.table))
        shortlist = Shortlist(overlap, dict.fromkeys(lines_of(program), 1.0))
        assert shortlist.parse(shortlist.spell(program)) == program


def test_a_phrase_outside_matching_can_be_spelled_back_for_correct():
    shortlist = Shortlist(Overlap("How many are cups?", LAYOUT), {Row(1): 1.0, Column(0): 1.0})
    reply = ("count", "equal", "W", "phrase")
    assert shortlist.spell(shortlist.parse(reply)) == reply
