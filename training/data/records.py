"""Programs for questions on tables of records, by enumerating templates that the wording allows."""

import re
from collections.abc import Iterator
from functools import cached_property

from cellsight.tables.values import parse_value
from cellsight.training.data.grounding import Grounding, Span
from cellsight.training.data.problem import Problem
from cellsight.training.data.quantities import Quantities
from cellsight.training.data.readings import (
    FIRST,
    LAST,
    LEAST,
    LESS,
    MORE,
    MOST,
    RANKS,
    Reading,
    extremes,
    is_ordered,
    is_temporal,
    named,
    rank,
)
from cellsight.training.data.selections import (
    Selection,
    row_pairs,
    row_sets,
    single_rows,
)
from cellsight.training.example import Example

_NEXT = "next|after|below|following|follow(?:s|ed)?|under|behind|succeeded"
_PREVIOUS = "previous(?:ly)?|before|above|prior|preced(?:ing|es|ed)|ahead"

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


def _is_guessable(problem: Problem) -> bool:
    value = parse_value(problem.answers[0])
    return problem.says("or") or (value.kind == "number" and -10 < (value.number or 0) < 10)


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
            yield from Quantities(self.grounding, self.sets).readings()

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
            for col in self.layout.columns:
                if re.search(RANKS, self.layout.column_path(col), re.I):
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
        for operation, pattern in (("first", FIRST), ("last", LAST)):
            for rows in self.sets if (cue := self.cue(pattern)) else ():
                if rows.program and self.problem.run(f"count({rows.program})") == "1":
                    continue  # the first of one row: the word must mean something else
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
