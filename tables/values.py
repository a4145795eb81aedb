"""Typed values from the text that people print in cells."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import Literal

from cellsight.tables import moments

Kind = Literal["number", "time", "duration", "date", "truth", "text", "missing"]

LONGEST_VALUE = 60  # characters; anything longer is prose
SCALE_WORDS = frozenset({"thousand", "million", "billion", "trillion", "k", "bn", "mn", "lakh", "crore"})

_CURRENCY_CODE = re.compile("USD|EUR|GBP|CHF|RMB|INR")
_CURRENCY = rf"(?:(?:US|[ACS]|HK|NZ|R)?\$|[€£¥₹₩₽]|(?:{_CURRENCY_CODE.pattern}|Rs\.?)(?![a-z]))"
_MISSING = re.compile(rf"{_CURRENCY}? ?(?:[-.…?_·• ]*|n[./]?[adm]\.?|nil|not applicable|not available) ?%?", re.I)
_POWER = r"(?:(?<=[\d ]m)|(?<=[\d ][ckm]m)|(?<=[\d ]ft))[²³]"  # of a unit, and no footnote mark
_FOOTNOTE = re.compile(
    rf"(?:\s*(?:[*†‡§¶]+|\[\w{{1,3}}\]|(?!{_POWER})⁽?[⁰¹²³⁴-⁹ᵃᵇᶜᵈᵉ]+⁾?)|(?<=[\w%)]) ?\([a-z1-9]\))+$"
)
_NUMBER = re.compile(
    rf"(?P<before>(?:[-+( ]|{_CURRENCY}){{0,6}})"
    r"(?P<digits>(?:\d+[ +])?\d+/[1-9]\d{0,2}(?![\d/])|\d{1,3}(?:[ ']\d{3})+(?:[.,]\d+)?(?!\d)|[.,]?\d+(?:[.,]\d+)*)"
    r"(?P<exponent>[eE][-+]?\d{1,2}(?!\d))?(?P<after>.*)"
)
_UNIT = re.compile(r"[^\d(),:;+-]{0,24}|[a-z/]+[23]")
_LETTERED = re.compile(r"\d+[A-Z]")
_ORDINAL = re.compile(r"st|nd|rd|th", re.I)
_REMARK = re.compile(r"%? ?(?:\(.*\)|± ?[\d.,]+)%?")
_GROUPED = re.compile(r"(?:[1-9]\d{0,2}(?:,\d{2,3})*,\d{3}|\d*)(?:\.\d+)?")
_DECIMAL_COMMA = re.compile(r"\d+(?:[. ']\d{3})*,(?:\d{1,2}|\d{4,})|0,\d+|\d+(?:\.\d{3})+,\d+|\d{1,3}(?:\.\d{3}){2,}")
_SWAP_MARKS = str.maketrans(",.", ".,")
_PLAIN_SIGNS = str.maketrans(
    dict.fromkeys("−–—‐‑‒―－", "-")
    | {"’": "'", "（": "(", "）": ")", "％": "%", "⁄": "/"}
    | {"½": " 1/2", "¼": " 1/4", "¾": " 3/4", "⅓": " 1/3", "⅔": " 2/3", "⅛": " 1/8"}
)


@dataclass(frozen=True, slots=True)
class Value:
    """`text` is the value as an answer gives it. `number` orders it: seconds for times, days for dates.

    Text that starts with a number, such as "2nd" or "2013-14", has a `number` too, but takes no arithmetic.
    """

    kind: Kind
    text: str
    number: Fraction | None = None
    unit: str = ""


@dataclass(frozen=True, slots=True)
class Notation:
    """How one table writes its numbers and dates. `day_first` is None where its dates do not tell."""

    decimal_comma: bool = False
    day_first: bool | None = None

    @classmethod
    def of(cls, texts: Iterable[str]) -> Notation:
        cleaned = [_clean(text) for text in texts if len(text) <= LONGEST_VALUE]
        numbers = [found["digits"] for text in cleaned if (found := _NUMBER.match(text))]
        commas = sum(bool(_DECIMAL_COMMA.fullmatch(digits)) for digits in numbers)
        points = sum(bool(_DECIMAL_COMMA.fullmatch(digits.translate(_SWAP_MARKS))) for digits in numbers)
        # A lone "1,2" among many "1,234" is a list or a slip, unless every comma could be a decimal one.
        undecided = sum("," in digits for digits in numbers) - commas
        return cls(commas > points and commas * 4 >= undecided, moments.day_comes_first(cleaned))


ENGLISH = Notation()


def _clean(text: str) -> str:
    return _FOOTNOTE.sub("", " ".join(text.translate(_PLAIN_SIGNS).split()))


@lru_cache(maxsize=65536)
def parse_value(text: str, notation: Notation = ENGLISH) -> Value:
    """The value of a cell's text. Never fails: what is nothing else is text."""
    printed = " ".join(text.split())
    if len(printed) > LONGEST_VALUE:
        return Value("text", printed)
    cleaned = _clean(printed)
    if _MISSING.fullmatch(cleaned) and not _CURRENCY_CODE.fullmatch(cleaned):
        return Value("missing", printed)
    if moment := moments.parse_moment(cleaned, notation.day_first):
        kind, position = moment
        return Value(kind, cleaned, position)
    found = _NUMBER.fullmatch(cleaned)
    return (found and _parse_number(found, notation)) or Value("text", printed)


def _parse_number(found: re.Match[str], notation: Notation) -> Value | None:
    before, digits, after = found["before"], found["digits"], found["after"].strip()
    if "/" in digits:
        number = sum(map(Fraction, re.split("[ +]", digits)), Fraction())
    else:
        digits = re.sub("[ ']", "", digits.translate(_SWAP_MARKS) if notation.decimal_comma else digits)
        if not _GROUPED.fullmatch(digits):
            return None
        digits = digits.replace(",", "") + (found["exponent"] or "")
        number = Fraction(digits)
    bracketed = "(" in before and ")" in after[:3]
    if bracketed:
        after = after.replace(")", "", 1).strip()
    negative = bracketed or "-" in before or after == "-"
    after = "" if after in ("-", ".") else after
    number = -number if negative else number
    if _REMARK.fullmatch(after):
        return Value("number", found.string, number, "%" if after[0] == "%" else "")
    if not _UNIT.fullmatch(after) or _ORDINAL.fullmatch(after) or len(after.split()) > 3:
        return Value("text", found.string, number)
    unit = " ".join(filter(None, (before.strip("-+( "), after)))
    # "3 wise men" keeps its words, and seat "12A" its letter.
    if (len(after.split()) > 1 and not after.startswith(("per ", "/"))) or _LETTERED.fullmatch(found.string):
        return Value("number", found.string, number, unit)
    plain = "0" + digits if digits[0] == "." else digits
    return Value("number", "-" * negative + plain + "%" * (after == "%"), number, unit)


def number_value(number: Fraction | int, unit: str = "") -> Value:
    """A computed number, printed to four decimals, or to four significant digits if it is small."""
    number = Fraction(number)
    decimals = 4
    while number and abs(number) * 10**decimals < 1000 and decimals < 30:
        decimals += 1
    scaled = round(abs(number) * 10**decimals)
    whole, part = divmod(scaled, 10**decimals)
    text = "-" * (number < 0 < scaled) + f"{whole}.{part:0{decimals}}".rstrip("0").rstrip(".")
    return Value("number", text + "%" * (unit == "%"), number, unit)


def truth_value(holds: bool) -> Value:
    return Value("truth", "yes" if holds else "no", Fraction(holds))
