import json
import random
import subprocess
import sys
from pathlib import Path

import pytest
from pictures import LOOKUPS

from cellsight.training.evaluation.marking import mark, sample
from cellsight.training.evaluation.scores import score
from cellsight.training.evaluation.significance import bootstrap_interval, mcnemar
from cellsight.training.questions import read_questions

SHARED = Path(__file__).parents[3] / "shared"
BOX, HALF = [0, 0, 100, 100], [0, 0, 100, 40]


def write_lines(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def cells(*boxes):
    return [{"label": "cell", "box": box} for box in boxes]


def test_the_scores_of_a_small_case(tmp_path):
    asked = {"file": "a.png", "question": "How many?", "answer": "7", "kind": "sum"}
    rows = [asked | {"answer_boxes": [BOX], "kind": "lookup"}] * 3 + [asked] * 3 + [asked | {"answer": None}]
    records = [
        {"id": 1, "answer": "7.0", "verdict": "verified", "evidence": cells(BOX), "trace": [{"seconds": 1}] * 2},
        {"id": 2, "answer": "8", "first_answer": "7", "verdict": "corrected", "evidence": cells(HALF)},
        {"id": 3, "answer": "7", "first_answer": "9", "verdict": "unverified", "evidence": cells(*[BOX] * 4)},
        {"id": 4, "answer": None, "verdict": "unanswerable", "trace": [{"seconds": 4}]},
        {"id": 5, "error": "the file is empty"},
        {"id": 7, "answer": None, "first_answer": "3", "verdict": "unanswerable"},
    ]
    scores = score(mark(read_questions(write_lines(tmp_path / "q.jsonl", rows)), records))
    assert (scores["accuracy"], scores["trusted_share"], scores["trusted_accuracy"]) == (42.9, 28.6, 50.0)
    assert (scores["wrongly_refused"], scores["median_iou"]) == (16.7, 0.4)
    assert scores["by_kind"] == {"lookup": [66.7, 3], "sum": [25.0, 4]}
    assert scores["by_predicted_boxes"] == {"0": [25.0, 4], "1": [50.0, 2], "3-5": [100.0, 1]}
    assert scores["by_location"] == {"hit": [100.0, 1], "missed": [50.0, 2]}
    assert scores["by_verdict"]["error"] == scores["by_verdict"]["missing"] == [0.0, 1]
    assert scores["iou_at_least"] == {"0.3": 66.7, "0.5": 33.3, "0.7": 33.3, "0.9": 33.3}
    moves = [scores["reflection"][f"{first}_to_{last}"] for first in ("right", "wrong") for last in ("right", "wrong")]
    assert (moves, scores["reflection"]["gain"]) == ([1, 1, 2, 3], 14.29)
    assert scores["seconds"] == {"median": 3, "p95": 3.9}


@pytest.mark.parametrize(
    ("fixed", "broken", "p"), [(0, 0, 1), (5, 5, 1), (5, 0, 1 / 16), (1, 9, 22 / 1024), (3000, 0, 0)]
)
def test_mcnemar(fixed, broken, p):
    assert mcnemar(fixed, broken) == pytest.approx(p)


def test_the_bootstrap_is_seeded_and_close_to_the_normal_interval():
    changes = [1] * 100 + [-1] * 20 + [0] * 880
    margin = 1.96 * ((0.12 - 0.08**2) / 1000) ** 0.5
    assert bootstrap_interval(changes) == bootstrap_interval(changes)
    assert bootstrap_interval(changes) == pytest.approx((0.08 - margin, 0.08 + margin), abs=0.002)


def test_a_larger_sample_holds_a_smaller_one():
    assert set(sample(range(100), 5)) < set(sample(range(100), 20)) != set(range(20))
    assert sample(range(3), 9) == [0, 1, 2]


def test_the_command_saves_rescores_and_reports(command, table_file, tmp_path):
    rows = [{"file": str(table_file), "question": question, "answer": answer} for question, answer in LOOKUPS.items()]
    rows[0] |= {"answer": "<u>13</u>", "kind": "<u>", "answer_boxes": [BOX]}
    rows[1] |= {"file": "<u>gone.png"}
    questions, saved, report = write_lines(tmp_path / "q.jsonl", rows), tmp_path / "r.jsonl", tmp_path / "r.html"
    assert json.loads(command("eval", questions, "--limit", 2, "--json", "-o", saved)[1])["questions"] == 2
    scores = json.loads(command("eval", questions, "--json", "-o", saved)[1])
    assert scores["accuracy"] == 66.7
    assert json.loads(command("eval", questions, "--json", "--results", saved)[1]) == scores
    status, output, errors = command("eval", questions, "--results", saved, "--report", report)
    assert status == 0 and "66.7%" in output and "McNemar" in output and "gone.png" in errors
    page = report.read_text(encoding="utf-8")
    assert (page.count("<article>"), page.count("data:image/jpeg"), page.count("<u>")) == (2, 1, 0)


@pytest.mark.skipif(not (SHARED / "tools" / "score.py").exists(), reason="needs the reference scorer")
@pytest.mark.parametrize("name", ["tabmwp", "hitab", "wtq", "tatqa", "tabfact", "documents", "pitfalls"])
def test_agreement_with_the_reference_scorer(name, tmp_path):
    path, chance, records = SHARED / "data" / "eval" / name / "questions.jsonl", random.Random(1), []
    questions = read_questions(path)
    for question in questions:
        answer = question.answer
        altered = (
            answer[::-1] if isinstance(answer, list) else chance.choice(["${}", "{}%", "({})", "{}4"]).format(answer)
        )
        boxes = [[x1 * 9 // 10, y1, x2, y2] for x1, y1, x2, y2 in question.answer_boxes] + [BOX] * chance.randrange(4)
        given = chance.choice([answer, answer, altered, None, chance.choice(questions).answer])
        verdict = chance.choice(["verified", "corrected", "unverified", "unanswerable"])
        fields = {"answer": given, "verdict": verdict, "evidence": cells(*boxes)}
        records.append({"id": question.id} | (fields if chance.random() < 0.95 else {"error": "failed"}))
    saved = write_lines(tmp_path / "results.jsonl", records[1:])
    reference = json.loads(subprocess.check_output([sys.executable, SHARED / "tools" / "score.py", path, saved]))
    scores = score(mark(questions, records[1:]))
    assert {key: scores[key] for key in reference} == reference
