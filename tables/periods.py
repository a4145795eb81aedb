"""The period that a row or a column stands for, so that lines can be put in order of time."""

import re
from collections.abc import Iterable

from cellsight.tables.layout import Layout
from cellsight.tables.moments import MONTH, MONTHS
from cellsight.tables.programs.syntax import Column, Row

_YEAR = re.compile(r"(?<![\d,.$])(?:19|20)\d\d(?![\d%])|(?<=FY)\d\d\b|(?<=FY )\d\d\b|(?<=')\d\d\b")
_MONTH = re.compile(rf"\b{MONTH}", re.I)
_PART = re.compile(r"\b(?:Q([1-4])|([1-4])Q|H([12]))(?![a-z])")
_DATED_SHARE = 0.8

Period = tuple[int, int]  # year and month; 0 where one is not printed


def period_of(layout: Layout, line: Row | Column) -> Period | None:
    """From the innermost header that names a year, and the innermost that names a part of one."""
    path = layout.row_path(line.index) if isinstance(line, Row) else layout.column_path(line.index)
    years = [int(year) + 2000 * (len(year) == 2) for year in _YEAR.findall(path)]
    months = [MONTHS.get(month.casefold(), 0) for month in _MONTH.findall(path)]
    months += [3 * int(quarter or other or 2 * int(half)) for quarter, other, half in _PART.findall(path)]
    return (years[-1] if years else 0, months[-1] if months else 0) if years or months else None


def timing(layout: Layout, lines: Iterable[Row | Column]) -> dict[Row | Column, str]:
    """The word "early" for the first period among these rows and "late" for the last; likewise for columns."""
    periods = {line: period for line in lines if (period := period_of(layout, line))}
    words: dict[Row | Column, str] = {}
    for axis in (Row, Column):
        own = {line: period for line, period in periods.items() if isinstance(line, axis)}
        if len(set(own.values())) > 1:
            ends = {min(own.values()): "early", max(own.values()): "late"}
            words |= {line: ends[period] for line, period in own.items() if period in ends}
    return words


def runs_backwards(layout: Layout) -> bool:
    """Whether the rows go from the latest year to the earliest, by the first column that holds years throughout."""
    rows = layout.data_rows
    for col in layout.columns:
        years = [found[0] for row in rows if (found := _YEAR.findall(layout.grid[row][col].text))]
        if len(years) >= max(_DATED_SHARE * len(rows), 3) and len(set(years)) > 1:
            return years == sorted(years, reverse=True)
    return False
