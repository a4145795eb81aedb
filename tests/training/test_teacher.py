import json
from random import Random

import pytest
from pictures import QUESTION, ROWS

from cellsight.models.vision.families import Sight
from cellsight.nodes.tools import NO_TABLE
from cellsight.nodes.vision import crop_verify, locate, reason, reflect
from cellsight.tables.programs.executor import execute
from cellsight.tables.table import Table
from cellsight.training.evaluation.matching import is_correct
from cellsight.training.example import Example
from cellsight.training.generation.generate import generate
from cellsight.training.rendering.dataset import write_dataset
from cellsight.training.vision import teacher
from cellsight.training.vision.data import TAUGHT_NAME, read_rendered
from cellsight.training.vision.lessons import Tutor, teach

QUESTIONS = """Question: How much more do plums cost than pears?
Program: subtract(at(r3, c1), at(r2, c1))
Answer: 18
Question: What is the total stock?
Program: sum(c2)
Answer: 1000
Question: What do two pears and a plum cost?
Program: add(54, at(r3, c1))
Answer: 99
Question: Which is best?
Program: best(c1)
Answer: Plums"""


@pytest.fixture
def teach_fruit(mock_server, tmp_path):
    example = Example("school", "fruit", Table.from_rows(ROWS), QUESTION, "27", "at(r2, c1)")
    write_dataset([example], tmp_path, 1, seed=0)

    def run(**scripts):
        server = mock_server(questions=[QUESTIONS], **scripts)
        assert teacher.main([str(tmp_path), "--model", "mock", "--server", server.url]) == 0
        return [json.loads(line) for line in (tmp_path / TAUGHT_NAME).read_text().splitlines()]

    return run


def test_only_what_execution_confirms_is_kept_and_then_taught(teach_fruit, tmp_path):
    wrong = "subtract(at(r3, c1), at(r1, c1))"
    (kept,) = teach_fruit(mislead=[f"Program: {wrong}"], reflect=["correct: 45 less 27", "wrong row: those are apples"])
    assert (kept["answer"], kept["verification"]) == ("18", "45 less 27")
    assert kept["negatives"] == [[wrong, "those are apples"]]
    taught = read_rendered(tmp_path)[-1]
    replies = {teach(Sight, ("reflect", taught), Random(seed)).reply for seed in range(8)}
    assert replies == {"correct: 45 less 27", "wrong row: those are apples"}
    assert teach_fruit() == [kept]  # a table is taught once


def test_a_negative_that_is_right_and_evidence_that_was_not_read_are_dropped(teach_fruit):
    (kept,) = teach_fruit(mislead=["Program: gap(at(r3, c1), at(r2, c1))"], reflect=["correct: 610 less 592"])
    assert (kept["verification"], kept["negatives"]) == ("", [])


def test_each_nodes_parser_reads_back_what_its_lessons_teach(tmp_path):
    write_dataset(generate(60, seed=5), tmp_path, 25, seed=5)
    for seed, example in enumerate(read_rendered(tmp_path)):
        tutor = Tutor(example, Sight, Random(seed))
        located = locate.parse(tutor.locate().reply, tutor.sight)
        assert [(at.label, at.box) for at in located] == [(at.label, at.box) for at in tutor.anchors][:24]
        assert crop_verify.parse(crop_verify.reply(tutor.anchors, True), tutor.anchors)[1]
        assert reason.parse(tutor.correct().reply) == tutor.program
        from_pixels = execute(reason.parse(tutor.direct().reply), NO_TABLE).answer
        assert is_correct(from_pixels, example.answer, example.question)
        lesson = tutor.reflect()
        assert (reflect.parse(lesson.reply)[0] is None) == lesson.prompt.endswith(
            reflect.prompt(tutor.program, tutor.layout)
        )
