"""A table as printed. `layout.Layout` works out what its rows and columns mean."""

from dataclasses import dataclass

from cellsight.tables.box import SCALE, Box

WHOLE_PAGE = Box(0, 0, SCALE, SCALE)


@dataclass(frozen=True, slots=True)
class Cell:
    """One grid cell. `box` is the whole cell, not its ink, on `page` as a viewer shows it."""

    row: int
    col: int
    text: str
    row_span: int = 1
    col_span: int = 1
    box: Box = WHOLE_PAGE
    page: int = 1
    indent: int = 0  # nesting level of a row label, from 0


@dataclass(frozen=True, slots=True)
class Table:
    """Cells that do not overlap, in reading order. The title and the notes are not part of the grid."""

    cells: tuple[Cell, ...]
    header_rows: int = 1
    title: str = ""
    notes: tuple[str, ...] = ()  # the unit line and footnotes

    @property
    def row_count(self) -> int:
        return max((cell.row + cell.row_span for cell in self.cells), default=0)

    @property
    def column_count(self) -> int:
        return max((cell.col + cell.col_span for cell in self.cells), default=0)

    @property
    def page(self) -> int:
        """The page on which the table starts."""
        return min(cell.page for cell in self.cells)

    @property
    def box(self) -> Box:
        """The grid's extent on its first page."""
        page = self.page
        return Box.around(cell.box for cell in self.cells if cell.page == page)

    @classmethod
    def from_rows(cls, rows: list[list[str]], header_rows: int = 1, title: str = "") -> Table:
        """A table without geometry. Two leading spaces in a cell make one level of indent."""
        cells = (
            Cell(row, col, text.strip(), indent=(len(text) - len(text.lstrip(" "))) // 2)
            for row, texts in enumerate(rows)
            for col, text in enumerate(texts)
        )
        return cls(tuple(cells), header_rows, title)
