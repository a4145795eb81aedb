"""Draws a table, and logs where every cell went."""

from dataclasses import dataclass, replace
from random import Random

from PIL import Image, ImageDraw

from cellsight.tables.box import Box
from cellsight.tables.errors import InputError
from cellsight.tables.layout import Layout
from cellsight.tables.table import Cell, Table
from cellsight.training.rendering.fonts import unprintable
from cellsight.training.rendering.styles import TOP, Colour, Style, random_style
from cellsight.training.rendering.typesetting import Page, Paragraph, typeset

_GROUP_RULE_INSET = 0.4  # ems, so that the rules under neighbouring groups do not touch


@dataclass(frozen=True, slots=True)
class Rendering:
    image: Image.Image
    table: Table  # with the box of every cell
    style: Style

    @property
    def is_legible(self) -> bool:
        """Whether the typeface had every character."""
        return not unprintable(self.style.family, _all_text(self.table))


def render(table: Table, seed: int) -> Rendering:
    """The table in a random style: the same one for the same seed and installed fonts."""
    return draw(table, random_style(Random(seed), _all_text(table)))


def draw(table: Table, style: Style) -> Rendering:
    if not table.cells:
        raise InputError("a table without cells cannot be drawn")
    page = typeset(Layout(table), style)
    image = Image.new("RGB", page.size, style.paper)
    pen = ImageDraw.Draw(image)
    for cell in table.cells:
        if fill := _fill(cell, table.header_rows, style):
            pen.rectangle(page.rect(cell), fill)
    _rule(pen, page, table, style)
    pad_x, pad_y = (pad * style.size + style.rule_width / 2 for pad in (style.pad_x, style.pad_y))
    for cell, text in page.cells.items():
        left, top, right, bottom = page.rect(cell)
        in_header = cell.row < table.header_rows
        ink, level = (style.header_ink, style.header_level) if in_header else (style.ink, style.body_level)
        _write(pen, text, (left + pad_x, top + pad_y, right - pad_x, bottom - pad_y), ink, level)
    for text, rect in page.captions:
        _write(pen, text, rect, style.ink, TOP)
    cells = (replace(cell, box=Box.from_pixels(page.rect(cell), page.size), page=1) for cell in table.cells)
    return Rendering(image, replace(table, cells=tuple(cells)), style)


def _all_text(table: Table) -> str:
    return " ".join((table.title, *table.notes, *(cell.text for cell in table.cells)))


def _fill(cell: Cell, header_rows: int, style: Style) -> Colour | None:
    if cell.row < header_rows:
        return style.header_fill
    return style.stripe if (cell.row - header_rows) % 2 else None


def _rule(pen: ImageDraw.ImageDraw, page: Page, table: Table, style: Style) -> None:
    def across(left: float, right: float, y: int, extra: int = 0) -> None:
        pen.line((left, y, right, y), style.rule, style.rule_width + extra)

    ruling, inset = style.ruling, _GROUP_RULE_INSET * style.size
    if ruling == "none":
        return
    for cell in table.cells:
        left, top, right, bottom = page.rect(cell)
        end = cell.row + cell.row_span
        if ruling in ("grid", "rows") or end == table.header_rows:
            across(left, right, bottom)
        elif end < table.header_rows and cell.col_span > 1 and cell.text:
            across(left + inset, right - inset, bottom)
        if ruling in ("grid", "columns"):
            pen.line((right, top, right, bottom), style.rule, style.rule_width)
    if ruling == "booktabs":
        across(page.xs[0], page.xs[-1], page.ys[0], extra=1)
        across(page.xs[0], page.xs[-1], page.ys[-1], extra=1)
    elif ruling in ("grid", "columns", "frame"):
        pen.rectangle((page.xs[0], page.ys[0], page.xs[-1], page.ys[-1]), outline=style.rule, width=style.rule_width)


def _write(pen: ImageDraw.ImageDraw, text: Paragraph, rect: tuple[float, ...], ink: Colour, level: float) -> None:
    left, top, right, bottom = rect
    top += (bottom - top - text.height) * level
    for index, line in enumerate(text.lines):
        x = left + text.inset + (right - left - text.inset - text.font.getlength(line)) * text.alignment
        pen.text((x, round(top + (index + 0.5) * text.pitch)), line, ink, text.font, anchor="lm")
