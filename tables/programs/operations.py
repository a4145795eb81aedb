"""The whitelist: every operation that a program may use, and how it reads in words."""

import operator
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from cellsight.tables.programs import computing, selecting
from cellsight.tables.programs.computing import elementwise, holds
from cellsight.tables.programs.items import Item, Items
from cellsight.tables.programs.selecting import compare
from cellsight.tables.values import truth_value


class Operation(NamedTuple):
    wording: str  # one {} for each argument
    apply: Callable[..., Items]

    @property
    def arity(self) -> int:
        return self.wording.count("{}")


OPERATIONS = {
    # Cells by position
    "at": Operation("{} under {}", selecting.at),
    "and": Operation("{} and {}", lambda run, first, second: first + second),
    "span": Operation("{} through {}", selecting.span),
    "table": Operation("the whole table", selecting.whole_table),
    "headers": Operation("the column headers", selecting.headers),
    "title": Operation("the title", selecting.title),
    "peers": Operation("the rows grouped with {}", selecting.peers),
    "parts": Operation("the rows within {}", selecting.parts),
    "without": Operation("{} except {}", selecting.without),
    "first": Operation("the first of {}", lambda run, items: items[:1]),
    "last": Operation("the last of {}", lambda run, items: items[-1:]),
    "next": Operation("the row after {}", selecting.neighbour(1)),
    "previous": Operation("the row before {}", selecting.neighbour(-1)),
    "nth": Operation("{} at position {}", selecting.nth),
    "take": Operation("{} limited to {}", selecting.take),
    # Cells by value
    "max": Operation("the highest of {}", partial(selecting.extreme, descending=True)),
    "min": Operation("the lowest of {}", partial(selecting.extreme, descending=False)),
    "descending": Operation("{} from high to low", partial(selecting.sort, descending=True)),
    "ascending": Operation("{} from low to high", partial(selecting.sort, descending=False)),
    "over": Operation("{} more than {}", compare(operator.gt)),
    "under": Operation("{} less than {}", compare(operator.lt)),
    "at_least": Operation("{} at least {}", compare(operator.ge)),
    "at_most": Operation("{} at most {}", compare(operator.le)),
    "equal": Operation("{} equal to {}", partial(selecting.equal, wanted=True)),
    "unequal": Operation("{} other than {}", partial(selecting.equal, wanted=False)),
    "matching": Operation("{} containing {}", selecting.matching),
    "distinct": Operation("the different {}", selecting.distinct),
    "mode": Operation("the mode of {}", partial(selecting.by_frequency, pick=max)),
    "rarest": Operation("the rarest of {}", partial(selecting.by_frequency, pick=min)),
    # Names
    "row_name": Operation("which row has {}", partial(selecting.name, axis=0)),
    "column_name": Operation("which column has {}", partial(selecting.name, axis=1)),
    # Aggregates
    "count": Operation("the count of {}", computing.count),
    "sum": Operation("the sum of {}", computing.total),
    "mean": Operation("the mean of {}", computing.mean),
    "median": Operation("the median of {}", computing.median),
    "range": Operation("the range of {}", computing.spread),
    # Arithmetic, item by item
    "add": Operation("{} plus {}", elementwise(computing.add)),
    "subtract": Operation("{} minus {}", elementwise(computing.subtract)),
    "gap": Operation("the difference between {} and {}", elementwise(computing.gap)),
    "multiply": Operation("{} times {}", elementwise(computing.multiply)),
    "divide": Operation("{} divided by {}", elementwise(computing.divide)),
    "percent": Operation("{} as a percentage of {}", elementwise(computing.percent)),
    "change": Operation("the percentage change to {} from {}", elementwise(computing.change)),
    "fraction": Operation("{} as a fraction of {}", elementwise(computing.fraction)),
    "abs": Operation("the size of {}", computing.magnitude),
    "rate": Operation("the rate of change to {} from {}", computing.rate),
    # Compressed tables
    "leaves": Operation("the stem-and-leaf numbers in {}", computing.leaves),
    "repeat": Operation("{} repeated by {}", computing.repeat),
    # Yes, no, and choices
    "any": Operation("whether there is {}", lambda run, items: [Item(truth_value(holds(run, items)))]),
    "none": Operation("whether there is no {}", lambda run, items: [Item(truth_value(not holds(run, items)))]),
    "both": Operation("both {} and {}", lambda run, a, b: [Item(truth_value(holds(run, a) & holds(run, b)))]),
    "linear": Operation("whether {} is linear with {}", computing.linear),
    "determines": Operation("whether each of {} has one value of {}", computing.determines),
    "choose": Operation("if {} then {} else {}", lambda run, test, yes, no: yes if holds(run, test) else no),
    "unanswerable": Operation("nothing in the table answers this", computing.unanswerable),
}
