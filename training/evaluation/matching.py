"""Whether an answer is the expected one, allowing for how people print numbers, times and names."""

import re
import unicodedata
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from cellsight.training.example import Answer

_FIGURE = re.compile(
    r"[$€£]?(?P<open>\(?)(?P<signs>[-+]?[$€£]?[-+]?)"
    r"(?P<digits>\d+/[1-9]\d*|\.\d+|(?:\d+|\d{1,3}(?:,\d{3})+)(?:\.\d+)?)(?P<tail>%?\)?%?)"
)
_TIME_OF_DAY = re.compile(r"(?P<hour>\d\d?):(?P<minute>\d\d) ?(?P<half>[ap]\.?m)?")
_LENGTH_OF_TIME = re.compile(r"(?:(?P<hour>\d+) hours?)?(?:,? |,? and )?(?:(?P<minute>\d+) minutes?)?")
_LOOSE_SPACE = re.compile(r" (?!\d)|(?<!\d) ")
_DECORATION = re.compile(r"""[\s"',]|\[\d+\]|\.(?!\d)""")
_UNIT_WORD = re.compile(r" [a-z]+$")
_ASKS_FOR_RATIO = re.compile(r"\b(?:fraction|proportion|ratio)\b")
_PLAIN_MARKS = str.maketrans("−–’", "--'")
_TRUTHS = {"true": "yes", "false": "no"}


class _Figure(NamedTuple):
    value: Fraction
    decimals: int
    is_percentage: bool

    @property
    def tolerance(self) -> Fraction:
        """Half of the last printed digit, read to two decimals at least; 0.1% for a long fraction."""
        last_digit = Fraction(1, 10 ** max(self.decimals, 2))
        return last_digit / 2 if self.decimals <= 3 else max(last_digit, abs(self.value) / 1000)


def is_correct(given: Answer, expected: Answer, question: str, kind: str = "") -> bool:
    """Lists are sets, unless `kind` is "ranking" or the question says "respectively"."""
    if given is None or expected is None:
        return given is None and expected is None
    offered, wanted = _parts(given), _parts(expected)
    if len(offered) != len(wanted):
        return False
    question = question.casefold()
    as_ratio = "div" in kind or _ASKS_FOR_RATIO.search(question) is not None
    if kind == "ranking" or "respective" in question:
        return all(_agree(one, other, as_ratio) for one, other in zip(offered, wanted, strict=True))
    agreements = [[_agree(one, other, as_ratio) for other in wanted] for one in offered]
    return all(map(any, agreements)) and all(map(any, zip(*agreements, strict=True)))


def _parts(answer: str | list[str]) -> list[str]:
    return [_normalise(str(part)) for part in (answer if isinstance(answer, list) else [answer])]


@lru_cache(maxsize=65536)
def _normalise(text: str) -> str:
    text = unicodedata.normalize("NFKC", text).casefold().translate(_PLAIN_MARKS)
    text = " ".join(text.split()).rstrip(" .*†‡")
    return _TRUTHS.get(text, text)


def _agree(given: str, expected: str, as_ratio: bool) -> bool:
    given_time, expected_time = _minutes(given), _minutes(expected)
    if given_time and expected_time:
        return given_time == expected_time
    offered = _figure(given)
    if offered is None:
        return _figure(expected) is None and _DECORATION.sub("", given) == _DECORATION.sub("", expected)
    wanted = _figure(expected) or _figure(_UNIT_WORD.sub("", expected))
    if wanted is None:
        return False
    readings = [offered.value]
    if as_ratio and offered.is_percentage and not wanted.is_percentage:
        readings.append(offered.value / 100)
    return any(abs(reading - wanted.value) <= wanted.tolerance for reading in readings)


@lru_cache(maxsize=65536)
def _figure(text: str) -> _Figure | None:
    found = _FIGURE.fullmatch(_LOOSE_SPACE.sub("", text))
    if not found or bool(found["open"]) != (")" in found["tail"]):
        return None
    size = Fraction(found["digits"].replace(",", ""))
    negative = found["open"] or "-" in found["signs"]
    return _Figure(-size if negative else size, len(found["digits"].partition(".")[2]), "%" in found["tail"])


def _minutes(text: str) -> tuple[str, int] | None:
    """The minutes since midnight or the minutes elapsed, with which of the two it is."""
    if clock := _TIME_OF_DAY.fullmatch(text):
        hour = int(clock["hour"])
        if clock["half"]:
            hour = hour % 12 + (12 if clock["half"].startswith("p") else 0)
        return "time", 60 * hour + int(clock["minute"])
    if text and (length := _LENGTH_OF_TIME.fullmatch(text)):
        return "duration", 60 * int(length["hour"] or 0) + int(length["minute"] or 0)
    return None
