import csv
import json
import sys
from types import SimpleNamespace

import pytest
from pictures import ANSWER, QUESTION, ROWS, draw_table, png
from PIL import Image

from cellsight.tables.reading.document import Document
from cellsight.tables.reading.files.limits import MAX_BYTES
from cellsight.tables.table import Table

CONTROLS = "\x1b]0;title\x07\x9b2J\u202e"


def test_ask_prints_the_answer_first(command, table_file):
    status, output, _ = command("ask", table_file, QUESTION, "--trace")
    assert (status, output.splitlines()[0]) == (0, ANSWER)
    assert "verified" in output and "reflect -> verdict" in output


def test_ask_passes_its_options_on_and_saves_its_files(command, table_file, tmp_path):
    files = "--draw", tmp_path / "a.png", "--html", tmp_path / "a.html"
    result = json.loads(command("ask", table_file, QUESTION, "--json", "--max-rounds", 0, *files)[1])
    assert (result["answer"], result["verdict"]) == (ANSWER, "unverified")
    assert Image.open(tmp_path / "a.png").size == draw_table().size
    assert QUESTION in (tmp_path / "a.html").read_text(encoding="utf-8")


def test_a_file_is_replaced_only_by_force_and_the_input_never(command, table_file, tmp_path):
    kept = tmp_path / "kept.png"
    kept.write_text("mine")
    assert command("ask", table_file, QUESTION, "--draw", kept)[0] == 2
    assert kept.read_text() == "mine"
    assert command("ask", table_file, QUESTION, "--draw", kept, "--force")[0] == 0
    assert command("read", kept, "--draw", kept, "--force")[0] == 2


def test_read_in_each_form(command, table_file, tmp_path):
    (table,) = json.loads(command("read", table_file, "--json")[1])
    assert [cell["text"] for cell in table["cells"]] == [text for row in ROWS for text in row]
    assert list(csv.reader(command("read", table_file, "--csv")[1].splitlines())) == ROWS
    assert "Pears 27 85" in " ".join(command("read", table_file, "--draw", tmp_path / "grid.png")[1].split())
    assert Image.open(tmp_path / "grid.png").tobytes() != draw_table().tobytes()


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["ask", "absent.png", "Why?"], "absent.png"),
        (["ask", "empty.png", "Why?"], "empty"),
        (["ask", "cut.png", "Why?"], "cut.png"),
        (["ask", "text.pdf", "Why?"], "text.pdf"),
        (["ask", "huge.png", "Why?"], "limit"),
        (["ask", "good.png", ""], "question is empty"),
        (["ask", "good.png", "why " * 300], "limit"),
        (["ask", "good.png", "Why?", "--page", "0"], "no page 0"),
        (["ask", "good.png", "Why?", "--max-rounds", "-1"], "max_rounds"),
        (["ask", "good.png", "Why?", "--draw", "out.txt"], "picture format"),
        (["ask", "good.png", "Why?", "--html", "nowhere/out.html"], "no folder"),
        (["ask", "good.png"], "QUESTION"),
        (["read", "."], "directory"),
        (["batch", "good.png", "-o", "out.jsonl"], "UTF-8"),
        (["eval", "empty.png"], "empty.png"),
        (["train", "read", "--output", "out"], "invalid choice"),
        (["serve", "--host", "0.0.0.0"], "CELLSIGHT_TOKEN"),
        (["serve", "--port", "70000"], "cannot listen"),
    ],
)
def test_bad_input_is_one_line_and_status_2(arguments, words, command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("CELLSIGHT_TOKEN", raising=False)
    good = png(draw_table())
    for name, content in {"good.png": good, "empty.png": b"", "cut.png": good[:500], "text.pdf": b"a,b"}.items():
        (tmp_path / name).write_bytes(content)
    with (tmp_path / "huge.png").open("wb") as sparse:
        sparse.truncate(MAX_BYTES + 1)
    status, output, errors = command(*arguments)
    assert (status, output, errors.count("\n")) == (2, "", 1)
    assert words in errors


def test_control_characters_do_not_reach_the_terminal(command, table_file, monkeypatch):
    table = Table.from_rows([["Fruit", "Price"], ["Pears", f"dear{CONTROLS}"], ["Figs", "low"]], title=CONTROLS)
    monkeypatch.setattr(Document, "tables", lambda self, page=None: (table,))
    monkeypatch.setattr(Document, "reread", lambda self, cells: [cell.text for cell in cells])
    runs = [("read", table_file, *form) for form in ([], ["--csv"], ["--json"])]
    runs += [("ask", table_file, QUESTION + CONTROLS, form) for form in ("--trace", "--json")]
    runs += [("batch", CONTROLS, "-o", "out"), ("read", table_file, CONTROLS)]
    for arguments in runs:
        shown = "".join(command(*arguments)[1:])
        assert "2J" in shown and shown.replace("\n", "").isprintable()


def test_train_hands_over_to_the_recipe(command, monkeypatch, tmp_path):
    calls = []
    recipe = SimpleNamespace(train=lambda **given: calls.append(given) or {"locate": {"accuracy": 0.75}})
    monkeypatch.setitem(sys.modules, "cellsight.training.recipe", recipe)
    monkeypatch.delitem(sys.modules, "cellsight.apps.commands.train", raising=False)
    status, output, _ = command("train", "locate", "--output", tmp_path, "--device", "cpu")
    del sys.modules["cellsight.apps.commands.train"]
    assert (status, output.split()) == (0, ["locate", "accuracy", "0.75"])
    unset = dict.fromkeys(("data", "questions", "config", "adapters"))
    assert calls == [{"stage": "locate", "output": tmp_path, "device": "cpu", "exclude": []} | unset]


def test_help_imports_nothing_heavy(run_python):
    status, output, imports = run_python("-X", "importtime", "-m", "cellsight", "--help")
    assert status == 0 and "serve" in output
    assert not {line.split()[-1] for line in imports.splitlines()} & {"numpy", "pydantic", "langgraph", "PIL", "torch"}


@pytest.mark.skipif(sys.platform != "linux", reason="the cap is Linux's")
def test_a_small_file_of_vast_size_is_refused_under_a_memory_cap(run_python, tmp_path):
    Image.new("1", (20_000, 20_000)).save(tmp_path / "vast.png")
    capped = "import resource; resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30)); import cellsight.__main__"
    status, _, errors = run_python("-c", capped, "read", tmp_path / "vast.png", OMP_NUM_THREADS="1")
    assert (status, errors.count("\n")) == (2, 1)
    assert "pixels" in errors
