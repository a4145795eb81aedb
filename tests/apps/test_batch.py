import json
import shutil
import signal
import sys

import pytest
from pictures import LOOKUPS
from scripted import SURE, untimed

from cellsight import ModelError
from cellsight.apps.batch import answer_rows
from cellsight.apps.journal import open_journal
from cellsight.tables.reading import reader
from cellsight.training.evaluation.records import read_records
from cellsight.training.questions import read_rows

DIES_AT_THE_FOURTH = """
import os, signal, cellsight
from cellsight.apps.cli import main
from scripted import SURE, Scripted

model = Scripted(reflect=[SURE] * 3 + [lambda passage: os.kill(os.getpid(), signal.SIGKILL)])
agent = cellsight.Agent(model)
cellsight.Agent = lambda: agent
main()
"""


@pytest.fixture
def questions(tmp_path, table_file):
    for name in ("0.png", "1.png"):
        shutil.copy(table_file, tmp_path / name)
    rows = [{"id": f"q{at}", "file": f"{at % 2}.png", "question": question} for at, question in enumerate(LOOKUPS)]
    path = tmp_path / "questions.jsonl"
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


@pytest.fixture
def output(tmp_path):
    return tmp_path / "results.jsonl"


def answers(path):
    return [record["answer"] for record in sorted(read_records(path), key=lambda record: record["id"])]


def test_each_file_is_loaded_once(command, questions, output, monkeypatch):
    loaded, load = [], reader.load
    monkeypatch.setattr(reader, "load", lambda path: loaded.append(path.name) or load(path))
    assert command("batch", questions, "-o", output)[:2] == (0, "")
    assert answers(output) == list(LOOKUPS.values())
    assert loaded == ["0.png", "1.png"]


def test_several_processes_give_the_results_of_one(run_python, shipped_agent, questions, output):
    status, _, errors = run_python("-m", "cellsight", "batch", questions, "-o", output, "--workers", 2)
    assert status == 0, errors
    alone = answer_rows(shipped_agent, read_rows(questions), None)
    assert list(map(untimed, read_records(output))) == list(map(untimed, alone))


def test_bad_rows_are_recorded_once_and_the_run_goes_on(command, questions, output):
    bad = [
        "{broken",
        '{"id": "gone", "file": "gone.png", "question": "Why?"}',
        '{"id": "mute", "file": "0.png"}',
        '{"id": "far", "file": "0.png", "page": 9, "question": "Why?"}',
        '{"id": "nul", "file": "\\u0000", "question": "Why?"}',
        '{"id": "far", "file": "0.png", "question": "Why?"}',
    ]
    questions.write_text("\n".join(bad) + "\n" + questions.read_text())
    for _ in range(2):
        status, _, errors = command("batch", questions, "-o", output)
        assert status == 0 and "6 answered and 6 failed" in errors
    records = read_records(output)
    failures = {record["id"]: record["error"] for record in records if "error" in record}
    assert len(records) == 12
    assert set(failures) == {"line 1", "gone", "mute", "far", "nul", "line 6"}
    assert "gone.png" in failures["gone"] and "no page 9" in failures["far"] and "earlier row" in failures["line 6"]


def test_a_crash_costs_one_row_but_a_missing_model_stops_the_run(make_agent, questions, output):
    rows = read_rows(questions)
    records = list(answer_rows(make_agent(reflect=[KeyError("bug"), SURE]), rows, None))
    assert ["error" in record for record in records] == [True] + [False] * 5
    with pytest.raises(ModelError):
        list(answer_rows(make_agent(locate=[ModelError("not cached")]), rows, output))
    assert read_records(output) == []


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGKILL")
def test_a_killed_run_resumes_with_nothing_lost_or_repeated(command, run_python, questions, output):
    assert run_python("-c", DIES_AT_THE_FOURTH, "batch", questions, "-o", output)[0] == -signal.SIGKILL
    before = output.read_bytes()
    assert before.count(b"\n") == 3
    assert "already holds 3 of the 6" in command("batch", questions, "-o", output)[2]
    assert output.read_bytes().startswith(before)
    assert answers(output) == list(LOOKUPS.values())


@pytest.mark.parametrize("kept", [5, 300, -1, -40])
def test_a_half_written_line_is_done_again(kept, command, questions, output):
    command("batch", questions, "-o", output)
    whole = list(map(untimed, read_records(output)))
    output.write_bytes(output.read_bytes()[:kept])
    assert command("batch", questions, "-o", output)[0] == 0
    assert list(map(untimed, read_records(output))) == whole


@pytest.mark.parametrize(
    "content",
    [b"my notes", b"\x89PNG\n\xff", b'{"id": "q0", "answer": "12"}', b'{"format_version": 2, "id": "q0"}\n', None],
)
def test_an_unrelated_output_is_left_as_it_is(content, command, questions, output):
    content = content or questions.read_bytes()
    output.write_bytes(content)
    status, _, errors = command("batch", questions, "-o", output)
    assert (status, errors.count("\n"), output.read_bytes()) == (2, 1, content)


def test_results_of_other_settings_or_other_files_are_not_mixed_in(command, questions, output):
    command("batch", questions, "-o", output)
    before = output.read_bytes()
    assert "other adapters or settings" in command("batch", questions, "-o", output, "--max-rounds", 0)[2]
    questions.write_text(questions.read_text().replace("1.png", "0.png"))
    assert "not the result of a row in this list" in command("batch", questions, "-o", output)[2]
    assert output.read_bytes() == before


@pytest.mark.skipif(sys.platform == "win32", reason="needs flock")
def test_two_runs_cannot_share_an_output(command, questions, output):
    with open_journal(output, {}):
        assert "another run" in command("batch", questions, "-o", output)[2]
