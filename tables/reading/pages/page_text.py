"""A page's text, from its text layer or from its pixels, once for each direction in which it runs."""

import statistics
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from cellsight.tables.reading.files.pdf import Glyph
from cellsight.tables.reading.pages import layer_check
from cellsight.tables.reading.pages.edges import find_edges
from cellsight.tables.reading.pages.page_lines import extent, group_lines, is_inside, join_phrases
from cellsight.tables.reading.pages.straighten import upright_views
from cellsight.tables.reading.pages.text_layer import layer_words
from cellsight.tables.reading.recognition.ocr import Ocr
from cellsight.tables.reading.view import View, crop
from cellsight.tables.reading.words import Word

MIN_LAYER_GLYPHS = 15
MIN_BLOCK_WORDS = 12  # fewer turned words are labels within the upright text
MAX_INTRUDER_SHARE = 0.1
MAX_LINES_PER_PHRASE = 0.6


@dataclass(frozen=True)
class UprightText:
    view: View
    image: np.ndarray
    words: list[Word]
    from_layer: bool = False


def read_text(page: np.ndarray, glyphs: Sequence[Glyph], ocr: Ocr) -> list[UprightText]:
    return (len(glyphs) >= MIN_LAYER_GLYPHS and _from_layer(page, glyphs, ocr)) or _from_pixels(page, ocr)


def _from_pixels(page: np.ndarray, ocr: Ocr) -> list[UprightText]:
    views = upright_views(page, ocr)
    images = [view.show(page) for view in views]
    for block in views[1:]:
        images[0] = images[0].copy()
        patch = crop(images[0], views[0].from_page(block.to_page((0, 0, *block.size))))
        patch[:] = np.median(patch[::4, ::4], axis=(0, 1))
    return [UprightText(view, image, ocr.words(image)) for view, image in zip(views, images, strict=True)]


def _from_layer(page: np.ndarray, glyphs: Sequence[Glyph], ocr: Ocr) -> list[UprightText]:
    """Empty if the layer cannot be trusted."""
    texts = []
    for turns, _ in Counter(glyph.turns for glyph in glyphs).most_common():
        view = View.of((page.shape[1], page.shape[0])).turned(turns)
        image = view.show(page)
        words = layer_check.visible(image, layer_words((glyph for glyph in glyphs if glyph.turns == turns), view))
        if words:
            texts.append(UprightText(view, image, words, from_layer=True))
    if not texts or not layer_check.is_sound(texts[0].image, texts[0].words, ocr):
        return []
    main, *others = texts
    places = [main.view.from_page(text.view.to_page(extent([word]))) for text in others for word in text.words]
    words = layer_check.completed(main.image, main.words, places, ocr)
    if not words:
        return []
    blocks = []
    left, _, right, _ = extent(words)
    for text in others:
        if _stands_apart(text, main):
            blocks.append(text)
        else:  # turned headings and labels, but not those in the margin
            words += [word for word in _seen_from(_in_phrases(text), main) if left <= word.centre_x <= right]
    return [replace(main, words=words), *blocks]


def _in_phrases(text: UprightText) -> UprightText:
    height = max(statistics.median(word.height for word in text.words), 1)
    return replace(text, words=join_phrases(text.words, find_edges(text.image, height), height))


def _seen_from(text: UprightText, other: UprightText) -> list[Word]:
    return [Word(word.text, *other.view.from_page(text.view.to_page(extent([word])))) for word in text.words]


def _stands_apart(text: UprightText, main: UprightText) -> bool:
    """Whether turned text is a block of its own. Turned column headings have one phrase to a line."""
    area = extent(_seen_from(text, main))
    intruders = sum(is_inside(word, area) for word in main.words)
    if len(text.words) < MIN_BLOCK_WORDS or intruders > MAX_INTRUDER_SHARE * len(text.words):
        return False
    phrases = _in_phrases(text).words
    return len(group_lines(phrases)) < MAX_LINES_PER_PHRASE * len(phrases)
