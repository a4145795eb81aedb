"""Measures how well tables are read, against published cell structures.

    python benchmarks/structure.py DATA [--sets hitab icdar] [--limit 50] [--worst 5]

DATA holds `eval/<set>/cells.jsonl` beside each set's images, and `structure/` with PubTabNet's examples and
the PDFs of ICDAR 2013.
"""

import argparse
import json
import random
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from statistics import mean, median
from xml.etree import ElementTree

from adjacency import Tally, normalised, relations
from tqdm import tqdm

from cellsight.tables.box import Box
from cellsight.tables.reading.reader import Reader
from cellsight.tables.table import WHOLE_PAGE, Cell, Table

UNKNOWN = -1  # header rows of a source that does not mark them


@dataclass(frozen=True)
class Sample:
    path: Path
    tables: list[Table]


@dataclass
class Scores:
    adjacency: Tally = field(default_factory=Tally)
    texts: Tally = field(default_factory=Tally)
    header_spans: Tally = field(default_factory=Tally)
    header_rows: list[bool] = field(default_factory=list)
    overlaps: list[float] = field(default_factory=list)
    files: dict[str, float] = field(default_factory=dict)

    def add(self, sample: Sample, found: tuple[Table, ...]) -> None:
        own = Tally()
        for tally in (self.adjacency, own):
            tally.add(*(sum((relations(table.cells) for table in side), Counter()) for side in (found, sample.tables)))
        self.files[sample.path.name] = own.f1
        self.texts.add(*(_texts(side) for side in (list(found), sample.tables)))
        true = sample.tables[0]
        if true.header_rows == UNKNOWN:
            return
        read = max(found, key=lambda table: len(table.cells), default=Table((), UNKNOWN))
        self.header_rows.append(read.header_rows == true.header_rows)
        self.header_spans.add(_group_headings(read), _group_headings(true))
        boxes = {(cell.row, cell.col): cell.box for cell in read.cells}
        self.overlaps += [
            cell.box.iou(boxes[cell.row, cell.col]) if (cell.row, cell.col) in boxes else 0.0
            for cell in true.cells
            if cell.box != WHOLE_PAGE
        ]

    def figures(self) -> dict[str, float | None]:
        return {
            "adjacency F1": self.adjacency.f1,
            "mean by file": mean(self.files.values()),
            "cell text F1": self.texts.f1,
            "header rows": mean(self.header_rows) if self.header_rows else None,
            "header spans F1": self.header_spans.f1 if self.header_spans.true else None,
            "median IoU": median(self.overlaps) if self.overlaps else None,
        }


def _texts(tables: list[Table]) -> Counter[str]:
    return Counter(normalised(cell.text) for table in tables for cell in table.cells if cell.text.strip())


def _group_headings(table: Table) -> Counter[tuple[str, int, int]]:
    groups = (cell for cell in table.cells if cell.row < table.header_rows and cell.col_span > 1 and cell.text)
    return Counter((normalised(cell.text), cell.col, cell.col_span) for cell in groups)


def drawn_samples(listing: Path) -> Iterator[Sample]:
    for record in map(json.loads, listing.read_text(encoding="utf-8").splitlines()):
        cells = tuple(Cell(**{**cell, "box": Box(*cell["box"])}) for cell in record["cells"])
        yield Sample(listing.parent / record["file"], [Table(cells, record["header_rows"])])


def pubtabnet_samples(folder: Path) -> Iterator[Sample]:
    lines = (line for listing in folder.glob("PubTabNet*.jsonl") for line in listing.read_text("utf-8").splitlines())
    for record in map(json.loads, lines):
        html = "".join(record["html"]["structure"]["tokens"])
        texts = ("".join(token for token in cell["tokens"] if len(token) == 1) for cell in record["html"]["cells"])
        cells, taken = [], set[tuple[int, int]]()
        for row, markup in enumerate(html.split("<tr>")[1:]):
            col = 0
            for attributes in re.findall("<td([^>]*)>", markup):
                while (row, col) in taken:
                    col += 1
                spans = dict(re.findall(r'(\w+)="(\d+)"', attributes))
                cell = Cell(row, col, next(texts), int(spans.get("rowspan", 1)), int(spans.get("colspan", 1)))
                taken.update(product(range(row, row + cell.row_span), range(col, col + cell.col_span)))
                cells.append(cell)
        yield Sample(folder / record["filename"], [Table(tuple(cells), html.partition("</thead>")[0].count("<tr>"))])


def icdar_samples(folder: Path) -> Iterator[Sample]:
    for truth in sorted(folder.glob("*-str.xml")):
        regions = ElementTree.parse(truth).iter("region")
        tables = [Table(tuple(map(_icdar_cell, region.iter("cell"))), UNKNOWN) for region in regions]
        yield Sample(folder / truth.name.replace("-str.xml", ".pdf"), tables)


def _icdar_cell(element: ElementTree.Element) -> Cell:
    row, col = int(element.attrib["start-row"]), int(element.attrib["start-col"])
    row_span, col_span = int(element.get("end-row", row)) - row + 1, int(element.get("end-col", col)) - col + 1
    return Cell(row, col, element.findtext("content", ""), row_span, col_span)


def find_sets(data: Path) -> dict[str, list[Sample]]:
    sets = {listing.parent.name: list(drawn_samples(listing)) for listing in sorted(data.glob("eval/*/cells.jsonl"))}
    sets["pubtabnet"] = list(pubtabnet_samples(data / "structure"))
    sets["icdar"] = list(icdar_samples(data / "structure"))
    return {name: samples for name, samples in sets.items() if samples}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--sets", nargs="+", help="default: all that DATA holds")
    parser.add_argument("--limit", type=int, help="files of each set, drawn at random with a fixed seed")
    parser.add_argument("--worst", type=int, default=0, help="name this many of each set's worst files")
    arguments = parser.parse_args()
    sets = find_sets(arguments.data)
    if not sets or not set(arguments.sets or ()) <= set(sets):
        parser.error(f"{arguments.data} holds these sets: {', '.join(sets) or 'none'}")
    reader = Reader(cache_bytes=0)
    for name in arguments.sets or sets:
        random.Random(0).shuffle(sets[name])
        scores = Scores()
        for sample in tqdm(sets[name][: arguments.limit], desc=name, leave=False, disable=None):
            scores.add(sample, reader.open(sample.path).tables())
        figures = (f"{label} {value:.3f}" for label, value in scores.figures().items() if value is not None)
        print(f"{name} ({len(scores.files)} files): {', '.join(figures)}", flush=True)
        for file, f1 in sorted(scores.files.items(), key=lambda entry: entry[1])[: arguments.worst]:
            print(f"  {f1:.3f} {file}")


if __name__ == "__main__":
    main()
