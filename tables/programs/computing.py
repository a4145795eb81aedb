"""Operations that make new values, in exact arithmetic."""

import statistics
from collections.abc import Callable
from dataclasses import replace
from datetime import date
from fractions import Fraction
from itertools import pairwise

from cellsight.tables.errors import ProgramError
from cellsight.tables.moments import DAY, format_duration, format_time, names_apart
from cellsight.tables.programs.items import MAX_ITEMS, Item, Items, NoValueError, Run, pairs, same_scale
from cellsight.tables.programs.selecting import identity
from cellsight.tables.values import Value, number_value, truth_value

Binary = Callable[[Value, Value, Fraction, Fraction], Value]

_LARGEST_BITS = 1000


def _like(model: Value, number: Fraction) -> Value:
    """A computed value of the same kind as `model`."""
    if max(number.numerator.bit_length(), number.denominator.bit_length()) > _LARGEST_BITS:
        raise ProgramError("the result is too large")
    if model.kind == "duration":
        return Value("duration", format_duration(number), number)
    if model.kind == "time":
        return Value("time", format_time(number), number % DAY)
    if model.kind == "date":
        if not 1 <= number <= date.max.toordinal():
            raise ProgramError("the result is not a date")
        return Value("date", date.fromordinal(int(number)).isoformat(), number)
    return number_value(number, model.unit if len(model.unit.split()) == 1 else "")


def _difference(model: Value, number: Fraction) -> Value:
    if model.kind == "date":
        return number_value(number, "days")
    return _like(replace(model, kind="duration") if model.kind == "time" else model, number)


def _ratio(top: Fraction, bottom: Fraction) -> Fraction:
    if not bottom:
        raise ProgramError("division by zero")
    return top / bottom


def _plain_numbers(*values: Value) -> None:
    if wrong := next((value for value in values if value.kind in ("time", "date")), None):
        raise ProgramError(f"that cannot be done with a {wrong.kind}")


def add(a: Value, b: Value, x: Fraction, y: Fraction) -> Value:
    _plain_numbers(b)
    return _like(a, x + y * (60 if a.kind in ("time", "duration") and b.kind == "number" else 1))


def subtract(a: Value, b: Value, x: Fraction, y: Fraction) -> Value:
    if a.kind != b.kind:
        return add(a, b, x, -y)
    return _difference(a, (x - y) % DAY if a.kind == "time" else x - y)


def gap(a: Value, b: Value, x: Fraction, y: Fraction) -> Value:
    if a.kind != b.kind:
        raise ProgramError(f"a {a.kind} cannot be compared with a {b.kind}")
    return _difference(a, abs(x - y))


def multiply(a: Value, b: Value, x: Fraction, y: Fraction) -> Value:
    _plain_numbers(a, b)
    if (a.unit == "%") != (b.unit == "%"):
        return _like(b if a.unit == "%" else a, x * y / 100)
    return _like(a if a.unit or a.kind == "duration" else b, x * y)


def divide(a: Value, b: Value, x: Fraction, y: Fraction) -> Value:
    _plain_numbers(a, b)
    return _like(a if a.kind != b.kind else number_value(0), _ratio(x, y))


def percent(a: Value, b: Value, x: Fraction, y: Fraction) -> Value:
    _plain_numbers(a, b)
    return _like(number_value(0, "%"), 100 * _ratio(x, y))


def change(a: Value, b: Value, x: Fraction, y: Fraction) -> Value:
    return percent(a, b, x - y, y)


def fraction(a: Value, b: Value, x: Fraction, y: Fraction) -> Value:
    exact = divide(a, b, x, y)
    return replace(exact, text=str(exact.number))


def elementwise(combine: Binary) -> Callable[[Run, Items, Items], Items]:
    def apply(run: Run, left: Items, right: Items) -> Items:
        sides = run.amounts(left), run.amounts(right)
        same_scale(sides[0] + sides[1])
        usable = {item.value for side in sides for item in side}
        # Two lines of the table pair up by position; a lone number among empty cells stands alone.
        matched = pairs(left, right) if max(map(len, sides)) > 1 else pairs(*sides)
        return [
            Item(combine(a.value, b.value, a.number, b.number), a.position or b.position)
            if a.value in usable and b.value in usable
            else Item(Value("missing", ""), a.position)
            for a, b in matched
        ]

    return apply


def aggregate(reduce: Callable[[list[Fraction]], Fraction], additive: bool) -> Callable[[Run, Items], Items]:
    def apply(run: Run, items: Items) -> Items:
        amounts = run.amounts(items)
        if additive:
            _plain_numbers(amounts[0].value)
        return [Item(_like(amounts[0].value, reduce([item.number for item in amounts])))]

    return apply


def total(run: Run, items: Items) -> Items:
    return aggregate(lambda numbers: sum(numbers, Fraction()), True)(run, items) if items else [Item(number_value(0))]


mean = aggregate(statistics.mean, False)
median = aggregate(statistics.median, False)


def spread(run: Run, items: Items) -> Items:
    amounts = run.amounts(items)
    numbers = [item.number for item in amounts]
    return [Item(_difference(amounts[0].value, max(numbers) - min(numbers)))]


def count(run: Run, items: Items) -> Items:
    return [Item(number_value(len(run.read(items))))]


def magnitude(run: Run, items: Items) -> Items:
    return [Item(_like(item.value, abs(item.number)), item.position) for item in run.amounts(items)]


def rate(run: Run, end: Items, start: Items) -> Items:
    """The change from one cell to another, per unit of the labels that lie between them."""
    last, first = run.one(end), run.one(start)
    axis = int(last.place[0] == first.place[0])
    heads = run.layout.column_heads if axis else run.layout.row_heads
    labels = [run.item(cell.row, cell.col) for item in (last, first) for cell in heads(item.place[axis])[-1:]]
    if len(run.read(labels)) < 2:
        raise ProgramError("a rate needs a label at each end")
    steps = names_apart(labels[1].value.text, labels[0].value.text)
    distance = labels[0].number - labels[1].number if steps is None else Fraction(steps)
    return [Item(number_value(_ratio(last.number - first.number, distance)))]


def _points(run: Run, inputs: Items, outputs: Items) -> list[tuple[Item, Item]]:
    points = pairs(run.read(inputs), run.read(outputs))
    if len(points) < 2:
        raise ProgramError("there are too few points")
    return points


def linear(run: Run, inputs: Items, outputs: Items) -> Items:
    points = sorted({(x.number, y.number) for x, y in _points(run, inputs, outputs)})
    slopes = {(y2 - y1) / (x2 - x1) if x1 != x2 else None for (x1, y1), (x2, y2) in pairwise(points)}
    return [Item(truth_value(len(slopes) == 1 and None not in slopes))]


def determines(run: Run, inputs: Items, outputs: Items) -> Items:
    points = {(identity(x.value), identity(y.value)) for x, y in _points(run, inputs, outputs)}
    return [Item(truth_value(len(points) == len(dict(points))))]


def holds(run: Run, items: Items) -> bool:
    """True for a yes, and for any selection that is not empty."""
    return any(item.value != truth_value(False) for item in run.read(items))


def leaves(run: Run, column: Items) -> Items:
    """The numbers of a stem-and-leaf plot, given its column of leaves."""
    numbers = []
    for item in run.read(column):
        row, col = item.place
        digits = run.layout.grid[row][col].text.replace(" ", "").replace(",", "")
        if not (col and digits.isdecimal()):
            raise ProgramError(f"{item.value.text!r} is not a row of leaves")
        stem = run.one([run.item(row, col - 1)]).number
        numbers += [Item(number_value(stem * 10 + int(digit)), item.position) for digit in digits]
    return numbers


def repeat(run: Run, values: Items, frequencies: Items) -> Items:
    """The observations behind a frequency table."""
    counted = pairs(run.read(values), run.amounts(frequencies))
    if any(times.number.denominator != 1 or not 0 <= times.number <= MAX_ITEMS / len(counted) for _, times in counted):
        raise ProgramError("the frequencies are not small whole numbers")
    return [value for value, times in counted for _ in range(int(times.number))]


def unanswerable(run: Run) -> Items:
    raise NoValueError("the table does not hold what the question asks for")
