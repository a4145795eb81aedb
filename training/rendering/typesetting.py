"""Breaks a table's text into lines, and gives every cell its place in pixels."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import accumulate
from math import ceil

from cellsight.tables.layout import Layout
from cellsight.tables.table import Cell
from cellsight.training.rendering import fonts
from cellsight.training.rendering.styles import CENTRE, LEFT, Style

Rect = tuple[int, int, int, int]

_NOTE_SCALE = 0.87
_CAPTION_GAP = 0.5  # ems between the grid and its title or notes
_NARROWEST_CAPTION = 16  # ems; a title may be wider than a narrow table


@dataclass(frozen=True, slots=True)
class Paragraph:
    lines: tuple[str, ...]
    font: fonts.Font
    pitch: float
    alignment: float
    inset: float = 0

    @property
    def width(self) -> float:
        return self.inset + max(map(self.font.getlength, self.lines), default=0)

    @property
    def height(self) -> float:
        return len(self.lines) * self.pitch


@dataclass(frozen=True, slots=True)
class Page:
    size: tuple[int, int]
    xs: list[int]  # the borders of the columns
    ys: list[int]
    cells: dict[Cell, Paragraph]
    captions: list[tuple[Paragraph, Rect]]  # the title and the notes

    def rect(self, cell: Cell) -> Rect:
        xs, ys = self.xs, self.ys
        return xs[cell.col], ys[cell.row], xs[cell.col + cell.col_span], ys[cell.row + cell.row_span]


def typeset(layout: Layout, style: Style) -> Page:
    table, em = layout.table, style.size
    cells = {cell: _cell_text(cell, layout, style) for cell in table.cells}
    across = ((cell.col, cell.col_span, text.width * style.stretch) for cell, text in cells.items())
    down = ((cell.row, cell.row_span, text.height) for cell, text in cells.items())
    widths = _track_sizes(across, table.column_count, em, 2 * style.pad_x * em + style.rule_width)
    heights = _track_sizes(down, table.row_count, style.leading * em, 2 * style.pad_y * em + style.rule_width)
    room = max(sum(widths), _NARROWEST_CAPTION * em)
    title = _paragraph(
        table.title, style.family.bold, round(style.title_scale * em), room, style.title_alignment, style
    )
    notes = [_paragraph(note, style.family.regular, round(_NOTE_SCALE * em), room, LEFT, style) for note in table.notes]
    width = ceil(max(sum(widths), *(text.width for text in (title, *notes))))
    margin, gap = ceil(style.margin * em) + style.rule_width, round(_CAPTION_GAP * em)
    top = margin + (ceil(title.height) + gap if title.lines else 0)
    xs = list(accumulate(widths, initial=margin + round((width - sum(widths)) * style.title_alignment)))
    ys = list(accumulate(heights, initial=top))
    captions = [(title, (margin, margin, margin + width, top))]
    bottom = ys[-1] + gap * bool(notes)
    for note in notes:
        captions.append((note, (margin, bottom, margin + width, bottom + ceil(note.height))))
        bottom += ceil(note.height)
    return Page((width + 2 * margin, bottom + margin), xs, ys, cells, captions)


def _cell_text(cell: Cell, layout: Layout, style: Style) -> Paragraph:
    in_header = cell.row < layout.table.header_rows
    stands_out = cell.row in layout.sections or cell.row in layout.total_rows
    is_bold = style.bold_header if in_header else style.bold_totals and stands_out
    wrap_at = style.header_wrap_at if in_header and cell.col else style.wrap_at
    if cell.col == 0:  # indents show only against a straight edge
        alignment = LEFT if any(row[0].indent for row in layout.grid) else style.text_alignment
    elif cell.col_span > 1 or (in_header and style.centred_header):
        alignment = CENTRE
    else:
        alignment = style.text_alignment if layout.kinds[cell.col] == "text" else style.figure_alignment
    name = style.family.bold if is_bold else style.family.regular
    room, inset = wrap_at * style.size * cell.col_span, cell.indent * style.indent * style.size
    return _paragraph(cell.text, name, style.size, room, alignment, style, inset)


def _paragraph(
    text: str, name: str, size: int, room: float, alignment: float, style: Style, inset: float = 0
) -> Paragraph:
    font = fonts.load(name, size)
    lines: list[str] = []
    for word in text.split():
        if lines and font.getlength(f"{lines[-1]} {word}") <= room:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return Paragraph(tuple(lines), font, style.leading * size, alignment, inset)


def _track_sizes(needs: Iterable[tuple[int, int, float]], count: int, least: float, padding: float) -> list[int]:
    """The sizes of rows or columns that meet each `(start, span, size)`. Spans share out what they still lack."""
    sizes = [least + padding] * count
    for start, span, size in sorted(needs, key=lambda need: need[1]):
        lack = max(size + padding - sum(sizes[start : start + span]), 0)
        sizes[start : start + span] = [old + lack / span for old in sizes[start : start + span]]
    return list(map(ceil, sizes))
