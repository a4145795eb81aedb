"""How strongly a question names each row and column by its headers."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from statistics import fmean

from cellsight.tables.programs.items import Position
from cellsight.tables.table import Cell
from cellsight.tables.text import FUNCTION_WORDS, words
from cellsight.training.data.problem import Problem

ROWS, COLUMNS = 0, 1
NAMED = 0.5  # the evidence from which a header counts as named

_LINKED = 1.5
_UNNAMED_COST = 0.25
_DEFAULT_HEADER = re.compile(r"\b(?:total|all|both|overall|canada|percent(?:age)?|number|rate)\b|%", re.I)
_SAME_MEANING = {"men": "male", "man": "male", "boy": "male", "women": "femal", "woman": "femal", "girl": "femal"}


@lru_cache(maxsize=65536)
def stems(text: str) -> tuple[str, ...]:
    """Words cut short enough for "attended" to meet "attendance"."""
    return tuple(word if word[0].isdigit() else _SAME_MEANING.get(word, word[:5]) for word in words(text))


@lru_cache(maxsize=65536)
def content_stems(text: str) -> frozenset[str]:
    return frozenset(stem for stem, word in zip(stems(text), words(text), strict=True) if word not in FUNCTION_WORDS)


class Headers:
    """`phrases` are links from the question to header cells, where annotators made them."""

    def __init__(self, problem: Problem, phrases: Iterable[tuple[str, Position]] = ()) -> None:
        self.layout = problem.layout
        self.asked = stems(problem.question)
        self.wants_share = problem.says(r"likely|proportion|share|prevalen\w+|percent\w*")
        self.linked = {self.layout.grid[row][col]: phrase for phrase, (row, col) in phrases}

    def lines(self, axis: int) -> list[int]:
        layout = self.layout
        return layout.rows if axis == ROWS else [col for col in layout.columns if col > layout.label_column]

    def heads(self, axis: int, line: int) -> list[Cell]:
        if axis == COLUMNS:
            return self.layout.column_heads(line)
        further = [cell for cell in self.layout.grid[line][1:3] if cell in self.linked]
        return list(dict.fromkeys(self.layout.row_heads(line) + further))

    def overlap(self, text: str) -> float:
        """The share of a text's words that the question says, and a little more for each."""
        own = content_stems(text)
        shared = own.intersection(self.asked)
        return len(shared) / max(len(own), 1) + 0.05 * len(shared)

    def evidence(self, cell: Cell) -> float:
        return _LINKED * (cell in self.linked) + self.overlap(cell.text)

    def score(self, axis: int, line: int) -> float:
        return sum(map(self._worth, self.heads(axis, line)))

    def _worth(self, cell: Cell) -> float:
        evidence = self.evidence(cell) + 0.1 * (self.wants_share and cell.text in ("%", "percent"))
        return evidence if evidence >= NAMED else evidence - _UNNAMED_COST * (not _DEFAULT_HEADER.search(cell.text))

    def is_named(self, axis: int, line: int) -> bool:
        return any(self.evidence(cell) >= NAMED for cell in self.heads(axis, line))

    def best(self, axis: int, lines: Sequence[int] | None = None, margin: float = 0.05) -> list[int]:
        """The lines that the question names best, with any that come close."""
        scores = {line: self.score(axis, line) for line in (self.lines(axis) if lines is None else lines)}
        top = max(scores.values(), default=0)
        return [line for line in sorted(scores, key=lambda line: -scores[line]) if scores[line] >= top - margin]

    def in_question_order(self, axis: int, lines: Sequence[int]) -> list[int]:
        """Sorts lines by where the question last says what tells them apart; else keeps the table's order."""
        texts = {
            line: [f"{cell.text} {self.linked.get(cell, '')}" for cell in self.heads(axis, line)] for line in lines
        }
        own = {line: content_stems(" ".join(texts[line])) for line in lines}
        common = frozenset.intersection(*own.values())
        last = {stem: place for place, stem in enumerate(self.asked)}
        places = {line: [last[stem] for stem in own[line] - common if stem in last] for line in lines}
        if not all(places.values()):
            return sorted(lines)
        return sorted(lines, key=lambda line: (fmean(places[line]), line))

    def cells_in_question_order(self, cells: Iterable[Position]) -> list[Position]:
        ordered = sorted(set(cells))
        rows, columns = (self.in_question_order(axis, list({cell[axis] for cell in ordered})) for axis in (0, 1))
        return sorted(ordered, key=lambda cell: (rows.index(cell[0]), columns.index(cell[1])))
