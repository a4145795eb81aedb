"""Readings of a question that asks for a count, a total or a difference over a table of records."""

from collections.abc import Iterator
from itertools import combinations, product

from cellsight.training.data.grounding import NOTHING, Grounding
from cellsight.training.data.readings import (
    FIRST,
    LAST,
    LEAST,
    LESS,
    MORE,
    MOST,
    Reading,
    is_temporal,
    named,
)
from cellsight.training.data.selections import (
    Selection,
    row_pairs,
    single_rows,
)

_HOW_MANY = "how many|number of|count|amount of|how often"


class Quantities:
    def __init__(self, grounding: Grounding, sets: list[Selection]) -> None:
        self.grounding = grounding
        self.layout = grounding.layout
        self.cue = grounding.cue
        self.sets = sets
        self.amounts = [col for col in self.layout.columns if self.layout.kinds[col] in ("number", "duration")]

    def readings(self) -> Iterator[Reading]:
        for template in (self._counts, self._aggregates, self._differences):
            yield from template()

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
                    cost = named(self.grounding, col)[1] + (0.1 if different else 0.45)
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
            if ends := self.cue(FIRST) and self.cue(LAST) and self.cue(f"{FIRST}|{LAST}"):
                yield Reading(f"gap(first(c{col}), last(c{col}))", span | ends | apart | than | more, cost + 0.1)
        columns = sorted((col for col in self.amounts if self.grounding.columns[col][1] == 1), key=self._said_at)
        for (one, _), (left, right) in product(single_rows(self.grounding), combinations(columns, 2)):
            covered = self.grounding.columns[left][0] | self.grounding.columns[right][0] | apart | than | more
            if not {left, right} & set(one.tested):
                yield one.reading(
                    f"{'subtract' if more else 'gap'}({one.cells(left)}, {one.cells(right)})", covered, 0.2
                )

    def _said_at(self, col: int) -> list[int]:
        return sorted(self.grounding.columns[col][0])
