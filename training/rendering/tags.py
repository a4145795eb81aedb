"""Semantic tags: names for the regions of a table, such as `[cell] Assets > Cash | 2023 > Q1`."""

from collections import Counter
from collections.abc import Iterable, Iterator

from cellsight.nodes.evidence import evidence_for as evidence_of
from cellsight.nodes.state import Evidence, Label
from cellsight.tables.box import Box
from cellsight.tables.errors import InputError
from cellsight.tables.layout import Layout
from cellsight.tables.programs.executor import Outcome
from cellsight.tables.programs.syntax import Column, Row

_NOTHING_READ = Outcome((), ())


class Tags:
    """Every region has one tag, and every tag one box. A path that repeats is numbered from its second use: `#2`."""

    def __init__(self, layout: Layout) -> None:
        regions = list(dict.fromkeys(_regions(layout)))
        tags = _numbered(f"[{label}] {path}" for label, path, _ in regions)
        self._boxes: dict[str, Box] = {}
        self._tags: dict[tuple[Label, Box], str] = {}
        for tag, (label, _, box) in zip(tags, regions, strict=True):
            self._boxes[tag] = box
            self._tags.setdefault((label, box), tag)

    def name(self, evidence: Evidence) -> str | None:
        """The tag of the region, or None if the table has no such region."""
        return self._tags.get((evidence.label, evidence.box))

    def align(self, tag: str) -> Box:
        if tag not in self._boxes:
            raise InputError(f"the table has no {tag}")
        return self._boxes[tag]


def _regions(layout: Layout) -> Iterator[tuple[Label, str, Box]]:
    rows = _numbered(layout.row_path(row) or f"row {row}" for row in range(len(layout.grid)))
    columns = _numbered(layout.column_path(col) or f"column {col}" for col in layout.columns)
    for cell in layout.table.cells:
        yield "cell", f"{rows[cell.row]} | {columns[cell.col]}", cell.box
    for kind, paths in ((Row, rows), (Column, columns)):
        for index, path in enumerate(paths):
            heads: list[str] = []
            for region in evidence_of(kind(index), _NOTHING_READ, layout):
                if region.label in ("row", "column"):
                    yield region.label, path, region.box
                else:  # a heading is named by the path down to it
                    heads.append(region.text)
                    yield region.label, " > ".join(heads), region.box


def _numbered(names: Iterable[str]) -> list[str]:
    seen = Counter[str]()
    numbered = []
    for name in names:
        seen[name] += 1
        numbered.append(name if seen[name] == 1 else f"{name} #{seen[name]}")
    return numbered
