"""Measures the reader on a table of 100 rows by 30 columns, and a question on a 200-page PDF.

    python benchmarks/large_inputs.py [--only table | --only long-pdf]

Needs the `dev` extra. Exits with status 1 if a target is missed.
"""

import argparse
import multiprocessing
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from made_up import figures, table_pdf, write_long_pdf

import cellsight
from cellsight.tables.reading.reader import Reader, Source

ROWS, COLUMNS = 100, 30
PAGES = 200
ASKED_PAGE = 137
MAX_SECONDS = 15
MAX_BYTES = 2e9


def measure_large_table() -> bool:
    rows = figures(ROWS, COLUMNS)
    reader, passed = Reader(), True
    for style in ("ruled", "borderless"):
        pdf = table_pdf(rows, ruled=style == "ruled")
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
        question, expected = write_long_pdf(path, PAGES)[ASKED_PAGE - 1]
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
