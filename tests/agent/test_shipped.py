"""The shipped adapters and real OCR, on pictures that no adapter was trained on."""

import json
from pathlib import Path

import numpy as np
import pytest
from pictures import draw_table
from PIL import Image

from cellsight.training.evaluation.matching import is_correct

ROOT = Path(__file__).parents[2]
SALES = ROOT / "examples" / "sales.png"
PITFALLS = ROOT.parent / "shared" / "data" / "eval" / "pitfalls"


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("How many bicycles did the South sell in 2022?", "1645"),
        ("How much did revenue in the East grow from 2023 to 2024?", "384"),
        ("What was the percentage change in North revenue from 2022 to 2023?", "15%"),
        ("Which region had the highest revenue in 2024?", "North"),
        ("Did the West sell more bicycles than the South in 2023?", "yes"),
    ],
)
def test_questions_on_a_table_with_grouped_headers(shipped_agent, question, answer):
    assert shipped_agent.invoke(SALES, question).answer == answer


def test_a_lookup_is_verified_and_shows_its_cell(shipped_agent):
    result = shipped_agent.invoke(SALES, "What was the revenue in the East in 2023?")
    (cell,) = (item for item in result.evidence if item.label == "cell")
    assert (result.answer, result.value, result.scale, result.verdict) == ("1200", 1200, "thousand", "verified")
    assert cell.box.to_pixels(Image.open(SALES).size) == pytest.approx((340, 288, 470, 336), abs=4)


@pytest.mark.parametrize("question", ["What is the price of mangoes?", "What is the colour of pears?"])
def test_a_row_or_column_that_is_not_there_is_unanswerable(shipped_agent, table_file, question):
    result = shipped_agent.invoke(table_file, question)
    assert (result.answer, result.verdict) == (None, "unanswerable")


def test_every_form_of_a_picture_gives_the_same_answer(shipped_agent, table_file):
    forms = (table_file, str(table_file), table_file.read_bytes(), draw_table(), np.asarray(draw_table()))
    assert {shipped_agent.invoke(form, "What is the total stock?").answer for form in forms} == {"1035"}


@pytest.mark.skipif(not PITFALLS.exists(), reason="the development sets are not here")
def test_the_faults_that_other_readers_have(shipped_agent):
    wrong = []
    for row in map(json.loads, (PITFALLS / "questions.jsonl").read_text().splitlines()):
        result = shipped_agent.invoke(PITFALLS / row["file"], row["question"], page=row.get("page"))
        if not is_correct(result.answer, row["answer"], row["question"]):
            wrong.append(row["id"])
    assert not wrong
