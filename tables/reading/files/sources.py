"""Turns whatever the caller gave into content: the bytes of a file, or a picture."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from cellsight.tables.errors import InputError, MissingFileError, UnreadableFileError
from cellsight.tables.reading.files import limits
from cellsight.tables.reading.files.images import decoding, to_rgb

Source = str | os.PathLike | bytes | Image.Image | np.ndarray


@dataclass(frozen=True)
class Content:
    name: str  # what error messages call it
    key: str
    data: bytes | Image.Image


def load(source: Source) -> Content:
    match source:
        case str() | os.PathLike():
            path = Path(os.fsdecode(source))
            name = repr(str(path))
            return _from_bytes(name, _read(name, path))
        case bytes() | bytearray() | memoryview():
            return _from_bytes("the file", bytes(source))
        case Image.Image():
            return _from_picture("the image", source)
        case np.ndarray():
            return _from_picture("the array", _array_to_picture(source))
    raise InputError(f"expected a path, bytes, a PIL image or an array, not {type(source).__name__}")


def _read(name: str, path: Path) -> bytes:
    try:
        limits.check_bytes(name, path.stat().st_size)
        with path.open("rb") as file:
            return file.read(limits.MAX_BYTES + 1)  # a pipe or a device has no size to check
    except OSError as error:
        raise MissingFileError(f"cannot read {name}: {error.strerror}") from error


def _from_bytes(name: str, data: bytes) -> Content:
    limits.check_bytes(name, len(data))
    if not data:
        raise UnreadableFileError(f"{name} is empty")
    return Content(name, hashlib.sha256(data).hexdigest(), data)


def _from_picture(name: str, picture: Image.Image) -> Content:
    limits.check_pixels(name, picture.size)
    if 0 in picture.size:
        raise UnreadableFileError(f"{name} is empty")
    with decoding(name):
        rgb = to_rgb(picture)
    digest = hashlib.sha256(repr(rgb.size).encode())
    digest.update(rgb.tobytes())
    return Content(name, digest.hexdigest(), rgb)


def _array_to_picture(array: np.ndarray) -> Image.Image:
    if array.size == 0:
        raise UnreadableFileError("the array is empty")
    if array.ndim == 3 and array.shape[2] == 1:
        array = array[..., 0]
    if array.dtype.kind not in "buif" or not (array.ndim == 2 or (array.ndim == 3 and array.shape[2] <= 4)):
        raise UnreadableFileError(f"a {array.dtype} array of shape {array.shape} is not a grey, RGB or RGBA image")
    limits.check_pixels("the array", (array.shape[1], array.shape[0]))
    if array.dtype != np.uint8:
        values = np.nan_to_num(array.astype(np.float32), posinf=0).clip(min=0)
        brightest = float(values.max())
        white = next((level for level in (1, 255, 65535) if brightest <= level), brightest)
        array = (values * (255 / white)).round().astype(np.uint8)
    return Image.fromarray(array)
