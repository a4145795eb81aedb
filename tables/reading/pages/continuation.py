"""Decides whether a table runs on to the next page, and joins its pieces."""

import re
from collections.abc import Sequence
from dataclasses import replace

from cellsight.tables.reading.pages.page import Piece
from cellsight.tables.reading.pages.page_lines import TABLE_CAPTION, is_value
from cellsight.tables.table import Cell, Table

# Shares of the page's height.
MIN_END = 0.66  # a table that stops higher up had room to go on
MAX_START = 0.3
MARGIN = 0.1  # where running heads and page numbers are

MAX_LINES_BETWEEN = 3
MAX_HEADING_LINES = 8
MIN_SAME_HEADINGS = 0.7
MIN_COLUMN_OVERLAP = 0.4  # of the narrower one
COMPARED_ROWS = 5

CONTINUED = re.compile(r"(?i)\b(?:continued|continues|continuation|cont['’]?d|cont\.|concluded|fortsetzung|suite\))")
PAGE_NUMBER = re.compile(r"(?i)\b(?:page|seite|p\.)\s*\d+(?:\s*(?:of|/|von)\s*\d+)?|^\W*\d+\W*$")


def may_run_on(piece: Piece) -> bool:
    """Whether it is worth reading the next page."""
    region, height = piece.region, piece.view.size[1]
    if CONTINUED.search(" ".join([*piece.table.notes, *(line.text for line in region.below[:MAX_LINES_BETWEEN])])):
        return True
    between = [line for line in region.below if line.y1 < (1 - MARGIN) * height]
    return region.rect[3] > MIN_END * height and len(between) <= MAX_LINES_BETWEEN


def may_follow_on(piece: Piece) -> bool:
    """Whether it is worth reading the page before."""
    region = piece.region
    return _says_continued(piece) or (
        region.rect[1] < MAX_START * piece.view.size[1] and len(region.above) <= MAX_HEADING_LINES
    )


def continues(first: Piece, second: Piece) -> bool:
    """Whether the first table of a page continues the last table of the page before."""
    if first.region.lone_row or first.table.column_count != second.table.column_count:
        return False
    numbers = [TABLE_CAPTION.match(piece.table.title) for piece in (first, second)]
    if numbers[0] and numbers[1] and _label(first.table.title) != _label(second.table.title):
        return False
    repeats = _repeated_rows(first.table, second.table) > 0
    if _says_continued(second):
        return repeats or _same_kinds(first.table, second.table)
    if _has_own_heading(first, second):
        return False
    return repeats or (_same_columns(first, second) and _same_kinds(first.table, second.table))


def join(pieces: Sequence[Piece]) -> Table:
    table = pieces[0].table
    cells, rows = list(table.cells), table.row_count
    for piece in pieces[1:]:
        repeated = _repeated_rows(table, piece.table)
        if section := _new_section(table, piece.table, repeated):
            cells.append(replace(section, row=rows, row_span=1, col_span=table.column_count))
            rows += 1
        for cell in piece.table.cells:
            start, end = max(cell.row, repeated), cell.row + cell.row_span
            if end > start:
                cells.append(replace(cell, row=rows + start - repeated, row_span=end - start))
        rows += piece.table.row_count - repeated
    notes = dict.fromkeys(note for piece in pieces for note in piece.table.notes)
    return replace(table, cells=tuple(cells), notes=tuple(notes))


def _says_continued(piece: Piece) -> bool:
    table = piece.table
    top_notes = [note for note in table.notes if any(note == line.text for line in piece.region.above)]
    return bool(CONTINUED.search(" ".join([table.title, *top_notes, table.cells[0].text])))


def _label(title: str) -> str:
    """The whole number of a caption: "A-1" or "8.12"."""
    match = re.search(r"[A-Z]{0,4}[-.–]?\d+(?:[-.–]\d+)*[a-z]?\b|\b[IVX]+\b", title)
    return match[0] if match else ""


def _has_own_heading(first: Piece, second: Piece) -> bool:
    """Whether text stands over the second piece that is neither a running head nor the first piece's heading."""
    known = _plain(" ".join([first.table.title, *(PAGE_NUMBER.sub("", line.text) for line in first.region.above)]))
    top, height = second.region.rect[1], second.view.size[1]
    lines = [line.text for line in second.region.above if line.y2 > MARGIN * height or top - line.y2 < 2 * line.height]
    if not second.region.above:
        lines.append(second.table.title)
    return any(_plain(PAGE_NUMBER.sub("", text)) not in known for text in lines)


def _plain(text: str) -> str:
    return "".join(f" {word} " for word in re.findall(r"\w+", text.casefold()))


def _headings(table: Table, rows: int) -> list[str]:
    texts = [""] * table.column_count
    for cell in table.cells:
        if cell.row < rows:
            texts[cell.col] += re.sub(r"\W", "", CONTINUED.sub("", cell.text).casefold())
    return texts


def _repeated_rows(first: Table, second: Table) -> int:
    """How many rows at the top of the second table repeat the first one's header."""
    header = _headings(first, max(first.header_rows, 1))
    needed = MIN_SAME_HEADINGS * sum(map(bool, header))

    def same(rows: int) -> int:
        return sum(a == b != "" for a, b in zip(header, _headings(second, rows), strict=True))

    rows = max((max(first.header_rows, 1), max(second.header_rows, 1), *range(1, first.header_rows + 2)), key=same)
    return rows if same(rows) >= needed > 0 else 0


def _new_section(first: Table, second: Table, repeated: int) -> Cell | None:
    """A changed heading over the row labels names the rows that follow."""
    if _headings(second, repeated)[0] in ("", _headings(first, max(first.header_rows, 1))[0]):
        return None
    stub = [cell for cell in second.cells if cell.col == 0 and cell.row < repeated and cell.text]
    return replace(stub[-1], text=" ".join(cell.text for cell in stub))


def _same_columns(first: Piece, second: Piece) -> bool:
    """Whether the columns overlap, in place or after the shift between the margins of facing pages."""
    before, after = _column_spans(first), _column_spans(second)
    shared = before.keys() & after.keys()
    shifts = (0, min(before.values())[0] - min(after.values())[0])
    return any(all(_overlap(before[col], after[col], shift) for col in shared) for shift in shifts)


def _column_spans(piece: Piece) -> dict[int, tuple[float, float]]:
    width = piece.view.size[0]
    rects = {cell.col: piece.rects[cell.box] for cell in piece.table.cells if cell.col_span == 1}
    return {col: (left / width, right / width) for col, (left, _, right, _) in rects.items()} or {0: (0, 1)}


def _overlap(first: tuple[float, float], second: tuple[float, float], shift: float) -> bool:
    shared = min(first[1], second[1] + shift) - max(first[0], second[0] + shift)
    return shared >= MIN_COLUMN_OVERLAP * min(first[1] - first[0], second[1] - second[0])


def _same_kinds(first: Table, second: Table) -> bool:
    """Whether the second table opens with data: numbers in the columns that had numbers."""
    last_rows = max(first.row_count - COMPARED_ROWS, first.header_rows)
    ending = [cell for cell in first.cells if cell.row >= last_rows and any(map(str.isalnum, cell.text))]
    numeric = {cell.col for cell in ending} - {cell.col for cell in ending if not any(map(str.isdigit, cell.text))}
    opening = [cell for cell in second.cells if cell.row == 0 and cell.col in numeric and cell.text]
    valued = {cell.col for cell in ending if is_value(cell.text)}
    wordy = sum(
        any(map(str.isalnum, cell.text))
        and not (is_value(cell.text) if cell.col in valued else any(map(str.isdigit, cell.text)))
        for cell in opening
    )
    return wordy <= len(opening) / 2
