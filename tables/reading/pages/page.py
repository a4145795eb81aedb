"""The tables of one page."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from cellsight.tables.box import Box
from cellsight.tables.reading.files.pdf import Glyph
from cellsight.tables.reading.grids.grid import Grid, GridCell, PixelBox, read_grid
from cellsight.tables.reading.pages.leader_dots import without_leader_dots
from cellsight.tables.reading.pages.page_text import read_text
from cellsight.tables.reading.pages.regions import Region, find_regions
from cellsight.tables.reading.recognition.ocr import Ocr
from cellsight.tables.reading.view import Rect, View
from cellsight.tables.reading.words import Word
from cellsight.tables.table import Cell, Table


@dataclass(frozen=True)
class Piece:
    """A table, or the part of one that is on one page, with its place in the view that it was read in."""

    table: Table
    view: View
    region: Region
    rects: dict[Box, Rect]  # each cell's exact pixels


def read_page(pixels: np.ndarray, glyphs: Sequence[Glyph], page: int, ocr: Ocr) -> tuple[Piece, ...]:
    pieces = []
    for text in read_text(pixels, glyphs, ocr):
        image = without_leader_dots(text.image, text.words)
        for region in find_regions(image, text.words, may_be_crop=not text.from_layer):
            left, top, right, bottom = map(round, region.rect)
            rect = (left, top, right, bottom)
            if grid := _one_row(region.lone_row, rect) if region.lone_row else read_grid(image, text.words, rect):
                pieces.append(_piece(grid, text.view, region, page))
    return tuple(pieces)


def _one_row(phrases: Sequence[Word], rect: PixelBox) -> Grid:
    left, top, right, bottom = rect
    edges = [left, *(round((a.x2 + b.x1) / 2) for a, b in pairwise(phrases)), right]
    cells = (
        GridCell(0, col, 1, 1, phrase.text, (edges[col], top, edges[col + 1], bottom))
        for col, phrase in enumerate(phrases)
    )
    return Grid(tuple(cells), header_rows=0)


def _piece(grid: Grid, view: View, region: Region, page: int) -> Piece:
    cells = tuple(
        Cell(cell.row, cell.col, cell.text, cell.row_span, cell.col_span, view.box(cell.box), page, cell.indent)
        for cell in grid.cells
    )
    table = Table(cells, grid.header_rows, f"{region.title} {grid.title}".strip(), (*grid.notes, *region.notes))
    return Piece(table, view, region, {cell.box: read.box for cell, read in zip(cells, grid.cells, strict=True)})
