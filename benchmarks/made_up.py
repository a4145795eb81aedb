"""Made-up PDFs of any size."""

import io
import random
from pathlib import Path

from reportlab.lib.pagesizes import letter
from reportlab.pdfgen.canvas import Canvas

CELL_WIDTH, CELL_HEIGHT = 42, 14  # points

TOWNS = ["Ashby", "Belmont", "Carrow", "Dunton", "Elmsted", "Farley", "Girton", "Hexham", "Ilkley", "Jevington"]
GOODS = ["barley", "copper", "timber", "wool", "cement", "salt", "paper", "glass", "rubber", "cotton"]
PROSE = "Trade held steady through the year, and the figures below were taken from the returns of each office."

Rows = list[list[str]]


def draw_table(canvas: Canvas, rows: Rows, left: float, top: float, cell_width: float, ruled: bool) -> None:
    canvas.setFont("Helvetica", 9)
    for row, texts in enumerate(rows):
        for column, text in enumerate(texts):
            canvas.drawRightString(left + (column + 1) * cell_width - 4, top - (row + 1) * CELL_HEIGHT + 4, text)
    if ruled:
        canvas.setLineWidth(0.4)
        xs = [left + column * cell_width for column in range(len(rows[0]) + 1)]
        canvas.grid(xs, [top - row * CELL_HEIGHT for row in range(len(rows) + 1)])


def figures(rows: int, columns: int, seed: int = 0) -> Rows:
    numbers = random.Random(seed)
    body = ([f"Part {row}", *(str(numbers.randrange(10_000)) for _ in range(1, columns))] for row in range(1, rows))
    return [["Item", *(f"Day {column}" for column in range(1, columns))], *body]


def table_pdf(rows: Rows, ruled: bool) -> bytes:
    buffer = io.BytesIO()
    canvas = Canvas(buffer, pagesize=(len(rows[0]) * CELL_WIDTH + 40, len(rows) * CELL_HEIGHT + 40))
    draw_table(canvas, rows, 20, len(rows) * CELL_HEIGHT + 20, CELL_WIDTH, ruled)
    canvas.save()
    return buffer.getvalue()


def write_long_pdf(path: Path, pages: int) -> list[tuple[str, str]]:
    """Writes prose and a table on every page. Returns a question about each, and its answer."""
    numbers = random.Random(0)
    canvas = Canvas(str(path), pagesize=letter)
    cases = []
    for page in range(pages):
        good, year = GOODS[page % len(GOODS)], 2000 + page // len(GOODS)
        rows = [[town, *(str(numbers.randrange(100, 10_000)) for _ in range(3))] for town in TOWNS]
        canvas.setFont("Helvetica", 10)
        for y in [*range(720, 540, -13), *range(300, 80, -13)]:
            canvas.drawString(72, y, PROSE)
        canvas.drawString(72, 510, f"Table {page + 1}. Trade in {good}, {year}")
        draw_table(canvas, [["Town", "Imports", "Exports", "Stock"], *rows], 72, 498, 90, ruled=page % 2 == 0)
        canvas.showPage()
        cases.append((f"What were the exports of {good} from {rows[3][0]} in {year}?", rows[3][2]))
    canvas.save()
    return cases
