"""Times of day, durations and dates, as positions on a line."""

import re
from collections.abc import Iterable
from datetime import date
from fractions import Fraction
from typing import Literal

Moment = tuple[Literal["time", "duration", "date"], Fraction | None]

DAY = 24 * 3600
_LEAP_YEAR = 2000  # stands in where a date has no year
_MONTH_NAMES = "january february march april may june july august september october november december"
MONTHS = {name[:size]: at for at, name in enumerate(_MONTH_NAMES.split(), 1) for size in (3, 4, None)}
_WEEKDAY_NAMES = "monday tuesday wednesday thursday friday saturday sunday"
_WEEKDAYS = {name[:size]: at for at, name in enumerate(_WEEKDAY_NAMES.split(), 1) for size in (3, None)}
MONTH = "(?P<month>" + "|".join(sorted(MONTHS, key=len, reverse=True)) + r")\b\.?"
_DAY_OF_MONTH = r"(?P<day>\d{1,2})(?:st|nd|rd|th)?\b"
_YEAR = r"(?: ?[,-]? ?(?P<year>\d{4}))"

CLOCK = r"(?P<hour>\d{1,2})(?:[:.](?P<minute>[0-5]\d))? ?(?P<half>[ap])\.? ?m\b\.?"
_CLOCK = re.compile(CLOCK, re.I)
_CLOCK_24 = re.compile(r"([01]?\d|2[0-4]):([0-5]\d)")
_STOPWATCH = re.compile(r"\+?(?:(\d+):)?(\d+):([0-5]\d(?:\.\d+)?)")
_HOURS_MINUTES = re.compile(r"(\d+) ?h(?:ours?|rs?)?,? ?(?:and )?(\d+) ?m(?:in(?:ute)?s?)?", re.I)
_NUMERIC_DATE = re.compile(r"(\d{1,2})([/.-])(\d{1,2})\2(\d{4}|\d\d)")
NAMED_DATES = (
    re.compile(rf"{_DAY_OF_MONTH}[ -]{MONTH}{_YEAR}?", re.I),
    re.compile(rf"{MONTH} ?{_DAY_OF_MONTH}{_YEAR}?", re.I),
    re.compile(rf"{MONTH}{_YEAR}", re.I),
    re.compile(r"(?P<year>\d{4}) ?- ?(?P<month>\d\d) ?- ?(?P<day>\d\d)"),
)


def day_comes_first(texts: Iterable[str]) -> bool | None:
    """Whether dates such as 01/02/2024 start with the day, or None if none of them tells."""
    dates = [found for text in texts if (found := _NUMERIC_DATE.fullmatch(text))]
    day_first, month_first = (any(int(found[group]) > 12 for found in dates) for group in (1, 3))
    return day_first if day_first != month_first else None


def parse_moment(text: str, day_first: bool | None) -> Moment | None:
    """The kind and position of a time (seconds), duration (seconds) or date (days; None if it is ambiguous)."""
    if (found := _CLOCK.fullmatch(text)) and 0 < int(found["hour"]) <= 12:
        hour = int(found["hour"]) % 12 + 12 * (found["half"] in "pP")
        return "time", Fraction(hour * 3600 + int(found["minute"] or 0) * 60)
    if found := _CLOCK_24.fullmatch(text) or _HOURS_MINUTES.fullmatch(text):
        return "time" if ":" in text else "duration", Fraction(int(found[1]) * 3600 + int(found[2]) * 60)
    if found := _STOPWATCH.fullmatch(text):
        return "duration", int(found[1] or 0) * 3600 + int(found[2]) * 60 + Fraction(found[3])
    if found := _NUMERIC_DATE.fullmatch(text):
        first, second, year = int(found[1]), int(found[3]), int(found[4])
        if day_first is None and first != second and max(first, second) <= 12:
            return "date", None
        day, month = (first, second) if day_first or first > 12 else (second, first)
        return _date(year if year > 99 else year + (2000 if year < 69 else 1900), month, day)
    for pattern in NAMED_DATES:
        if found := pattern.fullmatch(text):
            name = found["month"].casefold()
            month = int(name) if name.isdigit() else MONTHS.get(name, 0)
            return _date(int(found["year"] or _LEAP_YEAR), month, int(found.groupdict().get("day", 1)))
    return None


def _date(year: int, month: int, day: int) -> Moment | None:
    try:
        return "date", Fraction(date(year, month, day).toordinal())
    except ValueError:
        return None


def names_apart(start: str, end: str) -> int | None:
    """How many days lie from one weekday to another, or months from one month to another."""
    for names, cycle in ((_WEEKDAYS, 7), (MONTHS, 12)):
        first, last = (names.get(name.casefold().rstrip(".")) for name in (start, end))
        if first and last:
            return (last - first) % cycle
    return None


def format_duration(seconds: Fraction) -> str:
    hours, rest = divmod(abs(seconds), 3600)
    amounts: list[int | Fraction] = [hours, rest // 60, rest % 60]
    parts = zip(amounts, ("hour", "minute", "second"), strict=True)
    text = " ".join(f"{float(amount):g} {name}{'s' * (amount != 1)}" for amount, name in parts if amount)
    return "-" * (seconds < 0) + (text or "0 minutes")


def format_time(seconds: Fraction) -> str:
    hours, rest = divmod(int(seconds) % DAY, 3600)
    return f"{hours:02}:{rest // 60:02}"
