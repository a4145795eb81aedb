"""Finds the runs of lines that make up one table each, within a zone."""

import statistics
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise
from operator import attrgetter

from cellsight.tables.reading.pages.edges import Edges
from cellsight.tables.reading.pages.page_lines import (
    LIST_MARKER,
    SOURCE_NOTE,
    Line,
    extent,
    is_inside,
    is_prose,
    is_value,
)
from cellsight.tables.reading.view import Rect
from cellsight.tables.reading.words import Word

# Blank space between lines, in line heights.
MAX_BLANK = 5.0
MAX_TOTALS_BLANK = 4.0  # from a frame to the totals under it
MAX_HEADER_BLANK = 2.5
WIDE_BLANK = 1.4
MIN_TOP_RULE_BLANK = 1.0
MAX_WRAP_BLANK = 0.6
UNUSUAL_BLANK = 1.6  # times the table's usual one

COMPARED_ROWS = 4
MAX_HEADER_LINES = 6
WIDE_RULE = 0.8  # of the table's width
MAX_STRADDLING_SHARE = 0.25
MIN_ALIGNED_SHARE = 0.65
ALIGNMENT_SLACK = 0.4  # line heights


class BlockFinder:
    def __init__(self, lines: Sequence[Line], edges: Edges, line_height: float) -> None:
        self._lines, self._edges, self._height = lines, edges, line_height
        self._frames: dict[int, Rect] = {}
        for frame in sorted(edges.frames, key=lambda frame: frame[1] - frame[3]):  # the innermost one wins
            held = [i for i, line in enumerate(lines) if any(is_inside(phrase, frame) for phrase in line.phrases)]
            if self._is_ruled_table(frame, [lines[index] for index in held]):
                self._frames |= dict.fromkeys(held, frame)

    def blocks(self) -> Iterator[tuple[range, set[Rect]]]:
        """The indices of each table's lines, and its frames."""
        runs: list[list[int]] = []
        for index, line in enumerate(self._lines):
            if line.is_row or index in self._frames:
                if runs and self._continues(runs[-1], index):
                    runs[-1].append(index)
                else:
                    runs.append([index])
        runs = [run for run in runs if self._is_table(run)]
        floor = 0
        for run, following in zip(runs, [*runs[1:], [len(self._lines)]], strict=False):
            span = range(self._first_line(run, floor), self._last_line(run, following[0]) + 1)
            floor = span.stop
            yield span, {self._frames[index] for index in run if index in self._frames}

    def _is_ruled_table(self, frame: Rect, lines: list[Line]) -> bool:
        """A border around a whole page, or around a chart, is not one."""
        rows = [line for line in lines if len(line.phrases) > 1]
        starts = (line.phrases[0] for line in lines)
        crossing = sum(is_prose(phrase) and phrase.width > WIDE_RULE * (frame[2] - frame[0]) for phrase in starts)
        return len(rows) >= 2 and crossing <= max(2, len(rows) / 4) and self._are_aligned(rows)

    def _continues(self, run: list[int], index: int) -> bool:
        last, line = run[-1], self._lines[index]
        frame = self._frames.get(index)
        if frame and frame == self._frames.get(last):
            return True
        between = self._lines[last + 1 : index]
        if any(each.is_caption or SOURCE_NOTE.match(each.text) for each in between):
            return False
        rows = self._rows(run)
        recent = rows[-COMPARED_ROWS:] or [self._lines[last]]
        blank = max(self._blanks(last, index))
        unusual = blank > max(WIDE_BLANK, UNUSUAL_BLANK * statistics.median(self._blanks(run[0], last) or [0]))
        crossing = [is_prose(each.phrases[-1]) and _straddles(each.phrases[-1], [*recent, line]) for each in between]
        if sum(crossing) > 1 or (blank > MAX_BLANK and unusual):
            return False
        straddling = _straddling_share(line, recent) > MAX_STRADDLING_SHARE
        fits = not between and not straddling
        is_full = 2 * len(line.phrases) > len(recent[-1].phrases)
        if (frame or last in self._frames) and fits and is_full and blank < MAX_WRAP_BLANK:
            return True  # a frame around some of the rows, as bands of colour make
        if frame:
            is_header = len(rows) <= 2 and not any(each in self._frames for each in run)
            return is_header and fits and blank < WIDE_BLANK
        if last in self._frames:
            return not straddling and line.has_values and not any(crossing) and blank < MAX_TOTALS_BLANK
        if len(rows) == 1:
            return blank < MAX_HEADER_BLANK or (blank < MAX_BLANK and not straddling and not line.could_be_header)
        if blank > MIN_TOP_RULE_BLANK and self._opens_ruled_table(run, index):
            return False
        is_wider = len(rows) > 2 and len(line.phrases) > 1 + max(len(row.phrases) for row in rows)
        is_new_header = line.could_be_header and (is_wider or sum(row.has_values for row in rows) >= 2)
        if is_new_header and any(crossing) and between[-1].text.endswith((":", ".")):
            return False
        return not (unusual and (is_new_header or (straddling and len(rows) > 2)))

    def _opens_ruled_table(self, run: list[int], index: int) -> bool:
        """Whether a ruled-off header follows loose text in other columns, as an invoice's addresses are."""
        line, rows = self._lines[index], self._rows(run)
        left, _, right, _ = line.rect
        if not line.could_be_header or len(rows) < 3 or len(line.phrases) == max(len(row.phrases) for row in rows):
            return False
        ruled = [self._is_ruled_off(each, left, right) for each in range(run[0], index + 1)]
        return len(line.phrases) > 2 and ruled[-1] and ruled[-2] and not any(ruled[:-2])

    def _is_table(self, run: list[int]) -> bool:
        rows = self._rows(run)
        if any(index in self._frames for index in run):
            return True
        if len(rows) < 2 or not self._are_aligned(rows):
            return False
        left, top, right, bottom = extent(phrase for row in rows for phrase in row.phrases)
        reach = 2 * self._height
        is_ruled = len(self._edges.rules_across((left, top - reach, right, bottom + reach), WIDE_RULE)) >= 2
        valued = sum(row.has_values for row in rows)
        if sum(all(map(is_prose, row.phrases)) for row in rows) > len(rows) / 2 and not is_ruled:
            return False
        if not valued and all(len(row.phrases) == 2 and LIST_MARKER.fullmatch(row.phrases[0].text) for row in rows):
            return False
        if len(rows) == 2:
            return is_ruled or (valued > 0 and (valued == 2 or min(len(row.phrases) for row in rows) > 2))
        is_wide = sum(len(row.phrases) > 2 for row in rows) > COMPARED_ROWS  # however long its cells wrap
        return is_ruled or valued > 0 or is_wide or 3 * len(rows) > run[-1] - run[0]

    def _are_aligned(self, rows: list[Line]) -> bool:
        """Whether cells stand in columns, which the wide spaces of justified text and a chart's labels do not."""

        def share_column(a: Word, b: Word) -> bool:
            offset = min(abs(a.x1 - b.x1), abs(a.x2 - b.x2), abs(a.centre_x - b.centre_x))
            stacked = a.x1 < b.centre_x < a.x2 or b.x1 < a.centre_x < b.x2  # a header may be aligned another way
            return offset < ALIGNMENT_SLACK * self._height or (len(rows) <= 3 and stacked)

        aligned = []
        for index, row in enumerate(rows):
            near = [*rows[max(index - COMPARED_ROWS, 0) : index], *rows[index + 1 : index + 1 + COMPARED_ROWS]]
            is_text = any(map(is_prose, row.phrases)) and _straddling_share(row, near) > MAX_STRADDLING_SHARE
            aligned += [not is_text and any(share_column(a, b) for n in near for b in n.phrases) for a in row.phrases]
        return sum(aligned) >= MIN_ALIGNED_SHARE * len(aligned)

    def _first_line(self, run: list[int], floor: int) -> int:
        """Takes in the lone headings above the first row: over a group of columns, or of the first section."""
        first = run[0]
        if first in self._frames:
            return first
        rows = self._rows(run)
        left, _, right, _ = extent(phrase for row in rows for phrase in row.phrases)
        stub_end = statistics.median(row.phrases[0].x2 for row in rows)
        has_header = rows[0].could_be_header
        for index in range(first - 1, max(first - MAX_HEADER_LINES, floor) - 1, -1):
            line = self._lines[index]
            x1, _, x2, _ = line.rect
            if has_header and self._is_ruled_off(index, left, right):
                break
            if line.is_caption or self._blanks(index, index + 1)[0] > MAX_HEADER_BLANK:
                break
            is_centred = abs(x1 + x2 - left - right) < 2 * self._height
            under_rule = self._is_ruled_off(index - 1, left, right)
            if x1 > stub_end and x2 < right + 2 * self._height and (under_rule or not is_centred):
                first, has_header = index, True
            elif _straddles(line.phrases[0], rows) or x1 > stub_end:
                break
            elif under_rule or (not has_header and self._blanks(index, index + 1)[0] < MAX_WRAP_BLANK):
                first = index
        return first

    def _last_line(self, run: list[int], ceiling: int) -> int:
        """Takes in the last row's wrapped text, and rows with a single cell above the closing rule."""
        last = run[-1]
        if last in self._frames:
            return last
        rows = self._rows(run)
        left, _, right, _ = extent(phrase for row in rows for phrase in row.phrases)
        for index in range(last + 1, ceiling):
            line, blank = self._lines[index], self._blanks(index - 1, index)[0]
            if line.is_caption or SOURCE_NOTE.match(line.text) or blank > MAX_HEADER_BLANK:
                break
            is_closed = self._is_ruled_off(index, left, right)
            if self._is_ruled_off(index - 1, left, right) and not is_closed:
                break
            if _straddles(line.phrases[-1], rows[-COMPARED_ROWS:]) and not (is_closed and blank < WIDE_BLANK):
                break
            if is_closed or (last == index - 1 and (blank < MAX_WRAP_BLANK or is_value(line.text))):
                last = index
        return last

    def _is_ruled_off(self, index: int, left: float, right: float) -> bool:
        """Whether a rule as wide as the table follows a line, or precedes the first line if `index` is -1."""
        above = self._lines[index] if index >= 0 else None
        below = self._lines[index + 1] if index + 1 < len(self._lines) else None
        reach = MAX_HEADER_BLANK * self._height
        top = above.bottom - self._height / 3 if above else self._lines[0].top - reach
        bottom = below.top + self._height / 3 if below else self._lines[-1].bottom + reach
        return len(self._edges.rules_across((left, top, right, min(bottom, top + 3 * reach)), WIDE_RULE)) > 0

    def _rows(self, run: list[int]) -> list[Line]:
        return [self._lines[index] for index in run if len(self._lines[index].phrases) > 1]

    def _blanks(self, first: int, last: int) -> list[float]:
        return [(b.top - a.bottom) / self._height for a, b in pairwise(self._lines[first : last + 1])]


def _straddles(phrase: Word, rows: Sequence[Line]) -> bool:
    """Whether a phrase lies across two cells of most of the rows."""
    return sum(_cells_under(phrase, row) > 1 for row in rows) > len(rows) / 2


def _cells_under(phrase: Word, row: Line) -> int:
    started = bisect_left(row.phrases, phrase.x2, key=attrgetter("x1"))
    return started - bisect_right(row.phrases, phrase.x1, key=attrgetter("x2"))


def _straddling_share(line: Line, rows: Sequence[Line]) -> float:
    """How badly a line fits the columns of the row that it fits best."""
    return min(
        (sum(_cells_under(p, row) > 1 for p in line.phrases) + sum(_cells_under(p, line) > 1 for p in row.phrases))
        / min(len(line.phrases), len(row.phrases))
        for row in rows
    )
