"""Between boxes and the grid: snapping a box to a cell, a row or a column, and boxing what a program reads."""

from collections.abc import Iterable, Iterator, Sequence

from cellsight.nodes.overlap import Line
from cellsight.nodes.state import NO_GRID, Anchor, Label
from cellsight.nodes.tools import Reading
from cellsight.tables.box import Box
from cellsight.tables.layout import Layout
from cellsight.tables.programs.syntax import Column, Row
from cellsight.tables.table import Cell

_SHORTEST_STRIP = 3  # cells; fewer stay cells, even where they fill a row or a column


def lines_at(anchors: Iterable[Anchor]) -> list[Line]:
    pairs = ((axis, index) for anchor in anchors for axis, index in ((Row, anchor.row), (Column, anchor.col)))
    return list(dict.fromkeys(axis(index) for axis, index in pairs if index is not None))


def cell_at(anchor: Anchor, layout: Layout) -> Cell | None:
    return None if anchor.row is None or anchor.col is None else layout.grid[anchor.row][anchor.col]


def _on_cell(cell: Cell, layout: Layout) -> Anchor:
    if cell.row < layout.header_rows:
        return Anchor(label="colhead", written=cell.box, box=cell.box, col=cell.col)
    label: Label = "rowhead" if cell.col == layout.label_column else "cell"
    return Anchor(label=label, written=cell.box, box=cell.box, row=cell.row, col=cell.col)


def _strips(layout: Layout, page: int) -> Iterator[tuple[Anchor, set[Cell]]]:
    """Each row and column as far as a program reads it, with those cells."""
    spans: list[tuple[Label, int | None, int | None, Sequence[int], Sequence[int]]] = [
        *(("column", None, col, layout.data_rows, [col]) for col in layout.columns),
        *(("row", row, None, [row], layout.data_columns) for row in layout.body),
    ]
    printed = {cell for cell in layout.table.cells if cell.page == page}
    for label, row, col, rows, columns in spans:
        if cells := printed.intersection(layout.grid[at][across] for at in rows for across in columns):
            box = Box.around(cell.box for cell in cells)
            yield Anchor(label=label, written=box, box=box, row=row, col=col), cells


def anchors_on(cells: Iterable[Cell], lines: Iterable[Line], layout: Layout, page: int) -> list[Anchor]:
    """Few anchors that cover these cells and lines, in reading order."""
    wanted, strips = set(cells), list(_strips(layout, page))
    anchors, left = [], set(wanted)
    for strip, inside in strips:
        if len(inside) >= _SHORTEST_STRIP and inside <= wanted and inside & left:
            anchors.append(strip)
            left -= inside
    anchors += [_on_cell(cell, layout) for cell in left]
    missing = set(lines).difference(lines_at(anchors))
    anchors += [strip for strip, _ in strips if missing.intersection(lines_at([strip]))]
    return sorted(anchors, key=lambda anchor: (anchor.box.y1, anchor.box.x1, anchor.box, anchor.label))


def _regions(layout: Layout, page: int) -> list[Anchor]:
    cells = [_on_cell(cell, layout) for cell in layout.table.cells if cell.page == page]
    return cells + [strip for strip, _ in _strips(layout, page)]


def _shape(anchor: Anchor) -> str:
    return anchor.label if anchor.label in ("row", "column") else "cell"


def snap_to(anchors: Iterable[Anchor], layout: Layout, page: int) -> list[tuple[float, Anchor]]:
    """Each anchor that touches the table, moved to the region of its shape with the best IoU, and that IoU."""
    regions, snapped = _regions(layout, page), {}
    for anchor in anchors:
        fits = ((anchor.written.iou(region.box), region) for region in regions if _shape(region) == _shape(anchor))
        iou, region = max(fits, key=lambda fit: fit[0], default=(0.0, anchor))
        if iou:
            snapped[region] = iou, region.model_copy(update={"written": anchor.written})
    return list(snapped.values())


def snap(anchors: Sequence[Anchor], reading: Reading, page: int) -> tuple[int, list[Anchor]]:
    """The table that the anchors fit best, and the anchors on it. Where they touch none, they stay as written."""
    tried = {table: snap_to(anchors, overlap.layout, page) for table, overlap in enumerate(reading.overlaps)}
    table = max(tried, key=lambda table: sum(iou for iou, _ in tried[table]), default=NO_GRID)
    return (table, [anchor for _, anchor in tried[table]]) if tried.get(table) else (NO_GRID, list(anchors))


def given_anchors(boxes: Iterable[Box], reading: Reading, page: int) -> tuple[int, list[Anchor]]:
    """The same for the caller's boxes of cells. Those that fill a row or a column become that line."""
    table, anchors = snap([Anchor(label="cell", written=box, box=box) for box in boxes], reading, page)
    if table == NO_GRID:
        return table, anchors
    layout, boxed = reading.layout(table), {anchor.box for anchor in anchors}
    cells = (cell for cell in layout.table.cells if cell.page == page and cell.box in boxed)
    return table, anchors_on(cells, (), layout, page)
