"""The few rows and columns that a program may name, and the program's spelling in their symbols."""

from collections.abc import Iterator, Mapping, Sequence

from cellsight.models import symbols
from cellsight.models.backend import Prompt
from cellsight.nodes.overlap import Line, Overlap, clip
from cellsight.nodes.sizes import size_of
from cellsight.tables.errors import ProgramError
from cellsight.tables.mentions import alternatives_in
from cellsight.tables.periods import timing
from cellsight.tables.programs.operations import OPERATIONS
from cellsight.tables.programs.syntax import Call, Column, Constant, Program, Row, terms

# Log odds from `locate`
SURE = -0.4
LIKELY = -2.0
WORTH_LISTING = -4.0

_NAME_WORDS = 8


def lines_of(program: Program) -> list[Line]:
    return list(dict.fromkeys(term for term in terms(program) if isinstance(term, Row | Column)))


class Shortlist:
    """Lines that `locate` is sure of come first, in the order in which the question speaks of them."""

    def __init__(self, overlap: Overlap, log_odds: Mapping[Line, float]) -> None:
        self.overlap, self.log_odds = overlap, log_odds
        self._ends: dict[Line, int | None] = {}
        self._best: set[Line] = set()
        self.lines = self._choose(Row, symbols.ROWS, fewest=1) | self._choose(Column, symbols.COLUMNS, fewest=2)
        self._timing = timing(overlap.layout, (line for line in self.lines.values() if log_odds[line] > LIKELY))
        self._numbers = dict(zip(symbols.NUMBERS, overlap.numbers[-len(symbols.NUMBERS) :], strict=False))
        constants = (
            {symbol: number.text for symbol, number in self._numbers.items()}
            | dict(zip(symbols.ALTERNATIVES, alternatives_in(overlap.question), strict=False))
            | symbols.CONSTANTS
        )
        self._leaves: dict[str, Program] = {**self.lines, **{key: Constant(text) for key, text in constants.items()}}

    def _choose(self, axis: type[Line], letters: tuple[str, ...], fewest: int) -> dict[str, Line]:
        ranked = sorted((line for line in self.log_odds if isinstance(line, axis)), key=lambda at: -self.log_odds[at])
        kept = ranked[:fewest] + [line for line in ranked[fewest : len(letters)] if self.log_odds[line] > WORTH_LISTING]
        sure = [line for line in kept if self.log_odds[line] > SURE]
        self._ends |= {line: self.overlap.mention_end(line, sure) for line in kept}
        self._best.update(ranked[:1])
        sure.sort(key=lambda line: (self._ends[line] or len(self.overlap.question) + 1, line.index))
        return dict(zip(letters, sure + kept[len(sure) :], strict=False))

    def prompt(self, ending: str = "") -> Prompt:
        listed = " ".join(f"{letter} {self._entry(line)}" for letter, line in self.lines.items())
        allowed = frozenset({*OPERATIONS, *self._leaves, symbols.PHRASE})
        return Prompt(f"{self._tagged_question()} | {listed} {ending}".strip(), allowed)

    def _tagged_question(self) -> str:
        """The question, with each symbol written after the words that it stands for."""
        tags = [(number.end, 0, letter) for letter, number in self._numbers.items()]
        tags += [
            (self._word_end(end), 1, letter)
            for letter, line in self.lines.items()
            if (end := self._ends[line]) and self.log_odds[line] > LIKELY
        ]
        text = self.overlap.question
        for end, _, letter in sorted(tags, reverse=True):
            text = f"{text[:end]} {letter}{' ' * text[end : end + 1].isalnum()}{text[end:]}"
        return text

    def _word_end(self, end: int) -> int:
        return next((number.end for number in self._numbers.values() if number.start < end < number.end), end)

    def _entry(self, line: Line) -> str:
        odds, layout = self.log_odds[line], self.overlap.layout
        grade = ("yes" if odds > SURE else "maybe" if odds > LIKELY else "no") + " best" * (line in self._best)
        grade += f" {self._timing[line]}" if line in self._timing else ""
        name = self.overlap.describe(line, _NAME_WORDS).replace(" > ", ", ").replace(" | ", ", ")
        name = clip(name, _NAME_WORDS * 2 if odds > LIKELY else _NAME_WORDS - 2)
        if isinstance(line, Row):
            return f"{grade}{' group' * (line.index in layout.sections)}: {name}"
        kind = layout.kinds[line.index]
        phrase = self.overlap.phrase(line.index) if kind == "text" else None
        traits = " label" * (line.index == layout.label_column) + f" {kind}" * (kind != "number") + self._held(line)
        return f"{grade}{traits}: {name}" + (f" has {clip(phrase.text, 4)}" if phrase else "")

    def _held(self, column: Column) -> str:
        """The size of the best row's value here, and its sign: "by how much did it fall" wants a negative's size."""
        values = (self.overlap.layout.values[row.index][column.index] for row in self._best if isinstance(row, Row))
        if (value := next(values, None)) is None or value.kind != "number":
            return ""
        return f"{' negative' * ((value.number or 0) < 0)} {size_of(value)}".rstrip()

    def parse(self, reply: Sequence[str]) -> Program:
        stream = iter(reply)
        program = self._parse_term(stream, None)
        if extra := next(stream, None):
            raise ProgramError(f"{extra!r} follows the end of the program")
        return program

    def _parse_term(self, stream: Iterator[str], searched: Program | None) -> Program:
        symbol = next(stream, None)
        if symbol in self._leaves:
            return self._leaves[symbol]
        if symbol == symbols.PHRASE and (phrase := self._phrase_for(searched)):
            return phrase
        if symbol not in OPERATIONS:
            raise ProgramError(f"{symbol!r} stands for nothing here" if symbol else "the program ends too early")
        arguments: list[Program] = []
        for _ in range(symbols.arity(symbol)):
            arguments.append(self._parse_term(stream, arguments[0] if arguments else None))
        return Call(symbol, tuple(arguments))

    def _phrase_for(self, searched: Program | None) -> Constant | None:
        """The words of the question that occur in the column being searched."""
        columns = [term for term in terms(searched) if isinstance(term, Column)] if searched else []
        phrase = self.overlap.phrase(columns[-1].index) if columns else None
        return Constant(phrase.text) if phrase else None

    def spell(self, program: Program) -> tuple[str, ...]:
        """The reply that `parse` turns into this program."""
        return tuple(self._spell(program, None, set()))

    def _spell(self, term: Program, searched: Program | None, used: set[str]) -> Iterator[str]:
        if isinstance(term, Call):
            yield term.name
            for position, argument in enumerate(term.arguments):
                # `parse` takes a phrase after any first argument, so each of those must be spelled too.
                quoted = position and (term.name == "matching" or argument not in self._leaves.values())
                yield from self._spell(argument, term.arguments[0] if quoted else None, used)
        elif term == self._phrase_for(searched):
            yield symbols.PHRASE
        elif options := [symbol for symbol, leaf in self._leaves.items() if leaf == term]:
            # A number that the question says twice is used in that order.
            symbol = next((option for option in options if option in self._numbers and option not in used), options[0])
            used.add(symbol)
            yield symbol
        else:
            raise ProgramError(f"{term} is not in the shortlist")
