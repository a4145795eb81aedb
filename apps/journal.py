"""A result file that is only ever appended to, so that a killed run can go on from it."""

import json
import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from cellsight.tables.errors import InputError
from cellsight.training.evaluation.records import FORMAT_VERSION, Record, parse_record
from cellsight.training.questions import Id

_OPENING = f'{{"format_version": {FORMAT_VERSION}, "id": '.encode()
_ADVICE = "choose another output, or delete this one"


class Journal:
    def __init__(self, file: BinaryIO, path: Path, headings: Mapping[Id, Record]) -> None:
        self._file, self._path, self._headings = file, path, headings

    def earlier(self) -> Iterator[Record]:
        """The records that are there. Once all have proved to be of this run, a half-written last line is dropped."""
        self._file.seek(0)
        whole = 0
        for number, line in enumerate(self._file, 1):
            if not line.endswith(b"\n") and _OPENING.startswith(line[: len(_OPENING)]) and not _is_json(line):
                self._file.truncate(whole)
                return
            if line.strip():
                yield self._checked(line, f"{self._path}, line {number}")
            whole += len(line)
            if not line.endswith(b"\n"):
                self._file.write(b"\n")
                return

    def add(self, record: Record) -> None:
        self._file.write(json.dumps(record).encode() + b"\n")
        self._file.flush()

    def _checked(self, line: bytes, where: str) -> Record:
        try:
            record = parse_record(line, where)
        except InputError as error:
            raise InputError(f"{error}; {_ADVICE}") from error
        expected = self._headings.get(record["id"])
        if expected is None or "settings" not in record or record.get("asked") != expected["asked"]:
            raise InputError(f"{where} is not the result of a row in this list; {_ADVICE}")
        if record["settings"] != expected["settings"]:
            raise InputError(f"{where} was answered with other adapters or settings; {_ADVICE}")
        return record


def _is_json(line: bytes) -> bool:
    try:
        json.loads(line)
    except ValueError:
        return False
    return True


@contextmanager
def open_journal(path: Path, headings: Mapping[Id, Record]) -> Iterator[Journal]:
    """`headings` holds the opening fields of every record that belongs in the file."""
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is not a plain file, which resuming needs")
    with path.open("a+b") as file:
        if sys.platform != "win32":
            import fcntl

            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError as error:
                raise InputError(f"another run is writing {path}") from error
        yield Journal(file, path, headings)
        os.fsync(file.fileno())
