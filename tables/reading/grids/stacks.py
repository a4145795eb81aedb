"""Finds the blocks that lie right above one another, and so may be lines of one cell."""

from dataclasses import dataclass
from statistics import median

from cellsight.tables.reading.grids.blocks import Block, Line, Sheet

UNDERLINE_SLACK = 0.3  # ems


@dataclass(frozen=True)
class Pair:
    """Two blocks, one right above the other, with no rule between them."""

    upper: Block
    lower: Block
    upper_line: Line
    lower_line: Line
    had_room: bool  # for the lower block's first word, so the text did not have to wrap

    @property
    def pitch(self) -> float:
        return _level(self.lower_line) - _level(self.upper_line)

    @property
    def stacks_values(self) -> bool:
        return self.upper.is_value and self.lower.is_value and not _is_aside(self.upper, self.lower)

    @property
    def starts_record(self) -> bool:
        """Whether the lower line has a label of its own, and a figure under a figure."""
        return self.stacks_values and self.lower_line[0].cols.start == 0 and len(self.lower_line) > 1


def stacked_pairs(lines: list[Line], sheet: Sheet) -> list[Pair]:
    extents: dict[range, tuple[float, float]] = {}
    for block in (block for line in lines for block in line):
        left, right = extents.get(block.cols, (block.x1, block.x2))
        extents[block.cols] = (min(left, block.x1), max(right, block.x2))
    pairs = []
    latest: dict[int, tuple[Block, Line]] = {}
    for line in lines:
        for lower in line:
            above = [latest[column] for column in lower.cols if column in latest]
            latest.update(dict.fromkeys(lower.cols, (lower, line)))
            if not above:
                continue
            upper, upper_line = max(above, key=lambda entry: entry[0].y2)
            if not _ruled_apart(upper, lower, sheet):
                left, right = extents[upper.cols]
                had_room = upper.x2 - upper.x1 + _first_word_width(lower) + sheet.em < right - left
                pairs.append(Pair(upper, lower, upper_line, line, had_room))
    return pairs


def _level(line: Line) -> float:
    return median(block.words[0].centre_y for block in line)


def _first_word_width(block: Block) -> float:
    phrase = block.words[0]
    return phrase.width * len(phrase.text.partition(" ")[0]) / len(phrase.text)


def _ruled_apart(upper: Block, lower: Block, sheet: Sheet) -> bool:
    """A line that is no longer than the text underlines it, or is a ripple of compression."""
    narrower = min(upper, lower, key=lambda block: block.x2 - block.x1)
    left, right = (
        min(upper.x1, lower.x1) - UNDERLINE_SLACK * sheet.em,
        max(upper.x2, lower.x2) + UNDERLINE_SLACK * sheet.em,
    )
    return any(
        rule.covers(narrower.x1, narrower.x2)
        and (upper.cols != lower.cols or rule.covers(left - 1, left) or rule.covers(right, right + 1))
        for rule in sheet.horizontal.between(upper.centre_y, lower.centre_y)
    )


def _is_aside(upper: Block, lower: Block) -> bool:
    """Whether the lower figure finishes the upper one, as in "12.5 ±" over "0.3"."""
    return upper.text[-1] in "±–-/" and len(upper.text) > 2
