"""Stretches blocks over the empty slots that belong to their cells."""

from collections.abc import Iterator
from itertools import pairwise

from cellsight.tables.reading.grids.blocks import Block
from cellsight.tables.reading.grids.lattice import Lattice

# Costs and lengths are in ems.
HEADLESS_COLUMN_COST = 1.5
LEFT_ALIGNED_COST = 0.7
CENTRING = 0.45
ON_BORDER = 0.25
RULED_SHARE = 0.5  # a border that is drawn for this much of its length means something where it is not


def span_by_rules(lattice: Lattice) -> None:
    """Fills each ruled box that holds one block."""
    rows, cols = lattice.rows, lattice.cols
    down = [[lattice.ruled_before(col, range(row, row + 1)) for row in rows] for col in cols]
    across = [[lattice.ruled_above(row, range(col, col + 1)) for col in cols] for row in rows]
    is_grid = sum(map(sum, down[1:])) >= RULED_SHARE * len(rows) * (len(cols) - 1)
    rules_rows = sum(map(any, across[1:])) >= RULED_SHARE * (len(rows) - 1) and len(rows) > 2
    for block in lattice.blocks:
        wide = _open_stretch(block.cols, down, block.rows)
        if is_grid and wide != block.cols:
            lattice.grow(block, block.rows, wide)
    for block in list(lattice.blocks):
        if lattice.at(block.rows.start, block.cols.start) is not block:
            continue
        tall = _open_stretch(block.rows, across, block.cols)
        gaps_are_deliberate = all(
            sum(across[row]) > (0 if is_grid else len(cols) * RULED_SHARE - 1) for row in tall[1:]
        )
        if rules_rows and tall != block.rows and gaps_are_deliberate and all(any(across[row]) for row in tall[1:]):
            if is_grid:
                lattice.gather(block, tall)
            lattice.grow(block, tall, block.cols)


def span_headings(lattice: Lattice, header_rows: int) -> None:
    """Stretches group headings over their columns, then the others over the header's empty slots."""
    for row in reversed(range(header_rows)):
        blocks = [block for block in lattice.starting_in(row) if block.cols.start > 0 or len(block.cols) > 1]
        is_unit_row = row > 0 and len(blocks) < (len(lattice.cols) - 1) / 2
        groups = [block for block in blocks if block.rows.stop < header_rows or is_unit_row]
        for block, cols in zip(groups, _best_tiling(groups, lattice, header_rows), strict=True):
            lattice.grow(block, block.rows, cols)
    for block in [block for block in lattice.blocks if block.rows.start < header_rows]:
        while block.rows.stop < header_rows and _can_take(lattice, block, block.rows.stop, block.rows.stop):
            lattice.grow(block, range(block.rows.start, block.rows.stop + 1), block.cols)
        while block.rows.start > 0 and _can_take(lattice, block, block.rows.start - 1, block.rows.start):
            lattice.grow(block, range(block.rows.start - 1, block.rows.stop), block.cols)


def span_centred(lattice: Lattice, header_rows: int) -> None:
    """Stretches the body's blocks that are centred on several columns, and labels centred on several rows."""
    for block in lattice.blocks:
        if block.rows.start < header_rows or block.cols.start == 0:
            continue
        if not block.is_value and lattice.starting_in(block.rows.start) == [block] and _over_figures(block, lattice):
            lattice.grow(block, block.rows, max(_reach(block, lattice), key=len))
        elif len(block.cols) > 1 or min(abs(x - block.centre_x) for x in lattice.xs) < ON_BORDER * lattice.sheet.em:
            centred = [cols for cols in _reach(block, lattice) if _off_centre(block, cols, lattice) < CENTRING]
            lattice.grow(block, block.rows, max([block.cols, *centred], key=len))
    for col in lattice.cols[:-1]:
        column = list(dict.fromkeys(lattice.below(header_rows, col)))
        if col > 0 and sum(block.is_value for block in column) > len(column) / 2:
            break
        _span_labels(column, header_rows, lattice)


def _over_figures(block: Block, lattice: Lattice) -> bool:
    """Whether figures come next, so that a lone word is their unit."""
    return any(other.is_value for other in lattice.below(block.rows.stop, block.cols.start)[:1])


def _open_stretch(own: range, ruled: list[list[bool]], along: range) -> range:
    """`own`, widened to the nearest rule on each side."""
    start, stop = own.start, own.stop
    while start > 0 and not any(ruled[start][index] for index in along):
        start -= 1
    while stop < len(ruled) and not any(ruled[stop][index] for index in along):
        stop += 1
    return range(start, stop)


def _can_take(lattice: Lattice, block: Block, row: int, border: int) -> bool:
    return lattice.is_free(range(row, row + 1), block.cols, block) and not lattice.ruled_above(border, block.cols)


def _reach(block: Block, lattice: Lattice) -> Iterator[range]:
    """Every run of columns that the block could span. The row labels' column has its own heading."""

    def is_open(col: int, border: int) -> bool:
        return lattice.is_free(block.rows, range(col, col + 1), block) and not lattice.ruled_before(border, block.rows)

    first, last = block.cols.start, block.cols.stop
    while first > 1 and is_open(first - 1, first):
        first -= 1
    while last < len(lattice.cols) and is_open(last, last):
        last += 1
    return (
        range(start, stop) for start in range(first, block.cols.start + 1) for stop in range(block.cols.stop, last + 1)
    )


def _off_centre(block: Block, cols: range, lattice: Lattice) -> float:
    return abs(block.centre_x - (lattice.xs[cols.start] + lattice.xs[cols.stop]) / 2) / lattice.sheet.em


def _underlined_columns(block: Block, lattice: Lattice) -> range | None:
    """The columns of a short rule right under the block."""
    y, em = lattice.ys[block.rows.stop], lattice.sheet.em
    middles = [(left + right) / 2 for left, right in pairwise(lattice.xs)]
    for rule in lattice.sheet.horizontal.between(block.centre_y, y + em / 2):
        for start, end in rule.stretches:
            cols = [col for col, middle in enumerate(middles) if start - em / 2 < middle < end + em / 2]
            if start < block.centre_x < end and cols and cols[0] > 0:
                return range(cols[0], cols[-1] + 1)
    return None


def _best_tiling(groups: list[Block], lattice: Lattice, header_rows: int) -> list[range]:
    """The columns of each heading of one row, such that each is aligned with its own and few are left out."""
    best: dict[int, tuple[float, list[range]]] = {0: (0.0, [])}  # by the first column that is still free
    for block in groups:
        choices = list(_reach(block, lattice))
        underlined = _underlined_columns(block, lattice)
        if underlined in choices and sum(_underlined_columns(other, lattice) == underlined for other in groups) == 1:
            choices = [underlined, block.cols]
        following: dict[int, tuple[float, list[range]]] = {}
        for cols in choices:
            cost = -len(lattice.cols) * HEADLESS_COLUMN_COST if len(choices) == 2 and cols == underlined else 0.0
            cost += _tile_cost(block, cols, lattice, header_rows)
            for stop, (total, chosen) in best.items():
                if stop <= cols.start and (cols.stop not in following or total + cost < following[cols.stop][0]):
                    following[cols.stop] = (total + cost, [*chosen, cols])
        best = following
    return min(best.values(), key=lambda entry: entry[0])[1]


def _tile_cost(block: Block, cols: range, lattice: Lattice, header_rows: int) -> float:
    misalignment = _off_centre(block, cols, lattice)
    below = [lattice.at(block.rows.stop, col) for col in cols] if block.rows.stop < header_rows else []
    if below and below[0] and abs(below[0].x1 - block.x1) < CENTRING * lattice.sheet.em / 2:
        misalignment = min(misalignment, LEFT_ALIGNED_COST)
    cuts_child = any(child and (child.cols.start < cols.start or child.cols.stop > cols.stop) for child in below)
    covered = sum(child is not None for child in below) if below else len(cols)
    return misalignment + 2 * HEADLESS_COLUMN_COST * cuts_child - HEADLESS_COLUMN_COST * min(covered, len(cols))


def _span_labels(column: list[Block], first_row: int, lattice: Lattice) -> None:
    """Labels set in the middle of their rows tile the column exactly. Labels set at the top do not, and stay."""
    tolerance = CENTRING * lattice.sheet.em
    start = first_row
    for index, block in enumerate(column):
        limit = column[index + 1].rows.start if index + 1 < len(column) else len(lattice.rows)
        stops = range(block.rows.stop, limit + 1)
        centred = [
            stop for stop in stops if abs((lattice.ys[start] + lattice.ys[stop]) / 2 - block.centre_y) < tolerance
        ]
        if centred and start < block.rows.start:
            rows = range(start, centred[0])
            if not any(lattice.ruled_above(row, block.cols) for row in rows[1:]):
                lattice.grow(block, rows, block.cols)
        start = block.rows.stop
