"""Measures the reader on a table of 100 rows by 30 columns, and a question on a 200-page PDF.

    python benchmarks/large_inputs.py [--only table | --only long-pdf]

Needs the `dev` extra. Exits with status 1 if a target is missed.
"""

import argparse
import io
import multiprocessing
import random
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from reportlab.lib.pagesizes import letter
from reportlab.pdfgen.canvas import Canvas

import cellsight
from cellsight.tables.reading.reader import Reader, Source

ROWS, COLUMNS = 100, 30
CELL_WIDTH, CELL_HEIGHT = 42, 14  # points
PAGES = 200
ASKED_PAGE = 137
MAX_SECONDS = 15
MAX_BYTES = 2e9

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


def large_table_pdf(rows: Rows, ruled: bool) -> bytes:
    buffer = io.BytesIO()
    canvas = Canvas(buffer, pagesize=(COLUMNS * CELL_WIDTH + 40, ROWS * CELL_HEIGHT + 40))
    draw_table(canvas, rows, 20, ROWS * CELL_HEIGHT + 20, CELL_WIDTH, ruled)
    canvas.save()
    return buffer.getvalue()


def measure_large_table() -> bool:
    numbers = random.Random(0)
    rows = [["Item", *(f"Day {column}" for column in range(1, COLUMNS))]]
    rows += [[f"Part {row}", *(str(numbers.randrange(10_000)) for _ in range(1, COLUMNS))] for row in range(1, ROWS)]
    reader, passed = Reader(), True
    for style in ("ruled", "borderless"):
        pdf = large_table_pdf(rows, ruled=style == "ruled")
        sources: dict[str, Source] = {"PDF": pdf, "image": reader.open(pdf).render(1)}
        for kind, source in sources.items():
            start = time.perf_counter()
            tables = reader.open(source).tables()
            seconds = time.perf_counter() - start
            read = {(cell.row, cell.col): cell.text for table in tables[:1] for cell in table.cells}
            pairs = [(read.get((row, col)), text) for row, texts in enumerate(rows) for col, text in enumerate(texts)]
            lost = sum(not found for found, _ in pairs)
            misread = sum(found != text for found, text in pairs if found)
            print(f"{ROWS} x {COLUMNS} {style} {kind}: {lost} cells lost, {misread} misread, {seconds:.1f} s")
            passed &= lost == 0 and len(read) == ROWS * COLUMNS
    return passed


def write_long_pdf(path: Path) -> tuple[str, str]:
    """Writes prose and a table on every page. Returns a question about one of them, and its answer."""
    numbers = random.Random(0)
    canvas = Canvas(str(path), pagesize=letter)
    cases = []
    for page in range(PAGES):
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
    return cases[ASKED_PAGE - 1]


def ask(path: Path, question: str) -> tuple[object, float, int]:
    """The answer, the seconds with the loading of the models, and the peak memory in bytes."""
    start = time.perf_counter()
    answer = cellsight.Agent().invoke(path, question).answer
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return answer, time.perf_counter() - start, peak


def measure_long_pdf() -> bool:
    fresh_process = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))
    with TemporaryDirectory() as folder, fresh_process:
        path = Path(folder, "long.pdf")
        question, expected = write_long_pdf(path)
        answer, seconds, peak = fresh_process.submit(ask, path, question).result()
    print(f"{PAGES}-page PDF: answered {answer!r} (expected {expected!r}) in {seconds:.1f} s and {peak / 1e9:.2f} GB")
    return answer == expected and seconds <= MAX_SECONDS and peak <= MAX_BYTES


def main() -> None:
    # The long PDF goes first: on Linux a child's peak memory starts from its parent's.
    measures = {"long-pdf": measure_long_pdf, "table": measure_large_table}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--only", choices=list(measures))
    only = parser.parse_args().only
    passed = [measure() for name, measure in measures.items() if only in (None, name)]
    sys.exit(0 if all(passed) else 1)


if __name__ == "__main__":
    main()
