"""Lists of questions, in JSON Lines or in CSV as a spreadsheet saves it."""

import csv
import io
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cellsight.tables.box import Box
from cellsight.tables.errors import InputError, MissingFileError, UnreadableFileError
from cellsight.training.example import Answer

LIST_NAME = "questions.jsonl"  # of the list in a folder
ENCODING = "utf-8-sig"
_REQUIRED = ("file", "question")
_COLUMNS = ("id", "file", "page", "question", "answer", "kind", "answer_boxes")
_DELIMITERS = ",;\t|"

Id = str | int
_Entry = tuple[int, dict[str, Any] | str]  # a line number, and its fields or why it has none


@dataclass(frozen=True, slots=True)
class Question:
    id: Id  # the row's place in the list, from 1, where it has none
    file: Path  # resolved against the list's folder
    listed_file: str  # as the list spells it
    page: int | None
    question: str
    answer: Answer  # None where the table cannot answer
    kind: str
    answer_boxes: tuple[Box, ...]


@dataclass(frozen=True, slots=True)
class BadRow:
    id: Id
    error: str


def read_questions(path: Path, encoding: str = ENCODING) -> list[Question]:
    """Questions with their answers, to score or to train on. One bad row refuses the list."""
    questions = []
    for row in read_rows(path, encoding, with_answers=True):
        if isinstance(row, BadRow):
            raise InputError(f"{path}, {row.error}")
        questions.append(row)
    return questions


def read_rows(path: Path, encoding: str = ENCODING, with_answers: bool = False) -> list[Question | BadRow]:
    """Every row of a list, or of a folder's `questions.jsonl`, under an id of its own."""
    path = path / LIST_NAME if path.is_dir() else path
    text = read_text(path, encoding)
    rows: dict[Id, Question | BadRow] = {}
    for place, (line, fields) in enumerate(_entries(text, path), 1):
        name: Id = f"line {line}"
        try:
            if isinstance(fields, str):
                raise ValueError(fields)
            if (given := _id(fields.get("id"), place)) in rows:
                raise ValueError(f"an earlier row has the id {given!r}")
            name = given
            rows[name] = _question(name, fields, path.absolute().parent, with_answers)
        except ValueError as error:
            rows[name] = BadRow(name, f"line {line}: {error}")
    if not rows:
        raise InputError(f"{path} has no questions")
    return list(rows.values())


def read_text(path: Path, encoding: str = ENCODING) -> str:
    try:
        return path.read_text(encoding=encoding)
    except OSError as error:
        raise MissingFileError(f"cannot read {path}: {error.strerror}") from error
    except (UnicodeError, LookupError) as error:
        raise UnreadableFileError(f"{path} is not {encoding} text: save it as UTF-8, or name its encoding") from error


def _entries(text: str, path: Path) -> Iterator[_Entry]:
    if re.match(r"\s*\[\s*\{", text):
        return _array_entries(text, path)
    if path.suffix.lower() in (".jsonl", ".ndjson") or text.lstrip()[:1] in ("{", ""):
        return _json_entries(text)
    return _csv_entries(text, path)


def _array_entries(text: str, path: Path) -> Iterator[_Entry]:
    """Each item counts as a line."""
    try:
        return enumerate(map(_object, json.loads(text)), 1)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid JSON: {error}") from error


def _object(value: Any) -> dict[str, Any] | str:
    return value if isinstance(value, dict) else "it is not one JSON object"


def _json_entries(text: str) -> Iterator[_Entry]:
    # Not splitlines, which also breaks at separators that a JSON string may hold.
    for line, content in enumerate(text.split("\n"), 1):
        if content.strip():
            try:
                fields = json.loads(content)
            except ValueError, RecursionError:
                fields = None
            yield line, _object(fields)


def _column_names(cells: list[str]) -> list[str]:
    return ["_".join(cell.casefold().split()) for cell in cells]


def _find_header(lines: list[str], path: Path) -> tuple[int, str, list[str]]:
    """The first line that names the columns, and the delimiter with which it does. A title may stand above it."""
    for at, line in enumerate(lines):
        for delimiter in _DELIMITERS:
            names = _column_names(next(csv.reader([line], delimiter=delimiter, skipinitialspace=True)))
            if set(_REQUIRED) <= set(names):
                if repeated := [name for name in _COLUMNS if names.count(name) > 1]:
                    raise InputError(f"{path}, line {at + 1}: two columns are named {repeated[0]}")
                return at, delimiter, names
    raise InputError(f"{path} is neither JSON Lines nor a CSV file with the columns file and question")


def _csv_entries(text: str, path: Path) -> Iterator[_Entry]:
    lines, line = io.StringIO(text).readlines(), 0
    try:
        at, delimiter, names = _find_header(lines, path)
        # Strict, or one stray quote would swallow the rows below it.
        reader = csv.reader(lines[at + 1 :], delimiter=delimiter, skipinitialspace=True, strict=True)
        line = at + 1
        for cells in reader:
            start, line = line + 1, at + 1 + reader.line_num
            if any(cell.strip() for cell in cells[len(names) :]):
                yield start, f"it has more cells than the header: put quotes around text that holds {delimiter!r}"
            elif any(cell.strip() for cell in cells) and _column_names(cells) != names:
                padded = [*cells, *[""] * len(names)]
                yield start, {name: _cell_value(name, cell.strip()) for name, cell in zip(names, padded, strict=False)}
    except csv.Error as error:
        raise InputError(f"{path}, line {line + 1}: {error}; check its quotes") from error


def _cell_value(name: str, text: str) -> Any:
    if name in ("answer", "answer_boxes") and re.match(r'\[\s*[\["\]]', text):
        try:
            return json.loads(text)
        except ValueError:
            return text
    return text or None


def _id(given: Any, place: int) -> Id:
    if given is None or given == "":
        return place
    if type(given) not in (str, int):
        raise ValueError(f"the id must be text or a whole number, not {given!r}")
    return given


def _question(name: Id, fields: dict[str, Any], folder: Path, with_answers: bool) -> Question:
    for key in _REQUIRED:
        if not isinstance(fields.get(key), str) or not fields[key].strip():
            raise ValueError(f"it has no {key}")
    if with_answers and "answer" not in fields:
        raise ValueError("it has no answer (null says that the table cannot answer)")
    file = folder / fields["file"]
    if "\\" in fields["file"] and not file.exists():  # a list made on Windows
        file = folder / fields["file"].replace("\\", "/")
    return Question(
        id=name,
        file=file.resolve(),
        listed_file=fields["file"],
        page=_page(fields.get("page")),
        question=fields["question"],
        answer=_answer(fields.get("answer")) if with_answers else None,
        kind=str(fields.get("kind") or "all"),
        answer_boxes=_boxes(fields.get("answer_boxes") or []) if with_answers else (),
    )


def _page(given: Any) -> int | None:
    if given is None or given == "":
        return None
    # A column with gaps is saved as "3.0". "1,000" and "1.000" are not guessed at.
    if not (whole := re.fullmatch(r"(\d{1,9})(?:[.,]00?)?", str(given).strip())):
        raise ValueError(f"the page must be a whole number, not {given!r}")
    return int(whole[1])


def _answer(given: Any) -> Answer:
    if isinstance(given, dict):
        raise ValueError("the answer must be text, a list or null")
    if isinstance(given, list):
        return [str(part) for part in given]
    return None if given is None else str(given)


def _boxes(given: Any) -> tuple[Box, ...]:
    try:
        return tuple(Box(*corners) for corners in given)
    except TypeError as error:
        raise ValueError("answer_boxes must be a list of [x1, y1, x2, y2]") from error
