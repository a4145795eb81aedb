"""Programs as trees, and their text: `subtract(at(r3, c2), at(r3, c1))`."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass

from cellsight.tables.errors import ProgramError
from cellsight.tables.programs.operations import OPERATIONS

MAX_TERMS = 80
MAX_CHARACTERS = 2000

_NUMBER = r"-?[0-9]{1,30}(?:\.[0-9]{1,30})?"
_TOKEN = re.compile(rf'"(?:[^"\\]|\\.)*"|{_NUMBER}|\w+|\S')
_LINE = re.compile(r"([rc])([0-9]{1,6})")


@dataclass(frozen=True, slots=True)
class Row:
    index: int

    def __str__(self) -> str:
        return f"r{self.index}"


@dataclass(frozen=True, slots=True)
class Column:
    index: int

    def __str__(self) -> str:
        return f"c{self.index}"


@dataclass(frozen=True, slots=True)
class Constant:
    """A number, time, date or phrase, read the way that a cell is."""

    text: str

    def __str__(self) -> str:
        return self.text if re.fullmatch(_NUMBER, self.text) else json.dumps(self.text, ensure_ascii=False)


@dataclass(frozen=True, slots=True)
class Call:
    name: str
    arguments: tuple[Program, ...] = ()

    def __str__(self) -> str:
        return f"{self.name}({', '.join(map(str, self.arguments))})"


Program = Row | Column | Constant | Call


def terms(program: Program) -> Iterator[Program]:
    """Every part of a program, each operation before its arguments."""
    yield program
    if isinstance(program, Call):
        for argument in program.arguments:
            yield from terms(argument)


def parse(text: str) -> Program:
    """The program that `text` spells. Only the names in `OPERATIONS` are allowed."""
    if len(text) > MAX_CHARACTERS:
        raise ProgramError(f"the program is longer than {MAX_CHARACTERS} characters")
    tokens = _TOKEN.findall(text)
    if sum(token not in "()," for token in tokens) > MAX_TERMS or tokens.count("(") > MAX_TERMS:
        raise ProgramError(f"the program has more than {MAX_TERMS} terms")
    stream = iter(tokens)
    program = _parse_term(stream)
    _expect(stream, "")
    return program


def _parse_term(tokens: Iterator[str]) -> Program:
    token = next(tokens, "")
    if line := _LINE.fullmatch(token):
        return Row(int(line[2])) if line[1] == "r" else Column(int(line[2]))
    if re.fullmatch(_NUMBER, token):
        return Constant(token)
    if token.startswith('"'):
        try:
            return Constant(json.loads(token))
        except ValueError as error:
            raise ProgramError(f"{token!r} is not a quoted text") from error
    if token not in OPERATIONS:
        raise ProgramError(f"{token!r} is not an operation" if token else "the program ends too early")
    _expect(tokens, "(")
    arguments = []
    for position in range(OPERATIONS[token].arity):
        if position:
            _expect(tokens, ",")
        arguments.append(_parse_term(tokens))
    _expect(tokens, ")")
    return Call(token, tuple(arguments))


def _expect(tokens: Iterator[str], wanted: str) -> None:
    if (token := next(tokens, "")) != wanted:
        raise ProgramError(f"expected {repr(wanted) if wanted else 'the end'}, found {token!r}")
