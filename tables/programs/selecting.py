"""Operations that choose cells: by position, by order, by comparison, and by name."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction

from cellsight.tables.errors import ProgramError
from cellsight.tables.programs.items import Item, Items, Position, Run, pairs, same_scale
from cellsight.tables.table import Cell
from cellsight.tables.text import words
from cellsight.tables.values import Value, parse_value

_RIVALS_CONSULTED = 20
_PLACING = re.compile(r"\d+(?:st|nd|rd|th)", re.I)


def _lines(items: Items, axis: int) -> list[int]:
    return list(dict.fromkeys(item.place[axis] for item in items))


def at(run: Run, rows: Items, columns: Items) -> Items:
    wanted = _lines(columns, 1)
    return [run.item(row, col) for row in _lines(rows, 0) for col in wanted]


def whole_table(run: Run) -> Items:
    return [item for row in run.layout.data_rows for item in run.row(row)]


def headers(run: Run) -> Items:
    heads = (run.layout.column_heads(col) for col in run.layout.columns)
    return [run.item(cells[-1].row, cells[-1].col) for cells in heads if cells]


def title(run: Run) -> Items:
    return [Item(parse_value(run.layout.table.title))]


def span(run: Run, start: Items, end: Items) -> Items:
    """Everything from one row to another, or from one column to another."""
    if not (start and end):
        return []
    rows, columns = _lines(start + end, 0), _lines(start + end, 1)
    inside = [row for row in run.layout.data_rows if min(rows) <= row <= max(rows)] or rows
    return [run.item(row, col) for row in inside for col in range(min(columns), max(columns) + 1)]


def _grouped_under(run: Run, parents: list[int | None]) -> Items:
    layout = run.layout
    return [item for row in layout.data_rows if layout.parents[row] in parents for item in run.row(row)]


def peers(run: Run, rows: Items) -> Items:
    return _grouped_under(run, [run.layout.parents.get(row) for row in _lines(rows, 0)])


def parts(run: Run, rows: Items) -> Items:
    return _grouped_under(run, list(_lines(rows, 0)))


def without(run: Run, items: Items, rows: Items) -> Items:
    dropped = set(_lines(rows, 0))
    return [item for item in items if item.place[0] not in dropped]


def neighbour(step: int) -> Callable[[Run, Items], Items]:
    def move(run: Run, items: Items) -> Items:
        rows = run.layout.rows
        following = dict(zip(rows[::step], rows[::step][1:], strict=False))
        return [run.item(following[item.place[0]], item.place[1]) for item in items if item.place[0] in following]

    return move


def _whole_number(run: Run, items: Items) -> int:
    number = run.one(items).number
    if number.denominator != 1 or number < 1:
        raise ProgramError(f"{number} is not a position")
    return int(number)


def nth(run: Run, items: Items, position: Items) -> Items:
    return items[_whole_number(run, position) - 1 :][:1]


def take(run: Run, items: Items, count: Items) -> Items:
    return items[: _whole_number(run, count)]


def _picked_from(items: Items) -> Items:
    rivals = tuple(item.position for item in items if item.position)
    return [replace(item, rivals=rivals) for item in items]


def sort(run: Run, items: Items, descending: bool) -> Items:
    return sorted(_picked_from(run.ordered(items)), key=lambda item: item.number, reverse=descending)


def extreme(run: Run, items: Items, descending: bool) -> Items:
    """All the items that tie for first place."""
    ranked = sort(run, items, descending)
    return [item for item in ranked if item.number == ranked[0].number]


def identity(value: Value) -> Fraction | tuple[str, ...]:
    """What equal values share. "2nd" equals 2, but "2013-14" is not 2013."""
    by_number = value.kind != "text" or _PLACING.fullmatch(value.text)
    return value.number if by_number and value.number is not None else words(value.text)


def distinct(run: Run, items: Items) -> Items:
    firsts = {identity(item.value): item for item in reversed(run.read(items))}
    return [item for item in items if firsts.get(identity(item.value)) is item]


def by_frequency(run: Run, items: Items, pick: Callable[..., int]) -> Items:
    counts = Counter(identity(item.value) for item in run.read(items))
    wanted = pick(counts.values(), default=0)
    return [item for item in distinct(run, items) if counts[identity(item.value)] == wanted]


def compare(holds: Callable[[Fraction, Fraction], bool]) -> Callable[[Run, Items, Items], Items]:
    def keep(run: Run, items: Items, bounds: Items) -> Items:
        if not items:
            return []
        left, right = run.ordered(items), run.ordered(bounds)
        if len(run.ordered([left[0], right[0]])) < 2:
            raise ProgramError(f"a {left[0].value.kind} cannot be compared with a {right[0].value.kind}")
        same_scale(left + right)
        usable = {item.value for item in left + right}
        matched = pairs(_picked_from(items), bounds)
        return [a for a, b in matched if a.value in usable and b.value in usable and holds(a.number, b.number)]

    return keep


def equal(run: Run, items: Items, others: Items, wanted: bool) -> Items:
    run.read(items + others)
    matched = pairs(_picked_from(items), others)
    return [a for a, b in matched if a.value.kind != "missing" and (identity(a.value) == identity(b.value)) == wanted]


def matching(run: Run, items: Items, phrases: Items) -> Items:
    """The items whose text contains the words of any of the phrases."""
    needles = [f" {' '.join(words(phrase.value.text))} " for phrase in run.read(phrases)]
    texts = ((item, f" {' '.join(words(item.value.text))} ") for item in run.read(items))
    return [item for item, text in texts if any(needle in text for needle in needles)]


def name(run: Run, items: Items, axis: int) -> Items:
    """The innermost header of each item that tells it from those that it was picked from."""
    heads = run.layout.column_heads if axis else run.layout.row_heads

    def telling(position: Position, rivals: tuple[Position, ...]) -> Cell:
        own = heads(position[axis])
        if not own:
            raise ProgramError(f"that {'column' if axis else 'row'} has no name")
        others = [{cell.text for cell in heads(line)} for line in {rival[axis] for rival in rivals} - {position[axis]}]
        return min(reversed(own), key=lambda cell: bool(others) and all(cell.text in texts for texts in others))

    together = tuple(item.place for item in items)
    cells = dict.fromkeys(telling(item.place, (item.rivals or together)[:_RIVALS_CONSULTED]) for item in items)
    return [replace(run.item(cell.row, cell.col), value=_as_name(run.layout.value(cell), cell)) for cell in cells]


def _as_name(value: Value, cell: Cell) -> Value:
    """A name keeps its words: "65 years" is not 65."""
    return replace(value, text=cell.text) if value.unit or value.kind == "missing" else value
