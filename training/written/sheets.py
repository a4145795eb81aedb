"""Reads the written sheets. docs/training.md describes their format."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from cellsight.tables.errors import InputError, ProgramError
from cellsight.tables.programs.executor import execute
from cellsight.tables.programs.syntax import parse
from cellsight.tables.table import Cell, Table
from cellsight.training.evaluation.matching import is_correct
from cellsight.training.example import Answer, Example
from cellsight.training.grounding import ground
from cellsight.training.lessons import layout_of, teachable

FILES = sorted(Path(__file__).parent.glob("*.txt"))

_GRID_LINE = re.compile(r"([hr])(\d+) \|(.*)")
_CELL_NAME = re.compile(r"\b(r\d+)(c\d+)\b")


def _table(sheet: str) -> Table:
    title, *lines = sheet.splitlines()
    rows = [match for line in lines if (match := _GRID_LINE.fullmatch(line))]
    grid = [[text.strip() for text in match[3].split("|")] for match in rows]
    cells: dict[tuple[int, int], Cell] = {}
    anchors: dict[tuple[int, int], tuple[int, int]] = {}
    for row, (match, texts) in enumerate(zip(rows, grid, strict=True)):
        if int(match[2]) != row or len(texts) not in (1, len(grid[0])):
            raise InputError(f"this is not row {row} with {len(grid[0])} cells: {match[0]}")
        for col, text in enumerate(texts):
            joined = (
                anchors.get((row, col - 1)) if text == "<" else anchors.get((row - 1, col)) if text == "^" else None
            )
            top, left = anchors[row, col] = joined or (row, col)
            if joined:
                cells[joined] = replace(cells[joined], row_span=row - top + 1, col_span=col - left + 1)
            else:
                name = text.lstrip("_")
                cells[row, col] = Cell(row, col, name, indent=len(text) - len(name))
    notes = tuple(line[1:].strip() for line in lines if line.startswith("~"))
    return Table(tuple(cells.values()), sum(match[1] == "h" for match in rows), title.strip(), notes)


def _answer(text: str) -> Answer:
    return None if text == "none" else text.split(" ;; ") if " ;; " in text else text


def _example(table_id: str, table: Table, line: str) -> Example:
    """Raises `ProgramError` unless the program gives the answer and a model could write it."""
    question, written, stated = (part.strip() for part in line.split(" => "))
    layout = layout_of(table)
    program = ground(parse(_CELL_NAME.sub(r"at(\1, \2)", written)), question, layout)
    answer = execute(program, layout).answer
    if not is_correct(answer, _answer(stated), question, ""):
        raise ProgramError(f"the program gives {answer!r}")
    example = Example("written", table_id, table, question, answer, str(program))
    if not teachable(example):
        raise ProgramError("the program names a header row, or has no spelling")
    return example


def read_sheets(path: Path) -> Iterator[Example | str]:
    """Each question as an example or, if it does not check out, as a complaint."""
    for number, sheet in enumerate(re.split(r"^#", path.read_text("utf-8"), flags=re.M)[1:]):
        try:
            table = _table(sheet)
        except InputError as error:
            yield str(error)
            continue
        for line in (line[1:] for line in sheet.splitlines() if line.startswith("?")):
            try:
                yield _example(f"{path.stem}-{number}", table, line)
            except (ProgramError, ValueError) as error:
                yield f"{line.strip()} -- {error}"


def examples(paths: Iterable[Path] = FILES) -> Iterator[Example]:
    return (found for path in paths for found in read_sheets(path) if isinstance(found, Example))
