"""Which words of a question name the columns and the values of a table of records."""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property, lru_cache

from cellsight.tables.layout import Layout
from cellsight.tables.mentions import phrase_in
from cellsight.tables.text import FUNCTION_WORDS, WORD, fold, words
from cellsight.tables.values import parse_value
from cellsight.training.data.headers import content_stems, stems
from cellsight.training.data.problem import Problem
from cellsight.training.data.writing import constant

Span = frozenset[int]  # the places of some of the question's words
NOTHING: Span = frozenset()

# Words that call for an operation. A program that leaves one unexplained does not mean the question.
_OPERATIVE = re.compile(
    r"most|least|(?!.*(?:cont|inter|gu|for|requ|th.?w|dw|ap|char|prot))\w{3,}est|double|triple|fail|common|"
    r"more|less|fewer|greater|higher|lower|larger|smaller"
    r"|bigger|longer|shorter|taller|older|younger|earlier|later|better|worse|faster|slower|best|worst|top|bottom|first"
    r"|last|next|previous|before|after|prior|above|below|over|under|between|same|different|difference|not|no|never"
    r"|t|without|except|besides|other|average|consecutive(?:ly)?|combined|both|either|neither|or|each|every|all|only"
    r"|since|until|following|preceding|maximum|minimum|than|percent(?:age)?|twice|half|equal|tied?|majority|again"
)
_FILLER = frozenset(
    words(
        """number total name list listed table chart amount times time true false right correct check verify claim
        support tell me one any also play take place game season year team make get go come during according"""
    )
)
# Everyday words for what a header abbreviates or calls otherwise.
_OTHER_NAMES = {
    "attendance crowd": "people attended attendance crowd spectators fans audience",
    "opponent opponents opposing": "against opponent versus vs",
    "nation country nationality": "country nation nationality",
    "pos position place rank finish placing": "place placed position rank ranked finish finished",
    "pts": "points",
    "apps": "appearances",
    "w won wins winner winning": "win won wins",
    "l lost losses": "lose lost loss",
    "d drawn draws": "draw drew",
    "no": "number",
    "gp pld": "played",
    "yds": "yards",
    "td tds": "touchdowns",
    "height": "tall tallest taller shortest",
    "weight": "heaviest lightest weighs weigh",
    "population": "people populous populated residents inhabitants",
    "length": "long longest shortest longer shorter",
    "time": "fastest slowest faster slower",
    "venue location site stadium": "where venue location stadium",
    "date year season": "when",
}
_SYNONYMS = {fold(header): frozenset(words(said)) for key, said in _OTHER_NAMES.items() for header in key.split()}


@dataclass(frozen=True, slots=True)
class Entity:
    """A stretch of the question that is printed in a column, in these rows."""

    col: int
    span: Span
    rows: tuple[int, ...]
    whole: bool  # it is all of some cell's text
    number: str = ""  # its constant, if it is matched by value


@dataclass(frozen=True, slots=True)
class Number:
    text: str
    span: Span


@lru_cache(maxsize=8)
def _index(layout: Layout) -> dict[str, list[tuple[int, int, int]]]:
    """The row, column and offset of each word in the table's body."""
    index = defaultdict(list)
    for row in layout.rows:
        for col in layout.columns:
            for offset, word in enumerate(words(layout.values[row][col].text)):
                index[word].append((row, col, offset))
    return dict(index)


class Grounding:
    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.layout = problem.layout
        self._matches = list(WORD.finditer(problem.question))
        self.said = [match[0].casefold() for match in self._matches]
        self.words = [fold(word) for word in self.said]
        self.numbers = [Number(constant(n.text), self._covering(n.start, n.end)) for n in problem.numbers]
        self.columns = [self._column_mention(col) for col in self.layout.columns]

    def _covering(self, start: int, end: int) -> Span:
        return frozenset(at for at, match in enumerate(self._matches) if match.start() < end and start < match.end())

    def cue(self, pattern: str) -> Span:
        """The words that match a pattern."""
        found = re.finditer(rf"\b(?:{pattern})\b", self.problem.question, re.I)
        return NOTHING.union(*(self._covering(*match.span()) for match in found))

    def before(self, span: Span, pattern: str) -> Span:
        """The words just before a span, if they match a pattern."""
        start = min(span)
        found = re.search(rf"\b(?:{pattern})$", " ".join(self.said[:start]))
        return frozenset(range(start - len(found[0].split()), start)) if found else NOTHING

    def after(self, span: Span, pattern: str) -> Span:
        start = max(span) + 1
        found = re.match(rf"(?:{pattern})\b", " ".join(self.said[start:]))
        return frozenset(range(start, start + len(found[0].split()))) if found else NOTHING

    def _column_mention(self, col: int) -> tuple[Span, float]:
        """The words that name a column, and the share of its header that they make."""
        header = self.layout.column_path(col)
        short = re.sub(r"\(.*?\)|\[.*?\]", "", header)
        own, needed = content_stems(header), content_stems(short) - {"s"} or content_stems(header)
        asked = stems(self.problem.question)
        places = {at for at, stem in enumerate(asked) if stem in own and self.words[at] not in FUNCTION_WORDS}
        met = {asked[at] for at in places}
        for word, stem in zip(words(short), stems(short), strict=True):
            if stem not in met and (others := {at for at, w in enumerate(self.words) if w in _SYNONYMS.get(word, ())}):
                places |= others
                met.add(stem)
        return frozenset(places), len(met & needed) / max(len(needed), 1)

    @cached_property
    def header_words(self) -> Span:
        return NOTHING.union(*(span for span, share in self.columns if share >= 0.5))

    @cached_property
    def entities(self) -> list[Entity]:
        figures = self._figures()
        taken = {(figure.col, figure.span) for figure in figures}
        found = [phrase for phrase in self._phrases() if (phrase.col, phrase.span) not in taken] + figures
        longest = [one for one in found if not any(one.span < other.span for other in found)]
        return [e for e in longest if e.whole or not any(o.whole and o.span & e.span for o in longest)]

    def _phrases(self) -> list[Entity]:
        layout = self.layout
        runs: dict[tuple[int, int, int], dict[int, bool]] = defaultdict(dict)
        for start, word in enumerate(self.words):
            for row, col, offset in _index(layout).get(word, ()):
                printed = words(layout.values[row][col].text)
                figure = layout.values[row][col].kind == "number"
                if (figure and (offset or len(printed) == 1)) or (word in FUNCTION_WORDS and offset):
                    continue
                size = 1
                while printed[offset + size :][:1] == tuple(self.words[start + size :][:1]) != ():
                    size += 1
                while 1 < size < len(printed) and self.words[start + size - 1] in FUNCTION_WORDS:
                    size -= 1
                if not figure or size == len(printed):
                    runs[col, start, start + size][row] = size == len(printed)
        entities = []
        for (col, start, end), rows in runs.items():
            span, whole = frozenset(range(start, end)), any(rows.values())
            if self._is_telling(span, whole, col):
                entities.append(Entity(col, span, tuple(rows), whole))
        return entities

    def _is_telling(self, span: Span, whole: bool, col: int) -> bool:
        """Whether a match with a cell is more than a chance meeting of common words."""
        content = [at for at in span if self.words[at] not in FUNCTION_WORDS]
        plain = [at for at in content if self.words[at] in _FILLER or _OPERATIVE.fullmatch(self.said[at])]
        if whole:
            return len(content) > len(plain) or len(content) > 1
        own = [self.words[at] for at in content if at not in plain and at not in self.header_words]
        if len(own) == 1 and own[0][0].isdigit():
            return len(own[0]) == 4 or len(span) > 1 or self.is_beside(col, span)
        return any(len(word) > 2 for word in own) or len(own) > 1

    def _figures(self) -> list[Entity]:
        """Numbers that a column holds, if the question puts them by its name or they can mean little else."""
        entities = []
        for number in self.numbers:
            value = parse_value(number.text.strip('"'))
            spelled = not self.said[min(number.span)][0].isdigit()
            for col in self.layout.columns:
                cells = ((row, self.layout.values[row][col]) for row in self.layout.rows)
                rows = tuple(row for row, cell in cells if cell.kind == value.kind and cell.number == value.number)
                distinctive = len(number.text) > 3 or value.kind != "number"
                if rows and (self.is_beside(col, number.span) or (distinctive and not spelled)):
                    entities.append(Entity(col, number.span, rows, True, number.text))
        beside = {entity.span for entity in entities if self.is_beside(entity.col, entity.span)}
        return [e for e in entities if e.span not in beside or self.is_beside(e.col, e.span)]

    def distance(self, col: int, span: Span) -> float:
        """How many content words lie between a span and a column's name."""
        mention, share = self.columns[col]
        if share < 0.5:
            return len(self.words)

        def between(a: int, b: int) -> float:
            gap = self.said[min(a, b) + 1 : max(a, b)]
            crossed = self.problem.question[self._matches[min(a, b)].end() : self._matches[max(a, b)].start()]
            return sum(0.1 if word in FUNCTION_WORDS else 1 for word in gap) + len(re.findall(r", | and ", crossed))

        ends = (min(span), max(span))
        return min((between(a, b) for a in mention - span for b in ends), default=len(self.words)) + 1 - share

    def is_beside(self, col: int, span: Span) -> bool:
        distance = self.distance(col, span)
        return distance < 1.5 and all(distance <= self.distance(other, span) for other in self.layout.columns)

    def phrase(self, entity: Entity) -> str:
        """The constant that `matching` may use for an entity, or "" if its column offers another."""
        offered = phrase_in(self.problem.question, self.layout, entity.col)
        if offered is None or not entity.span <= self._covering(offered.start, offered.end):
            return ""
        extra = self._covering(offered.start, offered.end) - entity.span
        return "" if extra and len(entity.rows) > 1 else constant(offered.text)

    @cached_property
    def required(self) -> Span:
        """The words that a program must account for."""
        title = set(words(self.layout.table.title))
        operative = {at for at, word in enumerate(self.said) if _OPERATIVE.fullmatch(word)}
        figures = {at for at, word in enumerate(self.said) if word[0].isdigit()}
        counts = {at for number in self.numbers for at in number.span if self.said[at] != "one"}
        named = {at for e in self.entities if len(e.rows) < len(self.layout.data_rows) for at in e.span}
        everywhere = {at for e in self.entities if len(e.rows) >= len(self.layout.data_rows) for at in e.span}
        idle = self.cue("true or false|(?:in|of|at) all|all ?together|all the|over ?all|at least (?:once|one time)")
        in_title = {at for at, word in enumerate(self.words) if word in title}
        content = {at for at in named if self.words[at] not in FUNCTION_WORDS}
        return frozenset((operative | figures | counts | content) - idle - in_title - everywhere)

    def unexplained(self, covered: Span) -> float:
        """The cost of the words that a program leaves out: much for a column's name, little for the rest."""
        left = (at for at, word in enumerate(self.words) if at not in covered and word not in FUNCTION_WORDS)
        return sum(
            (0.3 if self.words[at] in _FILLER else 1)
            if at in self.header_words
            else 0.1 * (self.words[at] not in _FILLER)
            for at in left
        )
