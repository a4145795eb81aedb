"""Holds a program to what a small model can write: few terms, and only the constants that the question offers."""

from collections.abc import Sequence

from cellsight.models import symbols
from cellsight.tables.errors import ProgramError
from cellsight.tables.layout import Layout
from cellsight.tables.mentions import alternatives_in, numbers_in, phrase_in
from cellsight.tables.programs.syntax import Call, Column, Constant, Program, Row, terms
from cellsight.tables.text import words
from cellsight.tables.values import parse_value

MAX_ROWS, MAX_COLUMNS, MAX_NUMBERS = len(symbols.ROWS), len(symbols.COLUMNS), len(symbols.NUMBERS)
MAX_TERMS = 24


def nested(operation: str, parts: Sequence[str]) -> str:
    """The text of `operation(a, operation(b, c))`."""
    return parts[0] if len(parts) == 1 else f"{operation}({parts[0]}, {nested(operation, parts[1:])})"


def ground(program: Program, question: str, layout: Layout) -> Program:
    """The program with its constants spelled as the question's mentions are. Raises `ProgramError` if it cannot be."""
    parts = list(terms(program))
    rows, columns = ({part for part in parts if isinstance(part, kind)} for kind in (Row, Column))
    if len(parts) > MAX_TERMS or len(rows) > MAX_ROWS or len(columns) > MAX_COLUMNS:
        raise ProgramError("the program is too large")
    return _respell(program, question, layout)


def is_writable(program: Program, question: str, layout: Layout) -> bool:
    try:
        ground(program, question, layout)
    except ProgramError:
        return False
    return True


def _respell(program: Program, question: str, layout: Layout) -> Program:
    match program:
        case Constant(text):
            return Constant(_number(text, question))
        case Call("matching", (cells, Constant(text))):
            columns = [part for part in terms(cells) if isinstance(part, Column)]
            phrase = phrase_in(question, layout, columns[-1].index) if columns else None
            if phrase is None or words(phrase.text) != words(text):
                raise ProgramError(f"the question's phrase is not {text!r}")
            return Call("matching", (_respell(cells, question, layout), Constant(phrase.text)))
        case Call("choose", (test, Constant(yes) as first, Constant(no) as second)):
            if alternatives_in(question) != (yes, no):
                raise ProgramError(f"the question does not offer {yes!r} or {no!r}")
            return Call("choose", (_respell(test, question, layout), first, second))
        case Call(name, arguments):
            return Call(name, tuple(_respell(argument, question, layout) for argument in arguments))
    return program


def _number(text: str, question: str) -> str:
    wanted = parse_value(text)
    for mention in numbers_in(question)[:MAX_NUMBERS]:
        offered = parse_value(mention.text)
        same_words = question[mention.start : mention.end].casefold() == text.casefold()
        if same_words or (offered.kind, offered.number) == (wanted.kind, wanted.number):
            return mention.text
    if text not in symbols.CONSTANTS.values():
        raise ProgramError(f"the question does not mention {text!r}")
    return text
