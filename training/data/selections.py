"""The sets of rows that a question on a table of records may be about."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, pairwise

from cellsight.tables.text import WORD
from cellsight.training.data.grounding import NOTHING, Entity, Grounding, Number, Span
from cellsight.training.data.readings import (
    LESS,
    MORE,
    Reading,
    is_ordered,
    is_temporal,
    named,
)

_ARTICLE = r"(?: the| a| an)?(?: year| week| round| season| game)?"
_TESTS_BEFORE = {
    "at_least": "at least|no less than|a minimum of|since",
    "at_most": "at most|no more than|up to",
    "over": rf"(?<!no )(?:(?:{MORE})(?: \w+){{0,2}} than|over|above|after|exceed\w*|past)",
    "under": rf"(?<!no )(?:(?:{LESS})(?: \w+){{0,2}} than|under|below|before|prior to)",
}
_TESTS_AFTER = {
    "at_least": rf"(?:\w+ )?(?:or|and) (?:{MORE}|above|over|after)",
    "at_most": rf"(?:\w+ )?(?:or|and) (?:{LESS}|below|under|before)",
}
_EXCEPT = (
    rf"(?:other than|besides|except(?: for)?|aside from|apart from|excluding|not including|not counting){_ARTICLE}"
)


@dataclass(frozen=True, slots=True)
class Condition:
    """A test on one column. `form` has a `{}` for the cells that it is applied to."""

    col: int
    form: str
    covered: Span
    own: Span  # the words that no other condition may use
    cost: float = 0
    rows: tuple[int, ...] = ()  # known where it tests for a printed value

    def on(self, cells: str) -> str:
        return self.form.replace("{}", cells, 1)


@dataclass(frozen=True, slots=True)
class Selection:
    """Some rows, as cells of column `col`. All rows, if `program` is empty."""

    program: str = ""
    col: int | None = None
    covered: Span = NOTHING
    cost: float = 0
    row: int | None = None  # set where the question identifies one row
    tested: tuple[int, ...] = ()

    def cells(self, col: int) -> str:
        if not self.program:
            return f"c{col}"
        return self.program if col == self.col else f"at({self.program}, c{col})"

    def reading(self, program: str, covered: Span = NOTHING, cost: float = 0) -> Reading:
        return Reading(program, self.covered | covered, self.cost + cost)


def bound(grounding: Grounding, span: Span) -> tuple[str, Span]:
    """The comparison that the words around a number call for, if any."""
    for tests, look in ((_TESTS_AFTER, grounding.after), (_TESTS_BEFORE, grounding.before)):
        for test, pattern in tests.items():
            if cue := look(span, pattern if tests is _TESTS_AFTER else f"(?:{pattern}){_ARTICLE}"):
                return test, cue
    return "", NOTHING


def value_condition(grounding: Grounding, entity: Entity) -> Condition | None:
    text = entity.number or grounding.phrase(entity)
    if not text:
        return None
    form = f"{'equal' if entity.number else 'matching'}({{}}, {text})"
    mention, share = grounding.columns[entity.col]
    cost = 0.2 * (not entity.whole) + 0.1 * (share < 0.5) + 0.1 * (not grounding.is_beside(entity.col, entity.span))
    return Condition(entity.col, form, entity.span | mention, entity.span, cost, entity.rows)


def columns_for(grounding: Grounding, number: Number) -> Iterator[tuple[int, Span, float]]:
    """The columns that a number of the question may be compared with."""
    a_time = bool(re.search(r"\b(?:1[5-9]|20)\d\d\b", number.text))
    for col in grounding.layout.columns:
        mention, share = grounding.columns[col]
        if not is_ordered(grounding, col):
            continue
        if is_temporal(grounding, col):
            if a_time:
                yield col, mention, 0.3 * (not share)
        elif share:
            yield col, mention, 0.5 * (1 - share) + 0.1 * min(grounding.distance(col, number.span), 6) + 0.5 * a_time


def conditions(grounding: Grounding) -> list[Condition]:
    plain = (e for e in grounding.entities if not (e.number and bound(grounding, e.span)[0]))
    found = [condition for entity in plain if (condition := value_condition(grounding, entity))]
    for number in grounding.numbers:
        test, cue = bound(grounding, number.span)
        for col, mention, cost in columns_for(grounding, number) if test else ():
            found.append(Condition(col, f"{test}({{}}, {number.text})", number.span | cue | mention, number.span, cost))
    for low, high in pairwise(grounding.numbers):
        if (cue := grounding.before(low.span, "between|from")) and grounding.before(high.span, "and|to|through"):
            own, form = low.span | high.span, f"at_most(at_least({{}}, {low.text}), {high.text})"
            found += [
                Condition(col, form, own | cue | said, own, cost) for col, said, cost in columns_for(grounding, low)
            ]
    if cue := grounding.cue("no|zero|not (?:\\w+ )?any|\\w+n't (?:\\w+ )?any|without (?:a|any)"):
        for col in grounding.layout.columns:
            if grounding.layout.kinds[col] == "number" and grounding.is_beside(col, cue):
                found.append(Condition(col, "equal({}, 0)", cue | grounding.columns[col][0], cue, 0.2))
    return found


def single_rows(grounding: Grounding) -> list[tuple[Selection, Span]]:
    """The rows that one mention, or two together, identify; each with the mention, in the question's order."""
    found = []
    for entity in grounding.entities:
        rows = [row for row in entity.rows if len(entity.rows) == 1 or _is_exactly(grounding, entity, row)]
        if len(rows) == 1:
            cost = 0.2 * (not entity.whole) + 0.2 * (len(entity.rows) > 1) + 0.05 * bool(entity.number)
            found.append((_one_row(grounding, rows[0], cost, entity), entity.span))
    for one, other in combinations(grounding.entities, 2):
        shared = set(one.rows) & set(other.rows)
        if len(shared) == 1 and one.col != other.col and not one.span & other.span:
            found.append((_one_row(grounding, shared.pop(), 0.1, one, other), one.span | other.span))
    return sorted(found, key=lambda pair: min(pair[1]))


def _is_exactly(grounding: Grounding, entity: Entity, row: int) -> bool:
    return len(WORD.findall(grounding.layout.values[row][entity.col].text)) == len(entity.span)


def _one_row(grounding: Grounding, row: int, cost: float, *entities: Entity) -> Selection:
    covered = NOTHING.union(*(entity.span | grounding.columns[entity.col][0] for entity in entities))
    return Selection(f"r{row}", None, covered, cost, row, tuple(entity.col for entity in entities))


def row_pairs(grounding: Grounding) -> Iterator[tuple[Selection, Selection]]:
    """Two rows that are named in the same way, in the question's order."""
    for (one, first), (other, second) in combinations(single_rows(grounding), 2):
        if one.row != other.row and not first & second and one.tested == other.tested:
            yield one, other


def row_sets(grounding: Grounding) -> Iterator[Selection]:
    """All rows, and those that pass one condition or two."""
    yield Selection()
    tests = sorted(conditions(grounding), key=lambda test: (not test.rows, min(test.own)))
    for test in tests:
        yield Selection(test.on(f"c{test.col}"), test.col, test.covered, test.cost, tested=(test.col,))
    for one, other in combinations(tests, 2):
        if not one.own & other.own and (one.col != other.col or not (one.rows or other.rows)):
            inner = Selection(one.on(f"c{one.col}"), one.col).cells(other.col)
            covered, cost = one.covered | other.covered, one.cost + other.cost
            yield Selection(other.on(inner), other.col, covered, cost, tested=(one.col, other.col))
    for selection, span in single_rows(grounding):
        yield from _relative_to(grounding, selection, span)


def _relative_to(grounding: Grounding, one: Selection, span: Span) -> Iterator[Selection]:
    """The rows whose value is the same as one row's, or above it, or below it."""
    layout = grounding.layout
    comparisons = {
        "equal": grounding.cue(r"same|equal|tied?|as many|as much"),
        "over": grounding.before(span, rf"(?:{MORE})(?: \w+){{0,3}} than{_ARTICLE}"),
        "under": grounding.before(span, rf"(?:{LESS})(?: \w+){{0,3}} than{_ARTICLE}"),
    }
    for test, cue in comparisons.items():
        for col in layout.columns if cue else ():
            mention, cost = named(grounding, col)
            if mention and col not in one.tested and (test == "equal" or is_ordered(grounding, col)):
                cells = f"without(c{col}, {one.program})" if test == "equal" else f"c{col}"
                covered = one.covered | cue | mention | grounding.cue("other") | grounding.before(span, _EXCEPT)
                yield Selection(f"{test}({cells}, {one.cells(col)})", col, covered, one.cost + cost, tested=(col,))
    if cue := grounding.before(span, _EXCEPT):
        for condition in conditions(grounding):
            if not condition.own & span:
                covered = one.covered | cue | condition.covered | grounding.cue("other|only")
                program = condition.on(f"without(c{condition.col}, {one.program})")
                yield Selection(program, condition.col, covered, one.cost + condition.cost, tested=(condition.col,))
