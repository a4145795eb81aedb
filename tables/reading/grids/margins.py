"""Tells the title above a table and the notes below it from its rows."""

import re
from bisect import bisect
from itertools import pairwise

from cellsight.tables.reading.grids.blocks import Block, Line, Sheet

# Lengths are in ems.
CENTRING = 0.8
LOOSE_SPACE = 1.25
CLEAR_CROSSING = 0.7
_CAPTION_LABEL = re.compile(r"(table|tab\.|exhibit|schedule|figure)\s*[\w.\-–]*\d[\w.:]*", re.IGNORECASE)
_NOTE_LABEL = re.compile(r"(notes?|sources?|key|abbreviations?)\s*[:.]|[*†‡§]", re.IGNORECASE)
_NOTE_MARK = re.compile(r"\(?\w{1,2}[.)]?|[*†‡§]+|(notes?|sources?)\s*:?", re.IGNORECASE)
_YEAR = re.compile(r"(19|20)\d\d")
_UNIT_LINE = re.compile(r"[(\[].*[)\]]")
_SCALE_NOTE = re.compile(r"\bin (\S+ )?(thousands|millions|billions)\b|['’$€£]000s?\b|^[$€£] ?(m|bn|k)$", re.IGNORECASE)


def split_margins(lines: list[Line], borders: list[float], sheet: Sheet) -> tuple[str, list[Line], tuple[str, ...]]:
    """The title, the lines of the table itself, and the notes."""
    full = [line for line in lines if len(line) > 1]
    left, right = min(line[0].x1 for line in full), max(line[-1].x2 for line in full)
    long = [rule for rule in sheet.horizontal.all if rule.share(left, right) > 0.9]
    frame = [rule.position for rule in long]
    # Uneven padding puts the middle of the text beside that of the table.
    middles = [(left + right) / 2, *((rule.start + rule.end) / 2 for rule in long[:1])]
    first = _count_title_lines(lines, borders, frame, middles, sheet)
    last = len(lines) - _count_note_lines(lines[first:], borders, frame, sheet)
    above = [_text(line) for line in lines[:first]]
    units = [text for text in above[1:] if _UNIT_LINE.fullmatch(text)]
    title = " ".join(text for text in above if text not in units)
    return title, lines[first:last], (*units, *_paragraphs(lines[last:]))


def _text(line: Line) -> str:
    return " ".join(block.text for block in line)


def _among_column_rules(block: Block, borders: list[float], sheet: Sheet) -> bool:
    return sheet.vertical.divide(borders[0] - 1, borders[-1] + 1, block.y1, block.y2)


def _count_title_lines(
    lines: list[Line], borders: list[float], frame: list[float], middles: list[float], sheet: Sheet
) -> int:
    count = 0
    for index, (line, following) in enumerate(pairwise(lines)):
        framed = any(y < line[0].centre_y for y in frame)
        if not framed and _is_loosely_set(line, lines[index + 1 :], borders, sheet):
            line = [Block([word for block in line for word in block.words])]
        block = line[0]
        is_caption = bool(_CAPTION_LABEL.match(block.text)) and len(line) <= 2
        if not is_caption and (len(line) > 1 or _among_column_rules(block, borders, sheet)):
            break
        ruled_off = any(block.centre_y < y < following[0].centre_y for y in frame)
        centred = any(abs(block.centre_x - middle) < CENTRING * sheet.em for middle in middles)
        starts_in_stub = block.x1 < borders[0]
        heads_stub = block.x2 < borders[0] and following[0].centre_y - block.centre_y < sheet.em
        if framed:
            above_columns = centred or _among_column_rules(following[0], borders[:1], sheet)
            is_title = (starts_in_stub and block.x2 > borders[0]) or (above_columns and ruled_off)
        else:
            is_title = (starts_in_stub and not heads_stub) or ruled_off or centred
        if is_title or is_caption:
            count = index + 1
    return count


def _is_loosely_set(line: Line, below: list[Line], borders: list[float], sheet: Sheet) -> bool:
    """Whether a line is one phrase with the wide spaces of large print: it ignores the columns, which have headings."""
    size = max(sheet.em, min(word.height for block in line for word in block.words))
    if any(b.x1 - a.x2 > LOOSE_SPACE * size or sheet.parted(a, b) for a, b in pairwise(line)):
        return False
    headings = next((other for other in below if len(other) > 1), [])
    if not headings or any(block.is_value and not _YEAR.fullmatch(block.text) for block in headings):
        return False
    reach = CLEAR_CROSSING * sheet.em
    crosses = any(block.x1 + reach < border < block.x2 - reach for block in line for border in borders)
    shares_column = len({bisect(borders, block.centre_x) for block in line}) < len(line)
    is_spaced = len(line) < len(headings) and all(b.x1 - a.x2 < reach for a, b in pairwise(line))
    return crosses or shares_column or is_spaced


def _count_note_lines(lines: list[Line], borders: list[float], frame: list[float], sheet: Sheet) -> int:
    count = 0
    for index in range(len(lines) - 1, 1, -1):
        line = lines[index]
        marked = len(line) == 2 and bool(_NOTE_MARK.fullmatch(line[0].text)) and not line[1].is_value
        if (len(line) > 1 and not marked) or _among_column_rules(line[0], borders, sheet):
            break
        y = line[0].centre_y
        framed = any(position > y for position in frame)
        below_frame = not framed and any(lines[index - 1][0].centre_y < position for position in frame)
        crosses = any(block.x1 < borders[0] < block.x2 for block in line)
        labelled = bool(_NOTE_LABEL.match(line[0].text) or (not framed and _SCALE_NOTE.search(line[0].text)))
        if labelled or (not framed and crosses) or (below_frame and not marked and len(frame) < len(lines) / 2):
            count = len(lines) - index
    return count


def _paragraphs(lines: list[Line]) -> list[str]:
    paragraphs: list[str] = []
    for text in map(_text, lines):
        if paragraphs and re.match(r"[a-z]{2}", text):
            paragraphs[-1] += f" {text}"
        else:
            paragraphs.append(text)
    return paragraphs
