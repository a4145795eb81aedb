"""Tables as JSON, as CSV, and as a picture of their grid."""

import csv
import io
import re
from collections.abc import Iterable
from typing import Any

from PIL import Image, ImageDraw

from cellsight.tables.table import Table

FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")
HARMLESS = re.compile(r"[+-]?[$€£¥]?\d[\d,. ]*%?|[+-]\.\d+%?|-+")  # a signed number, or dashes for "none"
GRID_COLOUR = (0, 110, 220, 255)
HEADER_TINT = (255, 170, 0, 70)
PIXELS_PER_LINE_WIDTH = 900


def to_json(tables: Iterable[Table]) -> list[dict[str, Any]]:
    return [
        {
            "page": table.page,
            "box": list(table.box),
            "title": table.title,
            "header_rows": table.header_rows,
            "notes": list(table.notes),
            "cells": [
                {
                    "row": cell.row,
                    "col": cell.col,
                    "row_span": cell.row_span,
                    "col_span": cell.col_span,
                    "text": cell.text,
                    "box": list(cell.box),
                    "page": cell.page,
                }
                for cell in table.cells
            ],
        }
        for table in tables
    ]


def to_csv(table: Table) -> str:
    """A merged cell's text is at its top left. Text that a spreadsheet would run gets a leading apostrophe."""
    columns = table.column_count
    rows = [[""] * columns for _ in range(table.row_count)]
    for cell in table.cells:
        rows[cell.row][cell.col] = _defused(cell.text)
    output = io.StringIO()
    csv.writer(output, lineterminator="\n").writerows(rows)
    return output.getvalue()


def draw_grid(page_image: Image.Image, tables: Iterable[Table], page: int) -> Image.Image:
    """A copy of the page with every cell outlined and the header tinted."""
    image = page_image.convert("RGB")
    pen = ImageDraw.Draw(image, "RGBA")
    width = 1 + max(image.size) // PIXELS_PER_LINE_WIDTH
    for table in tables:
        for cell in table.cells:
            if cell.page == page:
                tint = HEADER_TINT if cell.row < table.header_rows else None
                pen.rectangle(cell.box.to_pixels(image.size), tint, GRID_COLOUR, width)
    return image


def _defused(text: str) -> str:
    text = " ".join(text.split())
    # Where the list separator is a semicolon, a spreadsheet starts a new cell after one.
    text = re.sub(r";(?=[\s\"]*[=+@-]\s*[^\W\d]|[\s\"]*=)", ";'", text)
    return f"'{text}" if text.startswith(FORMULA_STARTS) and not HARMLESS.fullmatch(text) else text
