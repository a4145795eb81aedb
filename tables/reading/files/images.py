"""Image files: every Pillow format and mode becomes RGB pages, as a viewer shows them."""

import io
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from cellsight.tables.errors import CellsightError, LimitError, UnreadableFileError
from cellsight.tables.reading.files import limits

PAGED_FORMATS = {"TIFF", "DCX"}  # the frames of other formats are animation, layers or previews
SCRIPT_FORMATS = {"EPS"}  # Pillow would hand these to Ghostscript, which runs them
DARK_BACKDROP = (24, 24, 24)
LIGHT_INK = 170  # mean grey level above which ink would be lost on white
MIN_SEE_THROUGH_SHARE = 0.4  # with less, the opaque pixels are a page with its own background and not ink
MIN_STRETCH = 1.3  # a fax's pixels are twice as tall as wide; smaller differences are rounding

_WARNINGS_LOCK = threading.RLock()  # two threads in `catch_warnings` can leave its filter on for good


class ImageFile:
    """An encoded image, decoded one page at a time."""

    def __init__(self, name: str, data: bytes) -> None:
        self._name, self._data = name, data
        with self._open() as image:
            self.page_count: int = getattr(image, "n_frames", 1) if image.format in PAGED_FORMATS else 1
        limits.check_pages(name, self.page_count)
        self.nbytes = len(data)

    def render(self, page: int) -> Image.Image:
        with self._open() as image:
            if page > 1:
                image.seek(page - 1)
            limits.check_pixels(self._name, image.size)
            return to_rgb(_with_square_pixels(self._name, image))

    @contextmanager
    def _open(self) -> Iterator[Image.Image]:
        with decoding(self._name), Image.open(io.BytesIO(self._data)) as image:
            if image.format in SCRIPT_FORMATS:
                raise UnreadableFileError(f"{self._name} is PostScript; convert it to PDF first")
            limits.check_pixels(self._name, image.size)
            yield image


class Picture:
    """An RGB image that is already in memory."""

    page_count = 1

    def __init__(self, image: Image.Image) -> None:
        self._image = image
        self.nbytes = 4 * image.width * image.height

    def render(self, page: int) -> Image.Image:
        return self._image.copy()


@contextmanager
def decoding(name: str) -> Iterator[None]:
    """Turns Pillow's failures into typed errors."""
    try:
        # Pillow warns of sizes that are within our limit, and of broken metadata.
        with _WARNINGS_LOCK, warnings.catch_warnings(action="ignore"):
            yield
    except CellsightError:
        raise
    except Image.DecompressionBombError as error:
        raise LimitError(f"{name} has too many pixels; the limit is {limits.MAX_PIXELS:,} a page") from error
    except UnidentifiedImageError as error:
        raise UnreadableFileError(f"{name} is neither an image nor a PDF, or its start is damaged") from error
    except Exception as error:  # Pillow's decoders raise anything from SyntaxError to KeyError on bad data
        raise UnreadableFileError(f"{name} is damaged or cut off: {' '.join(str(error).split())}") from error


def to_rgb(image: Image.Image) -> Image.Image:
    """A new RGB image, turned as its EXIF data says."""
    image = ImageOps.exif_transpose(image)
    if image.mode.startswith(("I", "F")):
        return _stretch_levels(image).convert("RGB")
    if image.mode == "La":
        image = image.convert("LA")
    if image.has_transparency_data:
        return _flatten(image.convert("RGBA"))
    return image.convert("RGB")


def _with_square_pixels(name: str, image: Image.Image) -> Image.Image:
    across, down = map(float, image.info.get("dpi", (1, 1)))
    if image.format != "TIFF" or not (down > 0 and MIN_STRETCH < across / down < 2 * MIN_STRETCH):
        return image
    size = (image.width, round(image.height * across / down))
    limits.check_pixels(name, size)
    return to_rgb(image).resize(size, Image.Resampling.BILINEAR)


def _stretch_levels(image: Image.Image) -> Image.Image:
    """Pillow's own conversion clips deep grey at 255, which leaves a white page."""
    levels = np.nan_to_num(np.asarray(image, dtype=np.float32), posinf=0, neginf=0)
    levels -= levels.min(initial=0)
    return Image.fromarray((levels * (255 / (levels.max() or 1))).round().astype(np.uint8))


def _flatten(image: Image.Image) -> Image.Image:
    """On white, unless the ink is light and so was drawn for a dark theme."""
    opacity = np.asarray(image.getchannel("A"))
    drawn = np.asarray(image.convert("L"))[opacity > opacity.max() // 2]
    mostly_clear = drawn.size < (1 - MIN_SEE_THROUGH_SHARE) * opacity.size
    # Dark text on light stripes is light on average too, but it has dark pixels.
    light_ink = drawn.size > 0 and drawn.mean() > LIGHT_INK and np.percentile(drawn, 1) > 255 - LIGHT_INK
    backdrop = Image.new("RGB", image.size, DARK_BACKDROP if mostly_clear and light_ink else "white")
    backdrop.paste(image, mask=image)
    return backdrop
