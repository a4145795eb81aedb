"""Words of questions and cells, in a form that can be compared."""

import re
import unicodedata
from functools import lru_cache

_TIME = r"\d{1,2}[:.]\d\d ?[aApP]\.? ?[mM]\b"
WORD = re.compile(rf"{_TIME}|\d+(?::\d\d)+|\d+(?:[.,]\d+)*|[^\W\d_]+|%")

_FUNCTION_WORDS = """a an the of in on at to for from by with and or is are was were be been do does did has have had
what which who whom whose when where how many much that this these those it its their his her they he she s as than
there if will would"""
FUNCTION_WORDS = frozenset(_FUNCTION_WORDS.split())


@lru_cache(maxsize=65536)
def fold(word: str) -> str:
    """A word without case, accents, thousands commas or a plural ending."""
    word = "".join(part for part in unicodedata.normalize("NFKD", word.casefold()) if not unicodedata.combining(part))
    if re.fullmatch(_TIME, word):
        return re.sub(r"^0|\W", "", word)
    if word[:1].isdigit():
        return re.sub(r",(?=\d{3})", "", word)
    if len(word) <= 3 or word in FUNCTION_WORDS:
        return "percent" if word == "%" else word
    return re.sub(r"(?:ies|ie|y)$", "i", word, count=1) if word.endswith(("ies", "ie", "y")) else _singular(word)


def _singular(word: str) -> str:
    return re.sub(r"(?<=[sxho])es?$|(?<!s)s$", "", word, count=1)


@lru_cache(maxsize=65536)
def words(text: str) -> tuple[str, ...]:
    return tuple(map(fold, WORD.findall(text)))


def content_words(text: str) -> frozenset[str]:
    return frozenset(words(text)) - FUNCTION_WORDS
