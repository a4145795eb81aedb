"""How much longer ten times the cells, pages or questions take."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from made_up import figures, table_pdf, write_long_pdf
from timing import ratio, timed

from cellsight import Agent

_RUNS = 2
_SMALL, _LARGE = (20, 10), (100, 20)  # rows and columns


def _on_cells(agent: Agent, size: tuple[int, int], as_image: bool) -> list[float]:
    pdfs = [table_pdf(figures(*size, seed=2 * run + as_image), ruled=True) for run in range(_RUNS)]
    sources = [agent.open(pdf).render(1) if as_image else pdf for pdf in pdfs]
    return timed(partial(agent.invoke, source, "What is Part 7 on Day 3?") for source in sources)[0]


def _on_pages(agent: Agent, pages: int, folder: Path) -> list[float]:
    paths = [folder / f"{pages}-{run}.pdf" for run in range(_RUNS)]  # each has its own identifier, so none is cached
    asked = [(path, write_long_pdf(path, pages)[run][0]) for run, path in enumerate(paths)]
    return timed(partial(agent.invoke, *request) for request in asked)[0]


def _on_questions(agent: Agent, count: int) -> list[float]:
    pdfs = (table_pdf(figures(8, 5, seed=1000 * count + at), ruled=True) for at in range(count))
    return timed([partial(agent.batch, [{"image": pdf, "question": "Part 7 on Day 3?"} for pdf in pdfs])])[0]


def growth(agent: Agent) -> Iterator[tuple[str, float]]:
    for kind, as_image in (("a PDF", False), ("an image", True)):
        yield f"cells of {kind}", ratio(_on_cells(agent, _LARGE, as_image), _on_cells(agent, _SMALL, as_image))
    with TemporaryDirectory() as folder:
        yield "pages", ratio(_on_pages(agent, 200, Path(folder)), _on_pages(agent, 20, Path(folder)))
    yield "questions", ratio(_on_questions(agent, 100), _on_questions(agent, 10))
