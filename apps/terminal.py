"""Text for a terminal. Cells, names and questions come from files, so none of it may act as a control."""

import json
import sys
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Any

_CONTROLS = {"Cc", "Cs", "Zl", "Zp"}
_REORDERING = {"LRE", "RLE", "LRO", "RLO", "PDF", "LRI", "RLI", "FSI", "PDI"}


def printable(text: str) -> str:
    """One line, with each control character spelled as an escape."""
    return "".join(ascii(character)[1:-1] if _is_control(character) else character for character in text)


def _is_control(character: str) -> bool:
    return unicodedata.category(character) in _CONTROLS or unicodedata.bidirectional(character) in _REORDERING


def say(*lines: str) -> None:
    for line in lines:
        print(printable(line))


def note(line: str) -> None:
    print(printable(line), file=sys.stderr)


def say_json(value: Any) -> None:
    print(json.dumps(value))  # escapes everything but printable ASCII


def progress[Item](items: Iterable[Item], unit: str, total: int, done: int = 0) -> Iterable[Item]:
    """A bar on standard error once the work has taken a moment. A log gets few updates."""
    from tqdm import tqdm

    return tqdm(items, unit=unit, total=total, initial=done, delay=1, mininterval=0.2 if sys.stderr.isatty() else 15)


def aligned(rows: Sequence[Sequence[str]], figures: bool = True) -> list[str]:
    """Rows as columns. With `figures`, all but the first column are set to the right."""
    shown = [[printable(text) for text in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*shown, strict=True)]
    return [
        "  ".join(
            text.rjust(width) if figures and col else text.ljust(width)
            for col, (text, width) in enumerate(zip(row, widths, strict=True))
        ).rstrip()
        for row in shown
    ]
