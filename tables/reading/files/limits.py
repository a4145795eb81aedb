"""How large an input may be. Each limit is checked before anything is decoded."""

from cellsight.tables.errors import LimitError

MAX_BYTES = 500_000_000
MAX_PIXELS = 120_000_000  # of one page: above a 108-megapixel photo and an A3 scan at 600 dpi
MAX_PAGES = 5_000


def check_bytes(name: str, count: int) -> None:
    if count > MAX_BYTES:
        raise LimitError(f"{name} has {count:,} bytes; the limit is {MAX_BYTES:,}")


def check_pixels(name: str, size: tuple[int, int]) -> None:
    width, height = size
    if width * height > MAX_PIXELS:
        raise LimitError(f"{name} has {width:,} x {height:,} pixels; the limit is {MAX_PIXELS:,} a page")


def check_pages(name: str, count: int) -> None:
    if count > MAX_PAGES:
        raise LimitError(f"{name} has {count:,} pages; the limit is {MAX_PAGES:,}")
