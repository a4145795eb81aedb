"""Tells the title above a table and the notes below it from its rows."""

import re
from itertools import pairwise

from cellsight.tables.reading.grids.blocks import Block, Line, Sheet

CENTRING = 0.8  # ems
_CAPTION_LABEL = re.compile(r"(table|tab\.|exhibit|schedule|figure)\s*[\w.\-–]*\d[\w.:]*", re.IGNORECASE)
_NOTE_LABEL = re.compile(r"(notes?|sources?|key|abbreviations?)\s*[:.]|[*†‡§]", re.IGNORECASE)
_NOTE_MARK = re.compile(r"\(?\w{1,2}[.)]?|[*†‡§]+|(notes?|sources?)\s*:?", re.IGNORECASE)
_UNIT_LINE = re.compile(r"[(\[].*[)\]]")


def split_margins(lines: list[Line], borders: list[float], sheet: Sheet) -> tuple[str, list[Line], tuple[str, ...]]:
    """The title, the lines of the table itself, and the notes."""
    full = [line for line in lines if len(line) > 1]
    left, right = min(line[0].x1 for line in full), max(line[-1].x2 for line in full)
    frame = [rule.position for rule in sheet.horizontal.all if rule.share(left, right) > 0.9]
    first = _count_title_lines(lines, borders, frame, (left + right) / 2, sheet)
    last = len(lines) - _count_note_lines(lines[first:], borders, frame, sheet)
    above = [_text(line) for line in lines[:first]]
    units = [text for text in above[1:] if _UNIT_LINE.fullmatch(text)]
    title = " ".join(text for text in above if text not in units)
    return title, lines[first:last], (*units, *_paragraphs(lines[last:]))


def _text(line: Line) -> str:
    return " ".join(block.text for block in line)


def _among_column_rules(block: Block, borders: list[float], sheet: Sheet) -> bool:
    return sheet.vertical.divide(borders[0] - 1, borders[-1] + 1, block.y1, block.y2)


def _count_title_lines(lines: list[Line], borders: list[float], frame: list[float], middle: float, sheet: Sheet) -> int:
    count = 0
    for index, (line, following) in enumerate(pairwise(lines)):
        block = line[0]
        is_caption = bool(_CAPTION_LABEL.match(block.text)) and len(line) <= 2
        if not is_caption and (len(line) > 1 or _among_column_rules(block, borders, sheet)):
            break
        framed = any(y < block.centre_y for y in frame)
        ruled_off = any(block.centre_y < y < following[0].centre_y for y in frame)
        centred = abs(block.centre_x - middle) < CENTRING * sheet.em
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
        labelled = bool(_NOTE_LABEL.match(line[0].text))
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
