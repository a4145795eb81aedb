"""Which rows and columns are totals of others, and whether they add up."""

import re
from collections.abc import Mapping, Sequence
from fractions import Fraction

from cellsight.tables.values import Value

Line = Sequence[Value]

_TOTAL_LABEL = re.compile(
    r"^(?:grand |sub[- ]?|career )?totals?\b|\b(?:sub)?totals?:?$|^(?:all|overall|sum|career|average|mean):?$", re.I
)
_ALL_OF_THEM = re.compile(r"[Aa]ll (?!other|else|remaining)[a-z]+(?: [a-z]+)?")  # but not "All Saints"
_FEWEST_ADDENDS = 3
_UNLIKELY_BY_CHANCE = 1000  # a sum must be this large to count as a total on the strength of one column
_LONGEST_RUN = 400
_LONGEST_SECTION = 12


def names_a_total(label: str) -> bool:
    return bool(_TOTAL_LABEL.search(label))


def adds_up(total: Value, parts: Sequence[Value], rounded: bool = False) -> bool | None:
    """Whether `total` is the sum of `parts`, or None where there is nothing to add."""
    numbers = [part.number for part in parts if part.kind == "number" and part.number is not None]
    if total.kind != "number" or total.number is None or len(numbers) < 2:
        return None
    last_digit = Fraction(1, 10 ** len(total.text.rstrip("%").partition(".")[2]))
    return abs(sum(numbers) - total.number) <= (last_digit * len(numbers) / 2 if rounded else 0)


def find_totals(labels: dict[int, str], lines: Mapping[int, Line]) -> dict[int, list[int]]:
    """Maps each line that is a total, by its label or by its sums, to the run of lines before it."""
    totals: dict[int, list[int]] = {}
    run: list[int] = []
    ends = (min(lines, default=0), max(lines, default=0))
    for at in lines:
        named = names_a_total(labels[at]) or (at in ends and _ALL_OF_THEM.fullmatch(labels[at]))
        if named or _ends_a_sum(at, run, labels, lines, at == ends[-1]):
            totals[at], run = run, []
        else:
            run.append(at)
    if not totals and run and _sums(lines[run[0]], [lines[other] for other in run[1:]]):
        totals[run[0]] = run[1:]
    return totals if len(totals) < len(lines) else {}


def _ends_a_sum(at: int, run: list[int], labels: dict[int, str], lines: Mapping[int, Line], is_last: bool) -> bool:
    """Statements print a subtotal with no label, under the last few lines of a run."""
    if labels[at] or not (run and labels[run[-1]]):
        return is_last and _sums(lines[at], [lines[other] for other in run])
    sizes = {len(run), *range(2, min(len(run), _LONGEST_SECTION))}
    return any(_sums(lines[at], [lines[other] for other in run[-size:]], fewest=2) for size in sizes)


def _sums(line: Line, parts: list[Line], fewest: int = _FEWEST_ADDENDS) -> bool:
    if not fewest <= len(parts) <= _LONGEST_RUN:
        return False
    checks = [(total, adds_up(total, [part[at] for part in parts])) for at, total in enumerate(line) if total.number]
    held = [abs(total.number or Fraction()) for total, holds in checks if holds]
    failed = sum(holds is False for _, holds in checks)
    return len(held) > failed and (len(held) > 1 or held[0] >= _UNLIKELY_BY_CHANCE)
