import ast
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
LAYERS = ["apps", "training", "agent", "nodes", "models", "tables"]  # imports run down this list only
SOURCES = [path for layer in LAYERS for path in sorted((ROOT / layer).rglob("*.py"))]


def imported_layers(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        names = [alias.name for alias in node.names] if isinstance(node, ast.Import | ast.ImportFrom) else []
        if isinstance(node, ast.ImportFrom):
            names = [f"{node.module}.{name}" for name in names]
        for package, *rest in (name.split(".") for name in names):
            if package == "cellsight":
                yield rest[0] if rest and rest[0] in LAYERS else "agent"


def test_imports_run_one_way():
    upward = [
        f"{path.relative_to(ROOT)} imports {layer}"
        for path in SOURCES
        if path.name != "__main__.py"  # `python -m cellsight` starts the command line
        for layer in imported_layers(path)
        if LAYERS.index(layer) < LAYERS.index(path.relative_to(ROOT).parts[0])
    ]
    assert not upward


def test_tables_know_no_language_model():
    code = "import sys, cellsight.tables.reading.reader, cellsight.tables.programs.executor; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"torch", "transformers", "langgraph"} & set(loaded)


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    copy = tmp_path_factory.mktemp("source")
    for layer in LAYERS:
        shutil.copytree(ROOT / layer, copy / layer, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, copy)
    subprocess.run([sys.executable, "-m", "build", "--wheel", copy], check=True, capture_output=True)
    return next((copy / "dist").glob("*.whl"))


def test_the_wheel_holds_every_file(wheel):
    files = (path for layer in LAYERS for path in (ROOT / layer).rglob("*") if path.is_file())
    names = (path.relative_to(ROOT).as_posix() for path in files if "__pycache__" not in path.parts)
    assert {f"cellsight/{name.removeprefix('agent/')}" for name in names} <= set(zipfile.ZipFile(wheel).namelist())


def test_the_wheel_answers_the_readme_question_beside_a_users_own_modules(wheel, tmp_path):
    zipfile.ZipFile(wheel).extractall(tmp_path)
    for name in ("models.py", "agent.py", "tables.py"):
        (tmp_path / name).write_text("raise SystemExit('the wrong module was imported')")
    question = "How much higher was the East's revenue in 2024 than in 2023?"
    assert question in (ROOT / "README.md").read_text(encoding="utf-8")
    code = "import sys, cellsight; print(cellsight.__file__, cellsight.Agent().invoke(*sys.argv[1:]).answer)"
    command = [sys.executable, "-c", code, ROOT / "examples" / "sales.png", question]
    output = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stdout
    assert output.split() == [str(tmp_path / "cellsight" / "__init__.py"), "384"]
