"""Finds where the tables of an upright page are."""

import re
import statistics
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from cellsight.tables.reading.pages import surroundings
from cellsight.tables.reading.pages.edges import Edges, find_edges
from cellsight.tables.reading.pages.page_blocks import MAX_BLANK, WIDE_RULE, BlockFinder
from cellsight.tables.reading.pages.page_lines import (
    TYPED_RULE,
    Line,
    extent,
    group_lines,
    is_inside,
    is_prose,
    join_phrases,
)
from cellsight.tables.reading.pages.zones import split_zones
from cellsight.tables.reading.view import Rect
from cellsight.tables.reading.words import Word

MARGIN = 0.5  # line heights around a table's text
RULE_REACH = 1.8  # line heights from the text to the table's first or last rule
RULE_PADDING = np.array([-2, -2, 2, 2])  # pixels
MAX_MARGINAL_SHARE = 0.25  # of the lines, that have text beyond the ends of the rules
MAX_RULE_OVERHANG = 0.35  # of the table's width
MAX_LINES_AROUND_CROP = 2
MAX_BARE_CROP_LINES = 40
MAX_LONE_ROW_LINE = 3
RUNNING_HEAD = 0.07  # of the page's height
MIN_SCRAWL_SCORE = 0.8  # tall words that read worse are signatures and pictures
MAX_SCRAWL_HEIGHT = 2  # line heights
MIN_AXIS_STEPS = 3
MIN_FULL_ROW_SHARE = 0.6
MAX_CROP_BLANK = 0.35  # the share of a cropped picture's height that may be margin


@dataclass(frozen=True)
class Region:
    rect: Rect
    title: str = ""
    notes: tuple[str, ...] = ()
    above: tuple[Word, ...] = ()  # the rest of its zone, which tells whether the table runs on to another page
    below: tuple[Word, ...] = ()
    lone_row: tuple[Word, ...] = ()  # the cells of a single row at the top of a page: a table's end, or nothing


def find_regions(image: np.ndarray, words: Sequence[Word], may_be_crop: bool = True) -> list[Region]:
    """In reading order. A picture of nothing but one table is one region, with its title and notes inside."""
    words = [word for word in words if not TYPED_RULE.fullmatch(word.text)]
    if not words:
        return []
    height = max(statistics.median(word.height for word in words), 1)
    words = [word for word in words if word.score > MIN_SCRAWL_SCORE or word.height < MAX_SCRAWL_HEIGHT * height]
    edges = find_edges(image, height)
    phrases = join_phrases(words, edges, height)
    zones = split_zones(phrases, edges, height)
    regions = [region for zone in zones for region in _in_zone(group_lines(zone), edges, height)]
    if may_be_crop and len(regions) <= 1 and _is_crop(image, group_lines(phrases), regions, edges):
        return [Region((0, 0, image.shape[1], image.shape[0]))]
    return [*_lone_row(group_lines(phrases), regions, image.shape[0], height), *regions]


def _lone_row(lines: list[Line], regions: list[Region], page_height: int, height: float) -> list[Region]:
    first_table = min((region.rect[1] for region in regions), default=page_height)
    for index, line in enumerate(lines[:MAX_LONE_ROW_LINE]):
        left, top, right, bottom = line.rect
        is_running_head = len(line.phrases) == 2 and bottom < RUNNING_HEAD * page_height
        if line.is_row and line.has_values and not is_running_head and bottom < first_table:
            margin = MARGIN * height
            above, below = (tuple(map(_as_word, part)) for part in (lines[:index], lines[index + 1 :]))
            rect = (left - margin, top - margin, right + margin, bottom + margin)
            return [Region(rect, above=above, below=below, lone_row=line.phrases)]
    return []


def _is_crop(image: np.ndarray, lines: list[Line], regions: list[Region], edges: Edges) -> bool:
    if len(lines) < 2 or lines[-1].bottom - lines[0].top < MAX_CROP_BLANK * image.shape[0]:
        return False
    if not regions:  # a single column of values, or rows too few or too sparse to be sure of on a page
        has_digits = sum(any(map(str.isdigit, line.text)) for line in lines) >= len(lines) / 2
        prose = sum(is_prose(phrase) for line in lines for phrase in line.phrases)
        is_ruled = len(edges.rules_across(extent(p for line in lines for p in line.phrases), WIDE_RULE)) > 0
        short = len(lines) <= MAX_BARE_CROP_LINES and prose <= MAX_LINES_AROUND_CROP
        compact = all(b.top - a.bottom < MAX_BLANK * (a.bottom - a.top) for a, b in pairwise(lines))
        return (
            short and compact and (has_digits or is_ruled) and not any(surroundings.is_figure([line]) for line in lines)
        )
    left, top, right, bottom = regions[0].rect
    beside = any(p.x2 < left or p.x1 > right for line in lines for p in line.phrases)
    outside = [line for line in lines if line.bottom < top or line.top > bottom]
    fills = right - left > (1 - MAX_CROP_BLANK) * image.shape[1] and len(outside) <= MAX_LINES_AROUND_CROP
    tight = all(max(top - line.bottom, line.top - bottom) < 2 * (line.bottom - line.top) for line in outside)
    return fills and tight and not beside


def _in_zone(lines: list[Line], edges: Edges, height: float) -> Iterator[Region]:
    blocks = list(BlockFinder(lines, edges, height).blocks())
    starts = [*(span.start for span, _ in blocks[1:]), len(lines)]
    taken = 0  # the lines before this one belong to an earlier table
    for (span, frames), following in zip(blocks, starts, strict=False):
        phrases = [phrase for line in lines[span.start : span.stop] for phrase in line.phrases]
        rect = _outline(frames, lines, span, edges, height)
        after = lines[span.stop : following]
        heading = surroundings.heading_lines(lines[taken : span.start], rect[1], height)
        taken = span.stop
        caption = surroundings.caption_below(after, rect[3], height)
        next_top = lines[following].top if following < len(lines) else np.inf
        is_nearer = caption and caption[0].top - lines[taken - 1].bottom < next_top - caption[-1].bottom
        if is_nearer and not surroundings.is_table_caption(heading):
            heading, after = caption, after[len(caption) :]
            taken += len(caption)
        body = lines[span.start : span.stop]
        if (surroundings.is_figure(heading) or _has_axis(body)) and not _is_dense(body):
            continue
        title, units = surroundings.title_and_units(heading)
        text = " ".join([title, *(phrase.text for phrase in phrases)])
        notes = surroundings.note_lines(after, max(rect[3], lines[taken - 1].bottom), text, height)
        noted = [line for note in notes for line in note]
        while taken < following and lines[taken] in noted:
            taken += 1
        yield Region(
            rect,
            title,
            (*units, *(" ".join(line.text for line in note) for note in notes)),
            tuple(_as_word(line) for line in lines[: span.start]),
            tuple(_as_word(line) for line in lines[span.stop :] if line not in noted),
        )


def _is_dense(lines: list[Line]) -> bool:
    """Nearly every line of a table is a full row, where a chart's labels are scattered."""
    widest = max(len(line.phrases) for line in lines)
    return len(lines) > 2 and sum(len(line.phrases) == widest for line in lines) > MIN_FULL_ROW_SHARE * len(lines)


def _has_axis(lines: list[Line]) -> bool:
    """Whether the lines start with numbers that fall in even steps, like the scale of a chart."""
    leftmost = min((line.phrases[0] for line in lines), key=lambda phrase: phrase.x1)
    labels = (line.phrases[0].text.replace(",", "") for line in lines if line.phrases[0].x1 < leftmost.x2)
    starts = (re.fullmatch(r"[$€£]?(-?\d+(?:\.\d+)?) ?%?", label) for label in labels)
    steps = Counter(round(a - b, 6) for a, b in pairwise(float(start[1]) for start in starts if start))
    return any(step > 0 and count >= MIN_AXIS_STEPS and step != 1 for step, count in steps.most_common(1))


def _as_word(line: Line) -> Word:
    return Word(line.text, *line.rect)


def _outline(frames: set[Rect], lines: list[Line], span: range, edges: Edges, height: float) -> Rect:
    """A block's text with the table's own rules, short of the neighbouring lines."""
    phrases = [phrase for line in lines[span.start : span.stop] for phrase in line.phrases]
    left, top, right, bottom = extent(phrases)
    ceiling = lines[span.start - 1].bottom if span.start else -np.inf
    floor = lines[span.stop].top if span.stop < len(lines) else np.inf
    reach, margin = RULE_REACH * height, MARGIN * height
    rules = edges.rules_across((left, max(top - reach, ceiling), right, min(bottom + reach, floor)), WIDE_RULE)
    ends = np.array([*frames]) if frames else rules
    if frames or len(rules) > 1:  # a page number or a turned running head may stand level with a row
        within = [phrase for phrase in phrases if phrase.x2 > ends[:, 0].min() and phrase.x1 < ends[:, 2].max()]
        if within and len(phrases) - len(within) < MAX_MARGINAL_SHARE * len(span):
            phrases = within
            left, _, right, _ = extent(within)
    top, bottom = max(top - margin, (top + ceiling) / 2), min(bottom + margin, (bottom + floor) / 2)
    parts = [(left - margin, top, right + margin, bottom), *frames]
    if not any(all(is_inside(phrase, frame) for phrase in phrases) for frame in frames):
        overhang = MAX_RULE_OVERHANG * (right - left) + reach
        limits = (left - overhang, 0, 0, 0), (np.inf, np.inf, right + overhang, np.inf)
        parts += (rules + RULE_PADDING).clip(*limits).tolist()
    x1, y1, x2, y2 = zip(*parts, strict=True)
    return max(min(x1), 0), max(min(y1), 0), max(x2), max(y2)
