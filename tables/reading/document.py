"""One file, read a page at a time and only as far as it is asked about."""

import numbers
import threading
from collections.abc import Iterable, Sequence

import numpy as np
from PIL import Image

from cellsight.tables.box import Box
from cellsight.tables.errors import PageError
from cellsight.tables.reading.files.images import ImageFile, Picture
from cellsight.tables.reading.files.pdf import PdfFile
from cellsight.tables.reading.files.search import PageIndex
from cellsight.tables.reading.files.sources import Content
from cellsight.tables.reading.pages import continuation
from cellsight.tables.reading.pages.leader_dots import LEADER_END
from cellsight.tables.reading.pages.page import Piece, read_page
from cellsight.tables.reading.recognition.ocr import Ocr
from cellsight.tables.reading.view import Rect, View, crop
from cellsight.tables.table import Cell, Table

PDF_MARK = b"%PDF-"
PDF_MARK_REACH = 1024  # viewers allow this much junk before the mark
BYTES_PER_CELL = 700
RAGGED_RULE = 3  # pixels that a straightened rule strays into its cell

SHORT_FILE_PAGES = 6  # a file this short is searched whole
WANTED_PAGES = 4  # pages with tables that a search of a long file stops at
MAX_SEARCHED_PAGES = 16
MIN_PAGE_CHARACTERS = 80  # a page with less text may be a scan


class Document:
    """Thread-safe. Pages count from 1."""

    def __init__(self, content: Content, ocr: Ocr) -> None:
        self.key = content.key
        self._file = _open(content)
        self.page_count = self._file.page_count
        self._ocr = ocr
        self._lock = threading.RLock()
        self._pieces: dict[int, tuple[Piece, ...]] = {}
        self._joined: dict[tuple[int, int], Table] = {}  # by each of its pieces' page and index
        self._rereadings: dict[tuple[int, Box], str] = {}
        self._last_shown: tuple[View, np.ndarray] | None = None
        self._index: PageIndex | None = None
        self._scans: list[int] = []
        self._cell_count = 0

    @property
    def nbytes(self) -> int:
        """Roughly the memory that it holds."""
        shown, index = self._last_shown, self._index
        pixels = shown[1].nbytes if shown else 0
        return self._file.nbytes + BYTES_PER_CELL * self._cell_count + pixels + (index.nbytes if index else 0)

    def tables(self, page: int | None = None) -> tuple[Table, ...]:
        """The tables on a page, each with its continuation on other pages; without a page, those of the file."""
        return self._tables_on(range(1, self.page_count + 1) if page is None else [self._checked(page)])

    def tables_about(self, question: str) -> tuple[Table, ...]:
        """The tables of a short file; of a long one, those on the pages whose text best matches the question."""
        if self.page_count <= SHORT_FILE_PAGES or not isinstance(self._file, PdfFile):
            return self.tables()
        with self._lock:
            if self._index is None:
                texts = [self._file.text(page) for page in range(1, self.page_count + 1)]
                self._scans = [page for page, text in enumerate(texts, 1) if len(text) < MIN_PAGE_CHARACTERS]
                self._index = PageIndex(texts)
            pages: list[int] = []
            for page in self._index.rank(question)[:MAX_SEARCHED_PAGES]:
                if len(pages) < WANTED_PAGES and any(piece.table.row_count > 1 for piece in self._read(page)):
                    pages.append(page)
            # Only reading tells what a scanned page holds. Among text pages, most such pages are covers or pictures.
            mostly_scans = len(self._scans) > self.page_count / 2
            return self._tables_on([*pages, *(self._scans if mostly_scans else self._scans[:WANTED_PAGES])])

    def render(self, page: int = 1) -> Image.Image:
        """The page in RGB, as a viewer shows it."""
        return self._file.render(self._checked(page))

    def reread(self, cells: Sequence[Cell]) -> list[str]:
        """A second reading of each cell from the pixels of its straightened page."""
        with self._lock:
            for cell in sorted(cells, key=lambda cell: cell.page):
                if (cell.page, cell.box) not in self._rereadings:
                    view, rect = self._place(cell)
                    pixels = crop(self._show(cell.page, view), rect, -RAGGED_RULE if view.is_slanted else 0)
                    text = self._ocr.read_cell(pixels.copy())
                    self._rereadings[cell.page, cell.box] = LEADER_END.sub("", text) or text
            return [self._rereadings[cell.page, cell.box] for cell in cells]

    def _checked(self, page: int) -> int:
        if isinstance(page, bool) or not isinstance(page, numbers.Integral) or not 1 <= page <= self.page_count:
            pages = "1 page" if self.page_count == 1 else f"pages 1 to {self.page_count}"
            raise PageError(f"there is no page {page!r}: the file has {pages}")
        return int(page)

    def _tables_on(self, pages: Iterable[int]) -> tuple[Table, ...]:
        with self._lock:
            # A lone row that turns out to end no table is dropped here.
            tables = (self._whole(page, index) for page in pages for index in range(len(self._read(page))))
            return tuple({id(table): table for table in tables if table.row_count > 1}.values())

    def _read(self, page: int) -> tuple[Piece, ...]:
        if page not in self._pieces:
            image = self._file.render(page)
            glyphs = self._file.glyphs(page, image.size) if isinstance(self._file, PdfFile) else []
            self._pieces[page] = read_page(np.asarray(image), glyphs, page, self._ocr)
            self._cell_count += sum(len(piece.table.cells) for piece in self._pieces[page])
        return self._pieces[page]

    def _whole(self, page: int, index: int) -> Table:
        if (page, index) not in self._joined:
            while index == 0 and self._is_continued(page - 1, known=page):
                page, index = page - 1, len(self._read(page - 1)) - 1
            places = [(page, index)]
            while index == len(self._read(page)) - 1 and self._is_continued(page, known=page):
                page, index = page + 1, 0
                places.append((page, index))
            table = continuation.join([self._read(page)[index] for page, index in places])
            self._joined |= dict.fromkeys(places, table)
        return self._joined[page, index]

    def _is_continued(self, page: int, known: int) -> bool:
        """Whether a table crosses from `page` to the next. The `known` one of the two may spare reading the other."""
        if not 1 <= page < self.page_count:
            return False

        def opens(side: int) -> bool:
            pieces = self._read(side)
            return bool(pieces) and (
                continuation.may_run_on(pieces[-1]) if side == page else continuation.may_follow_on(pieces[0])
            )

        sides = sorted((page, page + 1), key=lambda side: side != known)
        return all(map(opens, sides)) and continuation.continues(self._read(page)[-1], self._read(page + 1)[0])

    def _place(self, cell: Cell) -> tuple[View, Rect]:
        pieces = self._read(self._checked(cell.page))
        for piece in pieces:
            if cell.box in piece.rects:
                return piece.view, piece.rects[cell.box]
        view = pieces[0].view if pieces else View.of(self._file.render(cell.page).size)
        return view, view.from_page(cell.box.to_pixels(view.page_size))

    def _show(self, page: int, view: View) -> np.ndarray:
        if self._last_shown is None or self._last_shown[0] is not view:
            self._last_shown = view, view.show(np.asarray(self._file.render(page)))
        return self._last_shown[1]


def _open(content: Content) -> PdfFile | ImageFile | Picture:
    if isinstance(content.data, Image.Image):
        return Picture(content.data)
    if PDF_MARK in content.data[:PDF_MARK_REACH]:
        return PdfFile(content.name, content.data)
    return ImageFile(content.name, content.data)
