"""Unanswerable questions in people's own words: a question, on its table without a line that it names."""

import random
from collections.abc import Iterable, Iterator
from dataclasses import replace

from cellsight.nodes.overlap import Line, Overlap
from cellsight.nodes.shortlist import lines_of
from cellsight.tables.programs.syntax import Row, parse
from cellsight.tables.text import content_words
from cellsight.training.example import Example
from cellsight.training.generation.variations import mentions, without_line
from cellsight.training.lessons import overlap_of

_SHARE = 0.4  # of the questions that allow it
# A line with such a name can often be worked out from the others.
_DERIVABLE = content_words("total all overall net percent percentage share number count change average mean rate")


def _is_named_and_needed(overlap: Overlap, line: Line) -> bool:
    layout, name = overlap.layout, overlap.vocabulary.names.get(line)
    if not name or not name <= overlap.asked or name & _DERIVABLE:
        return False
    if isinstance(line, Row):
        return line.index in layout.data_rows and line.index not in layout.parents.values() and len(layout.rows) > 2
    return line.index in layout.data_columns and line.index != layout.label_column and len(layout.columns) > 2


def with_a_line_missing(examples: Iterable[Example]) -> Iterator[Example]:
    rng = random.Random(0)
    for example in examples:
        if not example.program or example.answer in (None, "yes", "no") or rng.random() > _SHARE:
            continue
        overlap = overlap_of(example)
        if lines := [line for line in lines_of(parse(example.program)) if _is_named_and_needed(overlap, line)]:
            line = rng.choice(lines)
            table = without_line(example.table, line)
            if not mentions(table, " ".join(overlap.vocabulary.names[line])):
                yield replace(example, source="missing", table=table, answer=None, program="unanswerable()")
