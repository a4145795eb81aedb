"""Programs for statements to be checked. The wording alone chooses one; the label only confirms it."""

from collections.abc import Iterator
from itertools import combinations

from cellsight.training.data.grounding import NOTHING, Grounding, Span
from cellsight.training.data.problem import Problem
from cellsight.training.data.readings import (
    LEAST,
    LESS,
    MORE,
    MOST,
    ORDERED,
    Reading,
    extremes,
    is_temporal,
    named,
    rank,
)
from cellsight.training.data.selections import (
    Condition,
    Selection,
    bound,
    columns_for,
    conditions,
    row_pairs,
    row_sets,
    single_rows,
)
from cellsight.training.example import Example
from cellsight.training.grounding import nested

_MOST_UNEXPLAINED = 0.75
_MOST_TESTS = 3
_NEAR = 3


def from_claim(problem: Problem) -> Example | None:
    program = read_claim(problem)
    return problem.accept(program) if program else None


def read_claim(problem: Problem) -> str:
    """The one program that a statement's wording points to, or ""."""
    grounding = Grounding(problem)
    templates = (_about_a_row, _about_some_row, _comparisons, _superlatives, _counts, _aggregates, _universals)
    ranked = rank(grounding, (reading for template in templates for reading in template(grounding)))
    sound = [(cost, program) for cost, program in ranked[:5] if problem.run(program) is not None]
    if not sound or sound[0][0] > _MOST_UNEXPLAINED:
        return ""
    cost, program = sound[0]
    close = [(other - cost, problem.run(rival)) for other, rival in sound[1:] if other - cost < 0.1]
    disputed = any(lead < 0.001 or outcome != problem.run(program) for lead, outcome in close)
    return "" if disputed else program


def _tests(grounding: Grounding) -> list[Condition]:
    """The statement's conditions, with those on numbers that their column does not hold."""
    tests = [test for test in conditions(grounding) if not _is_misplaced(grounding, test)]
    used = NOTHING.union(*(test.own for test in tests))
    for number in grounding.numbers:
        for col, mention, cost in columns_for(grounding, number) if not number.span & used else ():
            if grounding.layout.kinds[col] == "number" and grounding.is_beside(col, number.span):
                tests.append(Condition(col, f"equal({{}}, {number.text})", number.span | mention, number.span, cost))
    return sorted(tests, key=lambda test: min(test.own))


def _is_misplaced(grounding: Grounding, test: Condition) -> bool:
    """Whether a value is claimed for another column than the one that holds it."""
    claimed = [col for col in grounding.layout.columns if grounding.is_beside(col, test.own)]
    alike = [col for col in claimed if grounding.layout.kinds[col] == grounding.layout.kinds[test.col]]
    return bool(alike) and test.col not in claimed and grounding.distance(test.col, test.own) > 1.5


def _compatible(tests: tuple[Condition, ...]) -> bool:
    return not any(one.own & other.own or one.col == other.col for one, other in combinations(tests, 2))


def _about_a_row(grounding: Grounding) -> Iterator[Reading]:
    """A row that one mention identifies has these values; or two such rows have this one."""
    tests = _tests(grounding)
    for one, mention in single_rows(grounding):
        if len(one.tested) > 1:
            continue
        by_number = grounding.layout.kinds[one.tested[0]] == "number"
        others = [test for test in tests if not test.own & mention and test.col not in one.tested][:8]
        for size in range(1, _MOST_TESTS + 1):
            for chosen in filter(_compatible, combinations(others, size)):
                checks = [test.on(one.cells(test.col)) for test in chosen]
                covered = NOTHING.union(*(test.covered for test in chosen))
                cost = sum(test.cost for test in chosen) + 0.005 * min(mention) + 0.2 * by_number
                yield one.reading(nested("both", checks) if size > 1 else f"any({checks[0]})", covered, cost)
    for one, other in row_pairs(grounding):
        pair = one.reading("", other.covered | grounding.cue("both|each|same|all"), other.cost)
        for test in tests if grounding.cue("and") else ():
            if test.col not in one.tested and not test.own & pair.covered:
                checks = [test.on(row.cells(test.col)) for row in (one, other)]
                yield pair.then(nested("both", checks), test.covered, test.cost)


def _about_some_row(grounding: Grounding) -> Iterator[Reading]:
    """Some row meets two conditions, neither of which identifies it."""
    for rows in row_sets(grounding):
        if len(set(rows.tested)) == 2:
            yield rows.reading(f"any({rows.program})", NOTHING, 0.5)
            if denial := grounding.cue("never|not"):
                yield rows.reading(f"none({rows.program})", denial, 0.4)


def _comparisons(grounding: Grounding) -> Iterator[Reading]:
    than, same = grounding.cue("than"), grounding.cue("same|equal")
    for one, other in row_pairs(grounding):
        for col in grounding.layout.columns:
            temporal = is_temporal(grounding, col)
            span, cost = named(grounding, col, 0.3 if temporal else 9)
            pair = one.reading("", other.covered | span | than, cost + other.cost)
            a, b = one.cells(col), other.cells(col)
            if col in one.tested:
                continue
            if same and span:
                yield pair.then(f"any(equal({a}, {b}))", same | grounding.cue("both"))
            if grounding.layout.kinds[col] not in ORDERED:
                continue
            for test, cue, oddness in _directions(grounding, col):
                yield pair.then(f"any({test}({a}, {b}))", cue, oddness)
                difference = f"subtract({a}, {b})" if test == "over" else f"subtract({b}, {a})"
                for number in grounding.numbers:
                    if number.span.isdisjoint(pair.covered) and 0 < min(cue) - max(number.span) <= 2 and not temporal:
                        yield pair.then(f"any(equal({difference}, {number.text}))", cue | number.span, oddness)


def _directions(grounding: Grounding, col: int) -> Iterator[tuple[str, Span, float]]:
    if is_temporal(grounding, col):
        cues = {"over": grounding.cue("after|later"), "under": grounding.cue("before|earlier|prior")}
        yield from ((test, cue, 0) for test, cue in cues.items() if cue)
    else:
        for extreme, cue, cost in extremes(grounding, col, MORE, LESS):
            yield "over" if extreme == "max" else "under", cue, cost


def _superlatives(grounding: Grounding) -> Iterator[Reading]:
    tests = _tests(grounding)
    for col in grounding.layout.columns:
        span, cost = named(grounding, col)
        if grounding.columns[col][1] < 0.5 or grounding.layout.kinds[col] not in ORDERED:
            continue
        for extreme, cue, oddness in extremes(grounding, col, MOST, LEAST):
            if grounding.distance(col, cue) > 1.5:
                continue
            best = Selection(f"{extreme}(c{col})", col, span | cue | grounding.cue("all|any"), cost + oddness)
            for one, _ in single_rows(grounding):
                if col not in one.tested:
                    program = f"any(equal({one.cells(col)}, {best.program}))"
                    yield best.reading(program, one.covered, one.cost)
                    for test in (test for test in tests if test.col == col and test.form.startswith("equal")):
                        both = f"both({test.on(one.cells(col))}, equal({one.cells(col)}, {best.program}))"
                        yield best.reading(both, one.covered | test.covered, one.cost + test.cost + 0.1)
            for test in tests:
                yield best.reading(f"any({test.on(best.cells(test.col))})", test.covered, test.cost + 0.35)


def _counts(grounding: Grounding) -> Iterator[Reading]:
    layout = grounding.layout
    for number in grounding.numbers:
        if not number.text.isdecimal() or int(number.text) > len(layout.rows) + 3:
            continue
        following = frozenset(range(max(number.span) + 1, max(number.span) + 3))
        subjects = [col for col in layout.columns if grounding.columns[col][0] & following]
        test, cue = bound(grounding, number.span)
        if not _is_a_count(grounding, number.span, cue):
            continue
        measured = any(layout.kinds[col] == "number" and col and not is_temporal(grounding, col) for col in subjects)
        said = number.span | cue | grounding.before(number.span, "only|total of") | (following & grounding.header_words)
        different = grounding.cue("different")
        for rows in row_sets(grounding):
            if rows.program and not rows.covered & number.span and _is_near(grounding, rows.program, number.text):
                program = f"any({test or 'equal'}(count({rows.program}), {number.text}))"
                yield rows.reading(program, said | different, 0.3 + 0.8 * measured)
            for col in subjects if different and not rows.covered & number.span else ():
                program = f"any({test or 'equal'}(count(distinct({rows.cells(col)})), {number.text}))"
                yield rows.reading(program, said | different, 0.2 + named(grounding, col)[1])


def _is_a_count(grounding: Grounding, number: Span, comparison: Span) -> bool:
    if any(number < entity.span for entity in grounding.entities):
        return False
    opening = grounding.before(number | comparison, r"there (?:be|is|are|was|were)(?: only| a total of)?|only|total of")
    return bool(opening or grounding.after(number, r"times?|of|different|occasions?|games?|match|players?|teams?"))


def _is_near(grounding: Grounding, rows: str, claimed: str) -> bool:
    """A false count is a near miss. A count that is far off, or of nothing, is a misreading of the statement."""
    found = int(str(grounding.problem.run(f"count({rows})") or 0))
    return found > 0 and abs(found - int(claimed)) <= _NEAR


def _aggregates(grounding: Grounding) -> Iterator[Reading]:
    for operation, pattern in (("sum", "total|combined?|sum"), ("mean", "average")):
        for number in grounding.numbers if (cue := grounding.cue(pattern)) else ():
            test, said = bound(grounding, number.span)
            if operation == "mean" and not test:  # a stated average is rounded, and `equal` is exact
                continue
            for col, span, cost in columns_for(grounding, number):
                for rows in row_sets(grounding):
                    if not (rows.covered & number.span or col in rows.tested or cue & grounding.header_words):
                        program = f"any({test or 'equal'}({operation}({rows.cells(col)}), {number.text}))"
                        yield rows.reading(program, span | cue | said | number.span, cost + 0.2)


def _universals(grounding: Grounding) -> Iterator[Reading]:
    """Every row meets a condition, or none does."""
    opposites = {"over": "at_most", "under": "at_least", "at_least": "under", "at_most": "over", "equal": "unequal"}
    every, never = grounding.cue("all|every|each|always"), grounding.cue("no|none|never")
    for test in _tests(grounding):
        name, _, rest = test.on(f"c{test.col}").partition("(")
        if every and name in opposites and "(" not in rest:
            yield Reading(f"none({opposites[name]}({rest})", test.covered | every, test.cost + 0.2)
        if never and not never & test.own:
            yield Reading(f"none({name}({rest})", test.covered | never, test.cost + 0.2)
