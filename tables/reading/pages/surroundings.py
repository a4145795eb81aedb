"""Picks a table's title, unit line and footnotes from the lines around it."""

import re
from collections.abc import Sequence
from itertools import pairwise

from cellsight.tables.reading.pages.page_lines import FIGURE_CAPTION, SOURCE_NOTE, TABLE_CAPTION, Line, is_prose

# Blank space in line heights.
MAX_TITLE_DISTANCE = 5.0
MAX_TITLE_BLANK = 1.6
MAX_NOTE_DISTANCE = 3.0
MAX_PARAGRAPH_BLANK = 0.7

MAX_CAPTION_LINES = 8
MAX_TITLE_LINES = 4
MAX_UNIT_LINE_WORDS = 12

UNIT_LINE = re.compile(
    r"(?i)\(.*(?:thousand|million|billion|000|per ?cent|%|[$€£¥]|\bin\b|unaudited).*\)$"
    r"|(?:all )?(?:amounts |figures |dollars |values |[$€£¥] ?)?in (?:[$€£¥A-Z]{1,3} )?(?:thous|mill|bill|per ?cent)"
)
FOOTNOTE = re.compile(r"[*†‡§#⁰¹²³⁴-⁹⁽—–]|\(?(?:\d{1,2}|[a-z])[).]? ?[A-Z]")
RAISED_MARK = re.compile(r"[⁰¹²³⁴-⁹]+|[*†‡]+")


def heading_lines(above: Sequence[Line], top: float, line_height: float) -> list[Line]:
    """The caption or the heading that ends `above`, in reading order."""
    near: list[Line] = []
    for line in reversed(above[-MAX_CAPTION_LINES:]):
        limit = MAX_TITLE_BLANK if near and not UNIT_LINE.match(near[0].text) else MAX_TITLE_DISTANCE
        if (near[0].top if near else top) - line.bottom > limit * line_height or SOURCE_NOTE.match(line.text):
            break
        near.insert(0, line)
        if line.is_caption and not _follows_on(above, line, line_height):
            return near
    paragraphs = _paragraphs(near, line_height)
    heading: list[Line] = []
    for paragraph in reversed(paragraphs):
        prose = sum(is_prose(line.phrases[-1]) for line in paragraph)
        if not heading and len(paragraph) == 1 and RAISED_MARK.match(paragraph[0].text):
            continue  # a footnote to the title
        if (prose and paragraph[-1].text.endswith(".")) or len(heading + paragraph) > MAX_TITLE_LINES:
            # A sentence that leads into the table says what it holds.
            return heading or (paragraph[-2:] if paragraph[-1].text.endswith(":") else [])
        heading = paragraph + heading
        if prose and heading[-1].text.endswith(":"):
            break
    return heading


def caption_below(below: Sequence[Line], bottom: float, line_height: float) -> list[Line]:
    if below and below[0].is_caption and below[0].top - bottom < MAX_NOTE_DISTANCE * line_height:
        return _paragraphs(below[:MAX_CAPTION_LINES], line_height)[0]
    return []


def is_figure(caption: Sequence[Line]) -> bool:
    return bool(caption and FIGURE_CAPTION.match(caption[0].text))


def is_table_caption(caption: Sequence[Line]) -> bool:
    return bool(caption and TABLE_CAPTION.match(caption[0].text))


def title_and_units(heading: Sequence[Line]) -> tuple[str, list[str]]:
    texts = [line.text for line in heading]
    units = [text for text in texts if UNIT_LINE.match(text) and len(text.split()) <= MAX_UNIT_LINE_WORDS]
    return " ".join(text for text in texts if text not in units), units


def note_lines(below: Sequence[Line], bottom: float, table_text: str, line_height: float) -> list[list[Line]]:
    """Each note under a table, and each footnote further down whose mark the table has."""
    marks = set(RAISED_MARK.findall(table_text))
    notes: list[list[Line]] = []
    previous = None
    for line in below:
        blank = (line.top - bottom) / line_height
        mark = RAISED_MARK.match(line.text)
        starts = SOURCE_NOTE.match(line.text) or FOOTNOTE.match(line.text) or UNIT_LINE.match(line.text)
        if (starts and blank < MAX_NOTE_DISTANCE) or (mark and mark[0] in marks):
            notes.append([line])
        elif notes and notes[-1][-1] is previous and blank < MAX_PARAGRAPH_BLANK:
            notes[-1].append(line)
        elif previous is None and blank < MAX_PARAGRAPH_BLANK and len(_paragraphs(below[:4], line_height)[0]) < 3:
            notes.append([line])
        previous = line
        if notes and notes[-1][-1] is line:
            bottom = line.bottom
    return notes


def _paragraphs(lines: Sequence[Line], line_height: float) -> list[list[Line]]:
    paragraphs = [[line] for line in lines[:1]]
    for last, line in pairwise(lines):
        if line.top - last.bottom > MAX_PARAGRAPH_BLANK * line_height:
            paragraphs.append([])
        paragraphs[-1].append(line)
    return paragraphs


def _follows_on(lines: Sequence[Line], line: Line, line_height: float) -> bool:
    """Whether a line is in the middle of a sentence, where "Table 2" is a mention and not a caption."""
    index = lines.index(line)
    last = lines[index - 1]
    close = line.top - last.bottom < MAX_PARAGRAPH_BLANK * line_height / 2
    return index > 0 and close and is_prose(last.phrases[-1]) and last.text[-1].islower()
