"""What a table's rows and columns mean: header paths, groups, totals and typed values."""

import re
from collections import Counter
from functools import cached_property

from cellsight.tables.table import Cell, Table
from cellsight.tables.text import words
from cellsight.tables.totals import adds_up, find_totals
from cellsight.tables.values import Kind, Notation, Value, parse_value

_YEAR = re.compile(r"(?:19|20)\d\d")
_SCALE = re.compile(r"\b(thousand|million|billion)s?\b|(?<!\d)(?<!\d,)(000)s?\b", re.I)
_CHANGE = re.compile(r"\b(?:change|difference|variation|variance|growth|increase|decrease|vs)\b", re.I)
_HEADER_WORD = re.compile(rf"\b{_YEAR.pattern}\b|[^\W\d]{{3}}.* |[$€£%]")
_DEEPEST_HEADER = 5


class Layout:
    """A view of one table. Rows and columns are grid positions, counted from 0."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self.columns = range(table.column_count)
        self.grid = [[Cell(row, col, "") for col in self.columns] for row in range(table.row_count)]
        for cell in table.cells:
            for row in range(cell.row, cell.row + cell.row_span):
                self.grid[row][cell.col : cell.col + cell.col_span] = [cell] * cell.col_span
        self.notation = Notation.of(cell.text for cell in table.cells)
        self.values = [[parse_value(cell.text, self.notation) for cell in cells] for cells in self.grid]
        self.header_rows = self._count_header_rows()
        self.body = range(self.header_rows, len(self.grid))

    def _count_header_rows(self) -> int:
        """Takes in the rows of years and units that statements print, unstyled, under their first header row."""
        count = min(self.table.header_rows, len(self.grid) - 1)
        while count < min(len(self.grid) - 1, _DEEPEST_HEADER) and len(self.columns) > 1:
            label, *others = self.grid[count]
            texts = [cell.text for cell in others if cell.text and cell is not label]
            years = len(set(texts)) > 1 and all(map(_YEAR.fullmatch, texts)) and not self._has_years(count + 1)
            figures = any(parse_value(text).kind == "number" and not _YEAR.fullmatch(text) for text in texts)
            figures_below = any(value.kind == "number" for row in self.values[count + 1 :] for value in row[1:])
            heads_figures = not figures and figures_below and (not label.text or self._heads_figures(count))
            if not (years or (texts and heads_figures)):
                break
            count += 1
        return max(count, 0)

    def _heads_figures(self, row: int) -> bool:
        """Whether a row holds only words and years, in a table whose other columns hold only figures further down."""
        below = [value for values in self.values[row + 2 :] for value in values[1:] if value.kind != "missing"]
        figures = sum(value.kind == "number" and not _YEAR.fullmatch(value.text) for value in below)
        own = [value for value in self.values[row][1:] if value.text]
        worded = all(value.kind != "missing" and _HEADER_WORD.search(value.text) for value in own)
        return worded and len(self.columns) > 2 and len(below) > 3 and figures > 0.85 * len(below)

    def _has_years(self, start: int) -> bool:
        return any(_YEAR.fullmatch(cell.text) for cells in self.grid[start : start + 2] for cell in cells[1:])

    @cached_property
    def kinds(self) -> list[Kind]:
        """The commonest kind of value in each column."""
        counts = (Counter(self.values[row][col].kind for row in self.rows) for col in self.columns)
        return [next((kind for kind, _ in count.most_common() if kind != "missing"), "missing") for count in counts]

    @cached_property
    def label_column(self) -> int:
        """The column that names the rows: the first, unless that only numbers them."""
        numbers = [value.number for row in self.rows if (value := self.values[row][0]).kind != "missing"]
        serial = sum(number.denominator == 1 and 0 < number <= 2 * len(numbers) + 50 for number in numbers if number)
        return int(len(self.columns) > 2 and self.kinds[1] == "text" and serial > 0.7 * len(numbers))

    @cached_property
    def sections(self) -> frozenset[int]:
        """Rows that hold a heading for the rows below and no data."""
        return frozenset(row for row in self.body[:-1] if self._is_heading(row))

    def _is_heading(self, row: int) -> bool:
        filled = list(dict.fromkeys(cell for cell in self.grid[row] if cell.text))
        if len(filled) != 1 or len(self.columns) < 2 or filled[0].row_span > 1:
            return False
        value = self.values[row][filled[0].col]
        if value.kind == "number" and not _YEAR.fullmatch(value.text):
            return False
        return filled[0].col == 0 or (not self.grid[row][0].text and value.kind != "missing")

    @cached_property
    def rows(self) -> list[int]:
        """The rows that hold data, totals included."""
        return [row for row in self.body if row not in self.sections and any(cell.text for cell in self.grid[row])]

    @cached_property
    def parents(self) -> dict[int, int | None]:
        """The row that each row is grouped under, by indent or by a heading."""
        parents: dict[int, int | None] = {}
        open_groups: list[tuple[float, int]] = []
        for row in self.body:
            label = self.grid[row][0]
            depth: float = label.indent
            if row in self.sections:  # a heading over the data columns outranks one in the label column
                depth -= 0.5 if label.text else 1
            while open_groups and (open_groups[-1][0] >= depth or self._closes(open_groups[-1][1], row)):
                open_groups.pop()
            parents[row] = open_groups[-1][1] if open_groups else None
            open_groups.append((depth, row))
        return parents

    def _closes(self, heading: int, row: int) -> bool:
        """Whether a row is back at the level of a heading whose rows were indented, or follows its named total."""
        label, above = self.grid[heading][0], self.grid[row - 1][0]
        ends_it = row - 1 > heading + 1 and label.text and words(above.text) == ("total", *words(label.text))
        if ends_it and self.grid[row][0].indent <= label.indent:
            return True
        return bool(label.text) and self.grid[heading + 1][0].indent > label.indent >= self.grid[row][0].indent

    def row_heads(self, row: int) -> list[Cell]:
        """The cells that name a row, from its outermost group inwards."""
        if row not in self.parents:
            return [self.grid[row][0]]
        parent = self.parents[row]
        filled = (cell for cell in self.grid[row] if cell.text)
        own = [next(filled) if row in self.sections else self._label(row)]
        return (self.row_heads(parent) if parent is not None else []) + [cell for cell in own if cell.text]

    def _label(self, row: int) -> Cell:
        """A label that is printed once for a run of rows names them all, if a second label tells them apart."""
        col = self.label_column
        second = self.values[row][col + 1 : col + 2]
        if second and (second[0].kind == "text" or _YEAR.fullmatch(second[0].text)):
            above = (self.grid[other][col] for other in range(row, self.header_rows - 1, -1))
            return next((cell for cell in above if cell.text), self.grid[row][col])
        return self.grid[row][col]

    def column_heads(self, col: int) -> list[Cell]:
        """The cells that name a column, from the top down."""
        return list(dict.fromkeys(cells[col] for cells in self.grid[: self.header_rows] if cells[col].text))

    def row_path(self, row: int) -> str:
        return " > ".join(cell.text for cell in self.row_heads(row))

    def column_path(self, col: int) -> str:
        return " > ".join(cell.text for cell in self.column_heads(col))

    def address(self, row: int, col: int) -> str:
        return f"[{self.row_path(row) or f'row {row}'}] under [{self.column_path(col) or f'column {col}'}]"

    @cached_property
    def total_rows(self) -> dict[int, list[int]]:
        """Each total or subtotal row, with the rows that it follows."""
        labels = {row: self._total_label(row) for row in self.rows}
        return find_totals(labels, {row: self.values[row][1:] for row in self.rows})

    def _total_label(self, row: int) -> str:
        leading = [value.text for value in self.values[row][:3] if value.kind == "text"]
        return next((text for text in leading if text.casefold() == "total"), leading[0] if leading else "")

    @cached_property
    def total_columns(self) -> dict[int, list[int]]:
        columns = [col for col in self.columns if col > self.label_column]
        lines = {col: [self.values[row][col] for row in self.rows] for col in columns}
        return find_totals({col: self.column_path(col) for col in columns}, lines)

    @cached_property
    def data_rows(self) -> list[int]:
        """The rows that aggregates and rankings run over."""
        return [row for row in self.rows if row not in self.total_rows]

    @cached_property
    def data_columns(self) -> list[int]:
        columns = [col for col in self.columns if col > self.label_column and col not in self.total_columns]
        # Beside figures for several years, a column of their changes is not one more year.
        plain = [col for col in columns if not _CHANGE.search(self.column_path(col))]
        if sum(bool(_YEAR.search(self.column_path(col))) for col in plain) > 1:
            return plain
        return columns or list(self.columns)

    def broken_totals(self, row: int, col: int) -> list[Cell]:
        """The cells of a printed total that takes in this position and is not their sum; else none."""
        for total, parts in self.total_rows.items():
            column = [self.values[part][col] for part in parts]
            if row in (total, *parts) and adds_up(self.values[total][col], column, rounded=True) is False:
                return [self.grid[at][col] for at in (*parts, total)]
        return []

    def scale(self, row: int, col: int) -> str:
        """The scale that the table states for a cell, such as "million", or ""."""
        stated = (self.row_path(row), self.column_path(col), self.column_path(0), self.table.title, *self.table.notes)
        found = next(filter(None, map(_SCALE.search, stated)), None)
        return (found[1] or "thousand").lower() if found else ""

    def value(self, cell: Cell) -> Value:
        return self.values[cell.row][cell.col]
