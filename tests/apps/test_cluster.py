import json
import shutil
import tempfile
from importlib.util import find_spec
from pathlib import Path

import pytest
from pictures import LOOKUPS
from scripted import untimed

from cellsight.apps.batch import answer_rows
from cellsight.training.evaluation.records import read_records
from cellsight.training.questions import read_rows

pytestmark = pytest.mark.skipif(not find_spec("ray"), reason="needs the ray extra")


def test_ray_equals_a_plain_run_though_a_worker_is_killed(shipped_agent, run_python, table_file, tmp_path):
    rows = [{"file": "gone.png", "question": "Why?"}]
    for at, question in enumerate(LOOKUPS):
        shutil.copy(table_file, tmp_path / f"{at // 2}.png")
        rows.append({"file": f"{at // 2}.png", "question": question})
    questions, output, grave = tmp_path / "questions.jsonl", tmp_path / "results.jsonl", tmp_path / "grave"
    questions.write_text("\n".join(map(json.dumps, rows)))

    with tempfile.TemporaryDirectory() as scratch:  # a socket's path has to be short
        arguments = grave, "batch", questions, "-o", output, "--ray", 2
        status, _, errors = run_python("-m", "killed_once", *arguments, RAY_ADDRESS="local", RAY_TMPDIR=scratch)
        logs = {path.name for path in Path(scratch).rglob("*.log")}
    assert status == 0, errors
    assert grave.exists()
    plain = answer_rows(shipped_agent, read_rows(questions), None)
    assert sorted(map(untimed, read_records(output)), key=lambda record: record["id"]) == list(map(untimed, plain))
    assert logs and "dashboard.log" not in logs  # that process is the one that looks for cloud metadata
