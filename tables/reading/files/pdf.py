"""PDF files through pdfium: pages as pixels, and their text layer as glyphs on those pixels."""

import ctypes
import math
import statistics
import sys
import threading
import weakref
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_c
from PIL import Image

from cellsight.tables.errors import UnreadableFileError
from cellsight.tables.reading.files import limits

TEXT_ZOOM = 2.0  # pixels a point for a page of ordinary type
SCAN_ZOOM = 200 / 72
MIN_FONT_PIXELS = 18  # smaller type is drawn larger, so that rules and gaps between its cells survive
MAX_TEXT_ZOOM = 4.0
MAX_RENDERED_PIXELS = 16_000_000
MAX_SCAN_PIXELS = 5_000_000  # scanners and phones often declare one point for each pixel
FONT_SAMPLES = 60
MAX_SLANT = 2  # degrees
LINE_END_HYPHEN = "\x02"  # pdfium's code for it

# pdfium is not thread-safe, even across documents. Re-entrant, since a finalizer can run while it is held.
_LOCK = threading.RLock()


class Glyph(NamedTuple):
    """One character in pixels of the rendered page. The box is its advance, the origin is on its baseline."""

    text: str
    box: tuple[float, float, float, float]
    origin: tuple[float, float]
    size: float
    turns: int  # the anticlockwise quarter turns of the page that make it upright


class PdfFile:
    def __init__(self, name: str, data: bytes) -> None:
        self._name = name
        self.nbytes = len(data)
        with _LOCK:
            try:
                self._pdf = pdfium.PdfDocument(data)
            except pdfium.PdfiumError as error:
                locked = error.err_code in (pdfium_c.FPDF_ERR_PASSWORD, pdfium_c.FPDF_ERR_SECURITY)
                cause = "an encrypted PDF; remove its password first" if locked else "a damaged or cut-off PDF"
                raise UnreadableFileError(f"{name} is {cause}") from error
            weakref.finalize(self, _close, self._pdf)
            self._pdf.init_forms()  # or filled-in fields are not drawn
            self.page_count: int = len(self._pdf)
        limits.check_pages(name, self.page_count)

    def render(self, page: int) -> Image.Image:
        with self._open(page) as (sheet, text):
            for picture in sheet.get_objects([pdfium_c.FPDF_PAGEOBJ_IMAGE]):
                limits.check_pixels(f"an image on page {page} of {self._name}", picture.get_px_size())
            with closing(sheet.render(_zoom(sheet, text), rev_byteorder=True)) as bitmap:
                return bitmap.to_pil().convert("RGB")

    def text(self, page: int) -> str:
        with self._open(page) as (_, text):
            return text.get_text_range()

    def glyphs(self, page: int, size: tuple[int, int]) -> list[Glyph]:
        """The visible, level characters of a page that was rendered at `size`, in the file's order."""
        with self._open(page) as (sheet, text):
            return list(_glyphs(sheet, text, size))

    @contextmanager
    def _open(self, page: int) -> Iterator[tuple[pdfium.PdfPage, pdfium.PdfTextPage]]:
        try:
            with _LOCK, closing(self._pdf[page - 1]) as sheet, closing(sheet.get_textpage()) as text:
                yield sheet, text
        except pdfium.PdfiumError as error:
            raise UnreadableFileError(f"page {page} of {self._name} is damaged") from error


def _close(pdf: pdfium.PdfDocument) -> None:
    with _LOCK:
        pdf.close()


def _zoom(sheet: pdfium.PdfPage, text: pdfium.PdfTextPage) -> float:
    area = max(math.prod(sheet.get_size()), 1)
    count = text.count_chars()
    sampled = range(0, count, count // FONT_SAMPLES + 1)
    sizes = [size for index in sampled if _is_drawn(text, index) and (size := _font(text, index)[0]) > 1]
    if len(sizes) < FONT_SAMPLES / 4:
        return min(SCAN_ZOOM, math.sqrt(MAX_SCAN_PIXELS / area))
    wanted = min(max(TEXT_ZOOM, MIN_FONT_PIXELS / statistics.median(sizes)), MAX_TEXT_ZOOM)
    return min(wanted, math.sqrt(MAX_RENDERED_PIXELS / area))


def _is_drawn(text: pdfium.PdfTextPage, index: int) -> bool:
    """False for spaces that pdfium made up, and for the hidden text that scanners lay over a picture."""
    if pdfium_c.FPDFText_IsGenerated(text.raw, index):
        return False
    mode = pdfium_c.FPDFTextObj_GetTextRenderMode(pdfium_c.FPDFText_GetTextObject(text.raw, index))
    return mode != pdfium_c.FPDF_TEXTRENDERMODE_INVISIBLE


def _font(text: pdfium.PdfTextPage, index: int) -> tuple[float, float]:
    """A character's size in points, and the anticlockwise angle of its baseline in degrees."""
    matrix = pdfium_c.FS_MATRIX()
    pdfium_c.FPDFText_GetMatrix(text.raw, index, matrix)
    size = pdfium_c.FPDFText_GetFontSize(text.raw, index)
    angle = math.degrees(math.atan2(matrix.b, matrix.a)) + (180 if size < 0 else 0)
    return abs(size) * math.hypot(matrix.c, matrix.d), angle


def _glyphs(sheet: pdfium.PdfPage, text: pdfium.PdfTextPage, size: tuple[int, int]) -> Iterator[Glyph]:
    left, bottom, right, top = sheet.get_bbox()
    rotation = sheet.get_rotation()
    zoom = size[0] / sheet.get_width()

    def to_pixels(x: float, y: float) -> tuple[float, float]:
        across, down = (x - left) / (right - left), (top - y) / (top - bottom)
        for _ in range(rotation // 90):
            across, down = 1 - down, across
        return across * size[0], down * size[1]

    x, y = ctypes.c_double(), ctypes.c_double()
    for index in range(text.count_chars()):
        if not _is_drawn(text, index):
            continue
        points, angle = _font(text, index)
        turns = round((rotation - angle) / 90)
        if abs(rotation - angle - 90 * turns) > MAX_SLANT:  # a watermark, or a slanted label
            continue
        x1, y1, x2, y2 = text.get_charbox(index, loose=True)
        (x1, y1), (x2, y2) = to_pixels(x1, y1), to_pixels(x2, y2)
        pdfium_c.FPDFText_GetCharOrigin(text.raw, index, x, y)
        character = chr(min(pdfium_c.FPDFText_GetUnicode(text.raw, index), sys.maxunicode))
        box = (min(x1, x2), min(y1, y2), max(x1, x2), max(y1, y2))
        yield Glyph(character.replace(LINE_END_HYPHEN, "-"), box, to_pixels(x.value, y.value), points * zoom, turns % 4)
