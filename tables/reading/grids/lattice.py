"""The slots that a table's borders make, and the blocks that fill them."""

from collections.abc import Iterator
from itertools import product
from statistics import median

from cellsight.tables.reading.grids.blocks import Block, Sheet

# Lengths are in ems.
ON_BORDER = 0.45
MAX_PADDING = 1.5


class Lattice:
    """`xs` and `ys` are the edges of the columns and rows, the outer ones included. No two blocks share a slot."""

    def __init__(self, blocks: list[Block], column_borders: list[float], row_borders: list[float], sheet: Sheet):
        self.sheet = sheet
        self.blocks: list[Block] = []
        self._owners: dict[tuple[int, int], Block] = {}
        for block in sorted(blocks, key=lambda block: (len(block.rows) * len(block.cols), block.y1)):
            self._add(block)
        self.blocks.sort(key=lambda block: (block.rows.start, block.cols.start))
        self.xs = self._column_edges(column_borders)
        self.ys = self._row_edges(row_borders)
        self.rows, self.cols = range(len(self.ys) - 1), range(len(self.xs) - 1)

    def at(self, row: int, col: int) -> Block | None:
        return self._owners.get((row, col))

    def starting_in(self, row: int) -> list[Block]:
        found = (self.at(row, col) for col in self.cols)
        return list(dict.fromkeys(block for block in found if block and block.rows.start == row))

    def below(self, first_row: int, col: int) -> list[Block]:
        """The block in each filled slot of a column, from `first_row` down."""
        return [block for row in self.rows[first_row:] if (block := self.at(row, col))]

    def is_free(self, rows: range, cols: range, block: Block) -> bool:
        """Whether `block` could fill these slots."""
        return all(self._owners.get(slot, block) is block for slot in product(rows, cols))

    def grow(self, block: Block, rows: range, cols: range) -> None:
        if self.is_free(rows, cols, block):
            block.rows, block.cols = rows, cols
            self._owners.update(dict.fromkeys(product(rows, cols), block))

    def gather(self, block: Block, rows: range) -> None:
        """Joins the pieces of a text that runs down one tall cell. A piece in every row is a column of cells."""
        pieces = list(dict.fromkeys(piece for row in rows if (piece := self.at(row, block.cols.start))))
        is_text = all(piece.cols == block.cols and not piece.is_value for piece in pieces)
        if pieces[0] is block and is_text and len(pieces) < len(rows):
            for piece in pieces[1:]:
                block.absorb(piece)
                self.blocks.remove(piece)
            self._owners.update(dict.fromkeys(product(block.rows, block.cols), block))

    def empty_slots(self) -> Iterator[tuple[int, int]]:
        return (slot for slot in product(self.rows, self.cols) if slot not in self._owners)

    def ruled_above(self, row: int, cols: range) -> bool:
        y, slack = self.ys[row], ON_BORDER * self.sheet.em
        return self.sheet.horizontal.divide(y - slack, y + slack, self.xs[cols.start], self.xs[cols.stop])

    def ruled_before(self, col: int, rows: range) -> bool:
        x, slack = self.xs[col], ON_BORDER * self.sheet.em
        return self.sheet.vertical.divide(x - slack, x + slack, self.ys[rows.start], self.ys[rows.stop])

    def _add(self, block: Block) -> None:
        """Places a block in the largest free part of its slots, or in the cell that already has them."""
        parts = [(block.rows, block.cols)]
        parts += [(range(row, row + 1), block.cols) for row in block.rows]
        parts += [(range(row, row + 1), range(col, col + 1)) for row, col in product(block.rows, block.cols)]
        for rows, cols in parts:
            if self.is_free(rows, cols, block):
                self.grow(block, rows, cols)
                self.blocks.append(block)
                return
        owner = self._owners[block.rows.start, block.cols.start]
        block.rows, block.cols = owner.rows, owner.cols
        owner.absorb(block)

    def _column_edges(self, borders: list[float]) -> list[float]:
        left, right = min(block.x1 for block in self.blocks), max(block.x2 for block in self.blocks)
        top, bottom = min(block.y1 for block in self.blocks), max(block.y2 for block in self.blocks)
        em, width = self.sheet.em, self.sheet.ink.paper.shape[1]
        clearances = [min(abs(x - border) for block in self.blocks for x in (block.x1, block.x2)) for border in borders]
        padding = min(median(clearances), em)
        long = [
            rule
            for rule in self.sheet.horizontal.between(top - 2 * em, bottom + 2 * em)
            if rule.share(left, right) > 0.97
        ]
        before = [rule.position for rule in self.sheet.vertical.between(-1, left + 1) if rule.covers(top, bottom)]
        after = [rule.position for rule in self.sheet.vertical.between(right - 1, width) if rule.covers(top, bottom)]
        start = max(before) if before else median(rule.start for rule in long) if long else left - padding
        end = min(after) if after else median(rule.end for rule in long) if long else right + padding
        return [max(min(start, left), 0), *borders, min(max(end, right), width)]

    def _row_edges(self, borders: list[float]) -> list[float]:
        top, bottom = min(block.y1 for block in self.blocks), max(block.y2 for block in self.blocks)
        em, height = self.sheet.em, self.sheet.ink.paper.shape[0]
        last_row = [block.y1 for block in self.blocks if block.rows.start == len(borders)]
        padding = min(max(min(last_row) - borders[-1], 0), em) if borders and last_row else em / 4
        above = self.sheet.horizontal.between(top - MAX_PADDING * em, top + em / 4)
        below = self.sheet.horizontal.between(bottom - em / 4, bottom + MAX_PADDING * em)
        start = above[-1].position if above else top - padding
        end = below[0].position if below else bottom + padding
        return [max(start, 0), *borders, min(end, height)]
