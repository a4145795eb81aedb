"""A page's words as phrases and lines, and what their wording gives away."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from cellsight.tables.reading.monospace import monospace_pitch, widest_space
from cellsight.tables.reading.pages.edges import Edges
from cellsight.tables.reading.view import Rect
from cellsight.tables.reading.words import Word

MAX_WORD_GAP = 0.75  # line heights
MAX_LINE_SHIFT = 0.45
MIN_PROSE_WORDS = 5
MIN_PROSE_WIDTH = 11  # line heights

_NUMBERED = r"\s*[A-Z]{0,4}[-.–]?\s?(?:\d+|[IVX]+\b)"
TABLE_CAPTION = re.compile(
    rf"(?i:table|tab\.|tableau|tabelle|tabla|tabela|tabella|cuadro|exhibit|schedule):?{_NUMBERED}"
)
FIGURE_CAPTION = re.compile(rf"(?i:figure|fig\.|chart|graph|abbildung|figura){_NUMBERED}")
SOURCE_NOTE = re.compile(r"(?i)(?:foot)?(?:notes?|sources?|n\.?b\.?|abbreviations?|quelle|fuente)\s*[:.]|see notes?\b")
TYPED_RULE = re.compile(r"[-_=.·…─━═+| ]{5,}")
LIST_MARKER = re.compile(r"[^\w$€£]|[oO§]|[(\[]?(?:\d{1,2}|[a-zA-Z]|[ivx]+)[.)\]]|[a-z]|\d+(?:\.\d+)+\.?|[*†‡⁰¹²³⁴-⁹]+")
_VALUE = re.compile(r"[^\w]*\d[\d\W]*[^\W\d]{0,2}\W*")
_YEAR = re.compile(r"\W*(?:19|20)\d\d(?:[-–/]\d{2,4})?\D{0,3}")


@dataclass(frozen=True)
class Line:
    """Phrases side by side, from left to right."""

    phrases: tuple[Word, ...]

    @cached_property
    def rect(self) -> Rect:
        return extent(self.phrases)

    @property
    def top(self) -> float:
        return self.rect[1]

    @property
    def bottom(self) -> float:
        return self.rect[3]

    @property
    def text(self) -> str:
        return " ".join(phrase.text for phrase in self.phrases)

    @cached_property
    def is_row(self) -> bool:
        """Whether it has separate cells, and is not a caption or an item of a list."""
        first = self.phrases[0]
        if len(self.phrases) == 2 and is_prose(self.phrases[1]) and LIST_MARKER.fullmatch(first.text):
            return False
        return len(self.phrases) > 1 and not (
            self.is_caption and len(self.phrases) <= 3 and not is_value(self.phrases[1].text)
        )

    @property
    def is_caption(self) -> bool:
        return bool(TABLE_CAPTION.match(self.text) or FIGURE_CAPTION.match(self.text))

    @cached_property
    def has_values(self) -> bool:
        """Whether numbers follow its first phrase. Years do not count, as they head columns."""
        return any(is_value(phrase.text) for phrase in self.phrases[1:])

    @property
    def could_be_header(self) -> bool:
        return not self.has_values and any(any(map(str.isalnum, phrase.text)) for phrase in self.phrases[1:])


def is_value(text: str) -> bool:
    return bool(_VALUE.fullmatch(text)) and not _YEAR.fullmatch(text)


def is_prose(phrase: Word) -> bool:
    words = re.findall(r"[^\W\d_]{2,}", phrase.text)
    return len(words) >= MIN_PROSE_WORDS and phrase.width > MIN_PROSE_WIDTH * phrase.height


def extent(words: Iterable[Word]) -> Rect:
    x1, y1, x2, y2 = zip(*((word.x1, word.y1, word.x2, word.y2) for word in words), strict=True)
    return min(x1), min(y1), max(x2), max(y2)


def is_inside(word: Word, rect: Rect) -> bool:
    return rect[0] <= word.centre_x <= rect[2] and rect[1] <= word.centre_y <= rect[3]


def join_phrases(words: Sequence[Word], edges: Edges, line_height: float) -> list[Word]:
    """Joins the words that only a space separates. It works locally, as a page's columns share no baselines."""
    pitch = monospace_pitch(words)
    runs: list[list[Word]] = []
    by_level: defaultdict[int, list[list[Word]]] = defaultdict(list)
    for word in sorted(words, key=lambda word: word.x1):
        level = round(word.centre_y / line_height)
        nearby = (run for near in (level, level - 1, level + 1) for run in reversed(by_level[near]))
        if run := next((run for run in nearby if _is_next_word(run[-1], word, edges, line_height, pitch)), None):
            run.append(word)
        else:
            runs.append([word])
            by_level[level].append(runs[-1])
    return [Word(" ".join(word.text for word in run), *extent(run), min(word.score for word in run)) for run in runs]


def group_lines(phrases: Iterable[Word]) -> list[Line]:
    groups: list[list[Word]] = []
    for phrase in sorted(phrases, key=lambda phrase: phrase.centre_y):
        if groups and _are_level(groups[-1][0], phrase):
            groups[-1].append(phrase)
        else:
            groups.append([phrase])
    return [Line(tuple(sorted(group, key=lambda phrase: phrase.x1))) for group in groups]


def _are_level(first: Word, second: Word) -> bool:
    height = min(max(first.height, second.height), 2 * min(first.height, second.height))
    return abs(first.centre_y - second.centre_y) < MAX_LINE_SHIFT * height


def _is_next_word(last: Word, word: Word, edges: Edges, line_height: float, pitch: float) -> bool:
    height = min(max(last.height, word.height), 2 * min(last.height, word.height), 3 * line_height)
    reach = max(MAX_WORD_GAP * height, widest_space(last, word, pitch) if pitch else 0)
    if not -height < word.x1 - last.x2 < reach or not _are_level(last, word):
        return False
    return not edges.wall_between(last.x2 - 1, word.x1 + 1, word.y1 + 1, word.y2 - 1)
