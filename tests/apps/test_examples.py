import runpy
from pathlib import Path

import pytest

from cellsight.models.compact import CompactBackend

EXAMPLES = Path(__file__).parents[2] / "examples"
SCRIPTS = sorted(path.name for path in EXAMPLES.glob("*.py") if path.name != "draw_sales.py")
BACKENDS = {}


def load_once(folder, manifest, device):
    return BACKENDS.setdefault(folder, CompactBackend(folder, manifest, device))


@pytest.fixture(params=["scripted", "shipped"])
def model(request, monkeypatch):
    monkeypatch.setattr("cellsight.teams.CompactBackend", load_once)
    request.getfixturevalue("scripted_default" if request.param == "scripted" else "shipped_agent")


@pytest.mark.parametrize("name", SCRIPTS)
def test_an_example_prints_the_right_answer(name, model, one_reader, tmp_path, monkeypatch, capsys, caplog):
    monkeypatch.chdir(tmp_path)
    runpy.run_path(str(EXAMPLES / name))
    assert "1200" in capsys.readouterr().out
    assert not [record for record in caplog.records if record.name.startswith("langgraph")]


def test_the_picture_holds_the_figures_of_its_script(session_reader):
    rows = runpy.run_path(str(EXAMPLES / "draw_sales.py"))["ROWS"]
    (table,) = session_reader.open(EXAMPLES / "sales.png").tables()
    read = [cell.text for cell in table.cells if 2 <= cell.row < 2 + len(rows)]
    assert read == [text for name, figures in rows.items() for text in (name, *map("{:,}".format, figures))]
