"""Which words a question shares with a table's rows and columns. The models are given this, and decide."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cached_property, lru_cache

from cellsight.models.backend import Mark, Marked
from cellsight.nodes.kinship import Kinship
from cellsight.tables.layout import Layout
from cellsight.tables.mentions import Mention, numbers_in, phrase_in
from cellsight.tables.periods import timing
from cellsight.tables.programs.syntax import Column, Row
from cellsight.tables.table import Cell
from cellsight.tables.text import FUNCTION_WORDS, WORD, content_words, fold, words

Line = Row | Column

_PIECE = re.compile(rf"{WORD.pattern}|[>|$<+=?:-]")
_TERSE = 4  # characters
_KIN_WEIGHT = 0.5  # of a word that is only akin to one of the question
_OUTER_WEIGHT = 0.6  # of a word in a line's group headers or cells, against one in its own name


def clip(text: str, limit: int) -> str:
    """The first and last words of a long text."""
    parts = text.split()
    return " ".join(parts if len(parts) <= limit else parts[: limit - limit // 3] + parts[-(limit // 3) :])


def _is_code(text: str) -> bool:
    return len(text.split()) <= 3 and any(map(str.isdigit, text))


class Vocabulary:
    """The words of one table, by line."""

    def __init__(self, layout: Layout) -> None:
        self.rows = [Row(row) for row in sorted({*layout.rows, *layout.sections})]
        self.columns = [Column(col) for col in layout.columns]
        self.names: dict[Line, frozenset[str]] = {}
        self.words: dict[Line, frozenset[str]] = {}
        lines: list[Line] = [*self.rows, *self.columns]
        headers: set[tuple[str, ...]] = set()
        for line in lines:
            heads = layout.row_heads(line.index) if isinstance(line, Row) else layout.column_heads(line.index)
            cells = layout.grid[line.index] if isinstance(line, Row) else []
            headers.update(words(cell.text) for cell in heads)
            self.names[line] = content_words(heads[-1].text) if heads else frozenset()
            self.words[line] = frozenset().union(*(content_words(cell.text) for cell in (*heads, *cells)))
        self.counts = {
            Row: Counter(word for row in self.rows for word in self.words[row]),
            Column: Counter(word for column in self.columns for word in self.words[column]),
        }
        self.title = content_words(" ".join((layout.table.title, *layout.table.notes)))
        self.kinship = Kinship((*self.counts[Row], *self.counts[Column]), headers)
        self.timing = timing(layout, lines)


vocabulary_of = lru_cache(maxsize=32)(Vocabulary)


class Overlap:
    def __init__(self, question: str, layout: Layout) -> None:
        self.question, self.layout = question, layout
        self.vocabulary = vocabulary_of(layout)
        self.numbers = numbers_in(question)
        self.asked = content_words(question) | {number.text for number in self.numbers}
        self._kin = self.vocabulary.kinship.kin(words(question))
        self.implied = frozenset[str]().union(*self._kin.values())
        self._phrases: dict[int, Mention | None] = {}

    def phrase(self, col: int) -> Mention | None:
        if col not in self._phrases:
            self._phrases[col] = phrase_in(self.question, self.layout, col)
        return self._phrases[col]

    def weight(self, word: str, line: Line) -> float:
        """How strongly a shared word points at this line and not at its rivals."""
        if word not in self.vocabulary.words[line]:
            return 0.0
        own = 1.0 if word in self.vocabulary.names[line] else _OUTER_WEIGHT
        return own / self.vocabulary.counts[type(line)][word] ** 0.5

    def _meaning(self, printed: Iterable[str]) -> set[str]:
        """The words of the question that are akin to any of these."""
        implied = self.implied.intersection(printed)
        return {word for word, kin in self._kin.items() if kin & implied} if implied else set()

    def _pull(self, word: str, line: Line) -> float:
        """The `weight` of a word of the question, which may point through its kin."""
        kin = (self.weight(other, line) for other in self._kin.get(word, ()))
        return self.weight(word, line) or _KIN_WEIGHT * max(kin, default=0.0)

    @cached_property
    def scores(self) -> dict[Line, float]:
        """Word overlap of every line, a little lower for each word of its name that the question lacks."""
        return {
            line: sum(self._pull(word, line) for word in sorted(self.asked & found | self._meaning(found)))
            / (1 + 0.1 * len(self.vocabulary.names[line] - self.asked - self.implied))
            for line, found in self.vocabulary.words.items()
        }

    @cached_property
    def _best(self) -> dict[type[Line], float]:
        return {
            axis: max((s for line, s in self.scores.items() if type(line) is axis), default=0) for axis in (Row, Column)
        }

    def lead(self, lines: Iterable[Line]) -> Mark:
        lines = list(lines)
        best = any(self.scores.get(line) for line in lines) and all(
            self.scores.get(line) == self._best[type(line)] for line in lines
        )
        names = [self.vocabulary.names.get(line, frozenset()) for line in lines]
        return Mark(Mark.LEAD + best + 2 * (any(names) and all(name <= self.asked for name in names)))

    @cached_property
    def marked_question(self) -> Marked:
        return tuple((piece, self._mark_asked(fold(piece))) for piece in _PIECE.findall(self.question))

    def _mark_asked(self, word: str) -> Mark:
        for meant in ({word}, self._kin.get(word, set())):
            for axis, mark in ((Column, Mark.ASKED_IN_COLUMN), (Row, Mark.ASKED_IN_ROW)):
                if any(other in self.vocabulary.counts[axis] for other in meant):
                    return mark
        return Mark.ASKED_IN_TITLE if word in self.vocabulary.title else Mark.ASKED

    def mark(self, text: str) -> Marked:
        """Text from the table, with the words that the question shares marked."""
        return tuple((piece, self._mark_printed(fold(piece))) for piece in _PIECE.findall(text))

    def _mark_printed(self, word: str) -> Mark:
        if word in self.asked:
            lines = sum(counts[word] for counts in self.vocabulary.counts.values())
            return Mark.SHARED_RARE if lines == 1 else Mark.SHARED
        return Mark.SIMILAR if word in self.implied else Mark.PRINTED

    def left_over(self, text: str, limit: int = 6) -> Marked:
        """The question's numbers, and its words found in the table, that `text` does not account for."""
        covered = set(words(text))
        counts = self.vocabulary.counts.values()
        found = {
            word: piece
            for piece in WORD.findall(self.question)
            if (word := fold(piece)) not in covered and (word[0].isdigit() or any(word in count for count in counts))
        }
        marks = (Mark.ASKED_IN_TITLE if word in self.vocabulary.title else self._mark_asked(word) for word in found)
        return (("but", Mark.PRINTED), *tuple(zip(found.values(), marks, strict=True))[-limit:]) if found else ()

    def describe(self, line: Line, limit: int) -> str:
        """A line's header path, and the cells of a row that the question speaks of."""
        if isinstance(line, Column):
            return " > ".join(clip(cell.text, limit) for cell in self.layout.column_heads(line.index)[-4:])
        heads = self.layout.row_heads(line.index)[-3:]
        others = [cell for cell in dict.fromkeys(self.layout.grid[line.index]) if cell not in heads]
        shared = {
            cell: sum(self.weight(word, line) for word in sorted(content_words(cell.text) & self.asked))
            or _KIN_WEIGHT * (cell.text.casefold() in FUNCTION_WORDS and fold(cell.text) in words(self.question))
            for cell in others
        }
        spoken_of = [cell for cell in sorted(others, key=lambda cell: -shared[cell])[:3] if shared[cell]]
        path = " > ".join(clip(cell.text, limit if cell is heads[-1] else limit * 2 // 3) for cell in heads)
        if spoken_of and len(heads) == 1 and self._needs_header(heads[0]):
            path = self._quoted(heads[0])
        quoted = dict.fromkeys((*self._description(heads, others), *spoken_of))
        return " | ".join(filter(None, (path, *map(self._quoted, quoted))))

    def _description(self, heads: list[Cell], others: list[Cell]) -> list[Cell]:
        """The first cell in words, where the row's label is only a date or a code."""
        if heads and (len(heads) > 1 or not _is_code(heads[0].text)):
            return []
        return [cell for cell in others if self.layout.value(cell).kind == "text" and not _is_code(cell.text)][:1]

    def _needs_header(self, cell: Cell) -> bool:
        """Whether a cell says little alone, as "4" and "off" do."""
        return len(cell.text) <= _TERSE and not (len(cell.text) == 4 and cell.text.isdigit())

    def _quoted(self, cell: Cell) -> str:
        heads = self.layout.column_heads(cell.col) if self._needs_header(cell) else []
        return f"{clip(heads[-1].text, 3)} {cell.text}" if heads else self._around_match(cell.text)

    def _around_match(self, text: str, limit: int = 6) -> str:
        parts = text.split()
        first = next((at for at, part in enumerate(parts) if content_words(part) & self.asked), 0)
        start = max(0, min(first - 1, len(parts) - limit))
        return " ".join(parts[start : start + limit])

    def mention_end(self, line: Line, others: Iterable[Line] = ()) -> int | None:
        """Where in the question the words that point most at this line, and not at the `others`, end."""
        matches = list(WORD.finditer(self.question))
        asked = [fold(match[0]) for match in matches]
        common = frozenset().union(*(self.vocabulary.words[other] for other in others if other != line))
        own = self.vocabulary.words[line]
        telling = (own - common).intersection(asked) or self._meaning(own - common) or own
        best, best_score = None, 0.0
        for at, word in enumerate(asked):
            if word in telling:
                window = dict.fromkeys(asked[max(0, at - len(self.vocabulary.names[line]) - 2) : at + 1])
                run = 1 + (at > 0 and self._pull(asked[at - 1], line) > 0) / 10
                if (score := run * sum(self._pull(other, line) for other in window)) >= best_score:
                    best, best_score = matches[at].end(), score
        if best is None and isinstance(line, Column) and self.layout.kinds[line.index] == "text":
            phrase = self.phrase(line.index) if line.index != self.layout.label_column else None
            return phrase.end if phrase else None
        return best

    @cached_property
    def unknown(self) -> frozenset[str]:
        """The question's words that are nowhere in the table."""
        return self.asked.difference(self.vocabulary.title, *self.vocabulary.counts.values())
