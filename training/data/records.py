"""Programs for questions on tables of records, by enumerating templates that the wording allows."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import combinations, product

from cellsight.tables.values import parse_value
from cellsight.training.data.grounding import NOTHING, Grounding, Span
from cellsight.training.data.problem import Problem
from cellsight.training.data.selections import (
    LESS,
    MORE,
    Reading,
    Selection,
    is_ordered,
    is_temporal,
    named,
    row_pairs,
    row_sets,
    single_rows,
)
from cellsight.training.example import Example

MOST = "(?<!at )most(?! recent)|highest|largest|greatest|biggest|longest|tallest|maximum|heaviest|slowest|deepest|top"
LEAST = "(?<!at )least|lowest|smallest|fewest|shortest|minimum|lightest|fastest|quickest"
_FIRST, _LAST = "first|1st|top|earliest", "last|final|bottom|latest|most recent(?:ly)?"
_NEXT = "next|after|below|following|follow(?:s|ed)?|under|behind|succeeded"
_PREVIOUS = "previous(?:ly)?|before|above|prior|preced(?:ing|es|ed)|ahead"
_HOW_MANY = "how many|number of|count|amount of|how often"
_RANKS = r"\b(?:rank|pos|position|place|finish|peak|seed|chart|pick)"

# How much worse than the best reading the one that gives the answer may be.
_SLACK_FOR_GUESSABLE = 0.15
_SLACK = 0.9
_MOST_UNEXPLAINED = 2.2
_MOST_TRIED = 25


def from_templates(problem: Problem) -> Example | None:
    """The best reading that gives the answer, unless a clearly better one gives another, or an equal one the same."""
    grounding = Grounding(problem)
    ranked = rank(grounding, _Templates(grounding).readings())[:_MOST_TRIED]
    best = next((cost for cost, program in ranked if problem.run(program) is not None), 0)
    slack = _SLACK_FOR_GUESSABLE if _is_guessable(problem) else _SLACK
    close = [(cost, program) for cost, program in ranked if cost <= min(best + slack, _MOST_UNEXPLAINED)]
    found = [(cost, example) for cost, program in close if (example := problem.accept(program))]
    if not found or (len(found) > 1 and found[1][0] - found[0][0] < 0.01):
        return None
    return found[0][1]


def rank(grounding: Grounding, readings: Iterator[Reading]) -> list[tuple[float, str]]:
    """The readings that account for every required word, with their costs, best first."""
    costs: dict[str, float] = {}
    for reading in readings:
        if grounding.required <= reading.covered:
            cost = reading.cost + grounding.unexplained(reading.covered)
            costs[reading.program] = min(cost, costs.get(reading.program, cost))
    return sorted((cost, program) for program, cost in costs.items())


def _is_guessable(problem: Problem) -> bool:
    value = parse_value(problem.answers[0])
    return problem.says("or") or (value.kind == "number" and abs(value.number or 0) < 10)


def extremes(grounding: Grounding, col: int, most: str = MOST, least: str = LEAST) -> Iterator[tuple[str, Span, float]]:
    """Which end of a column the question may ask for. The best rank is the lowest number."""
    high, low = grounding.cue(most), grounding.cue(least)
    good, bad = grounding.cue("best|better"), grounding.cue("worst|worse")
    if re.search(_RANKS, grounding.layout.column_path(col), re.I):
        options = [("min", high | good, 0.0), ("max", low | bad, 0.0), ("max", high, 0.3), ("min", low, 0.3)]
    else:
        options = [("max", high | good, 0.0), ("min", low | bad, 0.0), ("min", good, 0.3), ("max", bad, 0.3)]
    if is_temporal(grounding, col):
        early, late = (
            "earliest|oldest|older|earlier|first",
            "latest|newest|youngest|younger|later|last|most recent(?:ly)?",
        )
        options = [("min", grounding.cue(early), 0.1), ("max", grounding.cue(late), 0.1)]
    return ((extreme, cue, cost) for extreme, cue, cost in options if cue)


class _Templates:
    def __init__(self, grounding: Grounding) -> None:
        self.grounding = grounding
        self.layout = grounding.layout
        self.problem = grounding.problem
        self.cue = grounding.cue
        self.sets = list(row_sets(grounding))
        self.rows = single_rows(grounding)
        self.wants_number = len(self.problem.answers) == 1 and parse_value(self.problem.answers[0]).kind != "text"
        self.amounts = [col for col in self.layout.columns if self.layout.kinds[col] in ("number", "duration")]

    def readings(self) -> Iterator[Reading]:
        if self.cue("or"):
            yield from self._choices()
        yield from self._lookups()
        yield from self._superlatives()
        yield from self._positions()
        if self.wants_number:
            yield from self._counts()
            yield from self._aggregates()
            yield from self._differences()

    @cached_property
    def targets(self) -> list[tuple[int, Span, float]]:
        """The columns that may be asked for: those that print the answer, and their named rivals."""
        layout = self.layout
        columns = [{cell.col for cell in cells if cell.row in layout.rows} for cells in self.problem.answer_cells]
        printing = set.intersection(*columns)
        counting = self.cue("how many|how much|number of|difference")
        targets = []
        for col in layout.columns:
            span, cost = named(self.grounding, col, 0.3 if layout.kinds[col] == "text" else 0.9)
            if (col in printing or span) and not (
                counting and min(counting) < 4 and not is_ordered(self.grounding, col)
            ):
                targets.append((col, span, cost + 0.02 * min(span, default=0) + 0.3 * (col not in printing)))
        return targets

    def _field(self, chosen: Reading, own: int | None, skip: tuple[int, ...] = ()) -> Iterator[Reading]:
        """Each field that may be asked for, of rows that were chosen by their values in column `own`."""
        for col, span, cost in self.targets:
            if col in skip:
                continue
            if col == own:
                yield chosen.then(chosen.program, span, cost)
            elif col == self.layout.label_column:
                yield chosen.then(f"row_name({chosen.program})", span, cost - 0.02)
            else:
                yield chosen.then(f"at({chosen.program}, c{col})", span, cost)

    def _lookups(self) -> Iterator[Reading]:
        only = self.cue("only|all|each|every")
        for one, _ in self.rows:
            by_number = len(one.tested) == 1 and self.layout.kinds[one.tested[0]] == "number"
            # A measure does not name its row as a rank or a year does.
            measured = (
                by_number
                and one.tested[0] > self.layout.label_column
                and not is_temporal(self.grounding, one.tested[0])
            )
            for col, span, cost in self.targets:
                if col not in one.tested:
                    yield one.reading(one.cells(col), span | only, cost + (0.3 if measured else -0.1))
        for rows in self.sets[1:]:
            yield from self._field(rows.reading(rows.program, only, 0.05), rows.col, rows.tested)
        if winner := self.cue("first|1st|won|winner"):
            for col in self.layout.columns[:2]:
                if re.search(_RANKS, self.layout.column_path(col), re.I):
                    chosen = Reading(f"equal(c{col}, 1)", winner | self.grounding.columns[col][0], 0.3)
                    yield from self._field(chosen, col, (col,))

    def _superlatives(self) -> Iterator[Reading]:
        places = [
            n for n in self.grounding.numbers if self.grounding.after(n.span, f"(?:nd |rd |th )?(?:{MOST}|{LEAST})")
        ]
        for col in self.layout.columns:
            temporal = is_temporal(self.grounding, col)
            span, cost = named(self.grounding, col, 0.2 if temporal else 1)
            if not is_ordered(self.grounding, col) or not (span or temporal or len(self.amounts) <= 2):
                continue
            for extreme, cue, oddness in extremes(self.grounding, col):
                for rows in self.sets:
                    best = rows.reading(f"{extreme}({rows.cells(col)})", span | cue, cost + oddness)
                    yield from self._field(best, col, tuple(other for other in rows.tested if other != col))
                    order = f"{'descending' if extreme == 'max' else 'ascending'}({rows.cells(col)})"
                    for place in places:
                        pick = "take" if len(self.problem.answers) > 1 else "nth"
                        yield from self._field(best.then(f"{pick}({order}, {place.text})", place.span), col)
        for operation, pattern in (("mode", "(?<!at )most(?! recent)|majority"), ("rarest", "(?<!at )least|fewest")):
            for col, span, cost in self.targets if (cue := self.cue(pattern)) else ():
                cells = [self.layout.values[row][col].text for row in self.layout.data_rows]
                for rows in self.sets if len(set(cells)) < len(cells) else ():
                    if col not in rows.tested:
                        yield rows.reading(f"{operation}({rows.cells(col)})", span | cue, cost + 0.3)

    def _positions(self) -> Iterator[Reading]:
        for operation, pattern in (("first", _FIRST), ("last", _LAST)):
            for rows in self.sets if (cue := self.cue(pattern)) else ():
                for col, span, cost in self.targets:
                    if not rows.program:
                        yield Reading(f"{operation}(c{col})", span | cue, cost)
                    elif col not in rows.tested or is_temporal(self.grounding, col):
                        picked = Selection(f"{operation}({rows.program})", rows.col)
                        yield rows.reading(picked.cells(col), span | cue, cost)
        for operation, pattern in (("next", _NEXT), ("previous", _PREVIOUS)):
            for one, _ in self.rows if (cue := self.cue(pattern)) else ():
                for col, span, cost in self.targets:
                    cost = min(cost, 0.1) if col in one.tested else cost
                    yield one.reading(f"at({operation}({one.program}), c{col})", span | cue, cost)
        for number in self.grounding.numbers:
            if re.fullmatch("second|third|[a-z]+th", self.grounding.said[min(number.span)]):
                for col, span, cost in self.targets:
                    yield Reading(f"nth(c{col}, {number.text})", span | number.span, cost + 0.3)

    def _choices(self) -> Iterator[Reading]:
        """Which of two named rows has more, or comes first."""
        offer = self.cue("or|between|than")
        for one, other in row_pairs(self.grounding):
            both = Selection(f"and({one.program}, {other.program})", None, one.covered | other.covered | offer)
            own = one.tested[0]
            for col in self.layout.columns:
                temporal = is_temporal(self.grounding, col)
                span, cost = named(self.grounding, col, 0.3 if temporal else 1.2)
                if not is_ordered(self.grounding, col) or not (span or temporal):
                    continue
                for extreme, cue, oddness in extremes(self.grounding, col, f"{MOST}|{MORE}", f"{LEAST}|{LESS}"):
                    best = f"{extreme}({both.cells(col)})"
                    program = f"row_name({best})" if own == self.layout.label_column else f"at({best}, c{own})"
                    yield both.reading(best if own == col else program, span | cue, cost + oddness)

    def _counts(self) -> Iterator[Reading]:
        if not (asking := self.cue(_HOW_MANY)):
            return
        asking |= self.cue("only|all")
        counted = frozenset(range(max(self.cue(_HOW_MANY)) + 1, max(self.cue(_HOW_MANY)) + 4))
        subjects = [col for col in self.layout.columns if self.grounding.columns[col][0] & counted]
        measured = any(col in self.amounts and not is_temporal(self.grounding, col) and col for col in subjects)
        nouns = NOTHING.union(*(self.grounding.columns[col][0] & counted for col in subjects))
        for rows in self.sets:
            # "How many goals" adds up a column of goals; it counts rows only if a condition explains the word.
            cost = 0.2 + 0.7 * (measured and not set(subjects) & set(rows.tested))
            everything = f"c{subjects[0] if subjects else self.layout.label_column}"
            if rows.program or not self.grounding.unexplained(asking | nouns) > 0.35:
                yield rows.reading(f"count({rows.program or everything})", asking | nouns, cost)
            different = self.cue("different|unique|distinct")
            for col in subjects:
                if col not in rows.tested and (different or self.layout.kinds[col] == "text"):
                    cost = named(self.grounding, col)[1] + (0.1 if different else 0.3)
                    yield rows.reading(f"count(distinct({rows.cells(col)}))", asking | nouns | different, cost)

    def _aggregates(self) -> Iterator[Reading]:
        adding = self.cue("total|combined|sum|together|altogether|all|both")
        cues = {"sum": adding or self.cue("how many|how much|number of"), "mean": self.cue("average|mean")}
        for col in self.amounts:
            span, cost = named(self.grounding, col)
            if not span or is_temporal(self.grounding, col):
                continue
            for operation, cue in cues.items():
                for rows in self.sets if cue else ():
                    if col not in rows.tested:
                        covered = span | cue | adding | self.cue("each|per" if operation == "mean" else "total")
                        yield rows.reading(f"{operation}({rows.cells(col)})", covered, cost + 0.25)
                for one, other in row_pairs(self.grounding) if cue and self.cue("and") else ():
                    both = f"at(and({one.program}, {other.program}), c{col})"
                    program = f"mean({both})" if operation == "mean" else f"add({one.cells(col)}, {other.cells(col)})"
                    yield one.reading(program, other.covered | span | cue | self.cue("between"), cost + other.cost)
            for row in self.layout.total_rows if adding else ():
                yield Reading(f"at(r{row}, c{col})", span | adding, cost + 0.1)

    def _differences(self) -> Iterator[Reading]:
        apart = self.cue("difference|between|apart|gap")
        more, less = self.cue(f"{MORE}|after|above|older"), self.cue(f"{LESS}|before|below|younger")
        than = self.cue("than|over|compared")
        if not (apart or more or less):
            return
        for col in self.layout.columns:
            temporal = is_temporal(self.grounding, col)
            if col not in self.amounts and not temporal:
                continue
            span, cost = named(self.grounding, col, 0.5 if temporal and self.cue("years|days|long") else 1.3)
            for one, other in row_pairs(self.grounding):
                a, b = one.cells(col), other.cells(col)
                pair = one.reading("", other.covered | span | than | apart, cost + other.cost)
                if more or less:
                    yield pair.then(f"subtract({a}, {b})" if more else f"subtract({b}, {a})", more or less)
                yield pair.then(f"gap({a}, {b})", more | less, 0.5 * bool(more or less))
            high, low = self.cue(MOST), self.cue(LEAST)
            if high and low:
                yield Reading(f"range(c{col})", span | high | low | apart | than | more, cost)
            if ends := self.cue(_FIRST) and self.cue(_LAST) and self.cue(f"{_FIRST}|{_LAST}"):
                yield Reading(f"gap(first(c{col}), last(c{col}))", span | ends | apart | than | more, cost + 0.1)
        columns = sorted((col for col in self.amounts if self.grounding.columns[col][1] == 1), key=self._said_at)
        for (one, _), (left, right) in product(self.rows, combinations(columns, 2)):
            covered = self.grounding.columns[left][0] | self.grounding.columns[right][0] | apart | than | more
            if not {left, right} & set(one.tested):
                yield one.reading(
                    f"{'subtract' if more else 'gap'}({one.cells(left)}, {one.cells(right)})", covered, 0.2
                )

    def _said_at(self, col: int) -> list[int]:
        return sorted(self.grounding.columns[col][0])
