"""Cuts a page into zones that each read from top to bottom: its columns, and what stands beside a ruled table."""

from collections.abc import Iterator, Sequence

import numpy as np

from cellsight.tables.reading.pages.edges import Edges
from cellsight.tables.reading.pages.page_lines import extent, group_lines, is_inside, is_prose
from cellsight.tables.reading.view import Rect
from cellsight.tables.reading.words import Word

MIN_PARAGRAPH_LINES = 4
MAX_CELL_LINES = 6
MIN_FULL_LINE = 0.8  # of its column's width
MAX_LEADING = 1.1  # line heights of space between the lines of a paragraph
GUTTER_OFFSETS = np.arange(0.4, 3, 0.3)  # line heights from a paragraph, whose edge may be ragged
MIN_COLUMN_SHARE = 0.25  # of the text's width, on each side of a gutter
MAX_COLUMN_MISMATCH = 0.12  # a page's columns are equally wide, or one is as wide as two
MIN_LEVEL_SHARE = 0.8  # of the phrases beside a frame, for them to be part of its rows
MIN_ROW_SHARE = 0.4


def split_zones(phrases: Sequence[Word], edges: Edges, line_height: float) -> list[list[Word]]:
    if not phrases:
        return []
    parts = _split_at_gutter(phrases, edges, line_height) or _split_beside_frame(phrases, edges, line_height)
    if not parts:
        return [list(phrases)]
    return [zone for part in parts for zone in split_zones(part, edges, line_height)]


def _split_at_gutter(phrases: Sequence[Word], edges: Edges, line_height: float) -> list[list[Word]]:
    left, top, right, bottom = extent(phrases)
    barriers = [*((p.x1, p.y1, p.x2, p.y2) for p in phrases), *edges.level.tolist(), *edges.frames]
    for x1, y1, x2, y2 in _paragraphs(phrases, line_height):
        columns = (right - left) / (x2 - x1 + line_height)
        if min(abs(columns / count - 1) for count in (2, 3)) > MAX_COLUMN_MISMATCH:
            continue
        for beside in (x2 + GUTTER_OFFSETS * line_height, x1 - GUTTER_OFFSETS * line_height):
            gutter = min(beside.tolist(), key=lambda x: sum(rect[0] < x < rect[2] for rect in barriers))
            if min(gutter - left, right - gutter) < MIN_COLUMN_SHARE * (right - left):
                continue
            crossing = [rect for rect in barriers if rect[0] < gutter < rect[2]]
            if any(rect[1] < y2 and rect[3] > y1 for rect in crossing):
                continue
            start = max((rect[3] for rect in crossing if rect[3] <= y1), default=top)
            end = min((rect[1] for rect in crossing if rect[1] >= y2), default=bottom)
            above, first, second, below = _quarter(phrases, start, end, gutter)
            if first and second and _are_columns(first, second, (x1, y1, x2, y2), line_height):
                return [above, first, second, below]
    return []


def _quarter(phrases: Sequence[Word], top: float, bottom: float, middle: float) -> list[list[Word]]:
    parts: list[list[Word]] = [[], [], [], []]
    for p in phrases:
        parts[0 if p.centre_y < top else 3 if p.centre_y > bottom else 1 if p.centre_x < middle else 2].append(p)
    return parts


def _are_columns(first: list[Word], second: list[Word], paragraph: Rect, line_height: float) -> bool:
    """A table can have a column of long text too, but there each paragraph has a row's other cells beside it."""
    own, other = (first, second) if any(is_inside(phrase, paragraph) for phrase in first) else (second, first)
    if any(_paragraphs(other, line_height)):
        return True
    beside = group_lines(phrase for phrase in other if paragraph[1] <= phrase.centre_y <= paragraph[3])
    lines = sum(is_inside(phrase, paragraph) for phrase in own)
    text = " ".join(line.text[0] for line in group_lines(p for p in own if is_inside(p, paragraph)))
    runs_on = sum(letter.islower() for letter in text) > lines / 2  # unlike a stack of long row labels
    levels = [phrase.centre_y for phrase in own]
    in_step = all(np.abs(np.subtract(levels, line.phrases[0].centre_y)).min() < line_height / 6 for line in beside)
    has_caption = any(line.is_caption for line in group_lines(other))
    return runs_on and (
        has_caption or (len(beside) >= MIN_PARAGRAPH_LINES - 1 and not in_step and lines > MAX_CELL_LINES)
    )


def _paragraphs(phrases: Sequence[Word], line_height: float) -> Iterator[Rect]:
    """Stacks of full lines of prose."""
    stacks: list[list[Word]] = []
    for phrase in sorted(filter(is_prose, phrases), key=lambda phrase: phrase.y1):
        for stack in reversed(stacks):
            last = stack[-1]
            shared = min(last.x2, phrase.x2) - max(last.x1, phrase.x1)
            close = phrase.y1 - last.y2 < MAX_LEADING * line_height
            if close and shared > MIN_FULL_LINE * max(last.width, phrase.width):
                stack.append(phrase)
                break
        else:
            stacks.append([phrase])
    return (extent(stack) for stack in sorted(stacks, key=len, reverse=True) if len(stack) >= MIN_PARAGRAPH_LINES)


def _split_beside_frame(phrases: Sequence[Word], edges: Edges, line_height: float) -> list[list[Word]]:
    for frame in edges.frames:
        inner = [phrase for phrase in phrases if is_inside(phrase, frame)]
        level = [phrase for phrase in phrases if frame[1] <= phrase.centre_y <= frame[3]]
        for side in ([p for p in level if p.centre_x < frame[0]], [p for p in level if p.centre_x > frame[2]]):
            if inner and side and not _extends_rows(side, inner, edges, line_height):
                # The whole strip goes, as a neighbouring table may be taller and has its own title.
                on_left = side[0].centre_x < frame[0]
                strip = {p for p in phrases if (p.x2 < frame[0] if on_left else p.x1 > frame[2])}
                top, bottom = _clear_run(phrases, frame, frame[0] if on_left else frame[2], line_height)
                apart = {*side, *(p for p in strip if top <= p.centre_y <= bottom)}
                parts = [[p for p in phrases if p not in apart], [p for p in phrases if p in apart]]
                return parts[::-1] if on_left else parts
    return []


def _clear_run(phrases: Sequence[Word], frame: Rect, x: float, line_height: float) -> tuple[float, float]:
    """How far a frame's side can be drawn on, up and down, before it meets text."""
    crossing = [phrase.centre_y for phrase in phrases if phrase.x1 < x < phrase.x2]
    top = max((y + line_height for y in crossing if y < frame[1]), default=-np.inf)
    bottom = min((y - line_height for y in crossing if y > frame[3]), default=np.inf)
    return top, bottom


def _extends_rows(side: list[Word], inner: list[Word], edges: Edges, line_height: float) -> bool:
    """Whether text outside a frame is one more column of its table, as unruled row labels are."""
    if any(sum(is_inside(phrase, frame) for phrase in side) > len(side) / 2 for frame in edges.frames):
        return False
    levels = np.array([phrase.centre_y for phrase in inner])
    in_step = sum(float(np.abs(levels - phrase.centre_y).min()) < line_height / 3 for phrase in side)
    return in_step >= MIN_LEVEL_SHARE * len(side) and in_step >= MIN_ROW_SHARE * len(group_lines(inner))
