"""Opens files, and remembers what was read from them."""

import threading
from collections import OrderedDict

from cellsight.tables.reading.document import Document
from cellsight.tables.reading.files.sources import Source, load
from cellsight.tables.reading.recognition.ocr import Ocr

__all__ = ["Reader", "Source"]

CACHE_BYTES = 256_000_000


class Reader:
    """Gives the same `Document` for the same content, until newer ones crowd it out. Thread-safe."""

    def __init__(self, cache_bytes: int = CACHE_BYTES) -> None:
        self._cache_bytes = cache_bytes
        self._ocr = Ocr()
        self._documents: OrderedDict[str, Document] = OrderedDict()
        self._lock = threading.Lock()

    def open(self, source: Source) -> Document:
        content = load(source)
        with self._lock:
            if content.key not in self._documents:
                self._documents[content.key] = Document(content, self._ocr)
            self._documents.move_to_end(content.key)
            held = sum(document.nbytes for document in self._documents.values())
            while held > self._cache_bytes and len(self._documents) > 1:
                held -= self._documents.popitem(last=False)[1].nbytes
            return self._documents[content.key]
