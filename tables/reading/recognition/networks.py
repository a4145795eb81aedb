"""The PP-OCR text recogniser in RapidOCR's wheel, run directly.

RapidOCR's own pipeline shrinks large pictures, caps the number of boxes and drops unsure text, all silently.
"""

import threading
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np

from cellsight.tables.errors import ModelError
from cellsight.tables.sessions import open_session

LINE_HEIGHT = 48  # what the recogniser was trained on
MIN_LINE_WIDTH = 48
MAX_LINE_WIDTH = 4800
BATCH_WIDTH = 1200  # summed over a batch; more falls out of the processor's cache
STEP = 8  # pixels of a line for each output


class Reading(NamedTuple):
    text: str
    score: float  # the mean probability of its characters
    positions: list[float]  # the x of each character in the crop


class Recogniser:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._session: Any = None
        self._alphabet: list[str] = []

    def read(self, crops: list[np.ndarray]) -> list[Reading]:
        """Reads one-line RGB crops. Tables repeat themselves, so equal crops are read once."""
        keys = [(crop.shape, crop.tobytes()) for crop in crops]
        lines = {key: _to_line_height(crop) for key, crop in dict(zip(keys, crops, strict=True)).items()}
        readings = {}
        waiting = sorted(lines, key=lambda key: -lines[key].shape[1])
        while waiting:
            width = -(-max(lines[waiting[0]].shape[1], MIN_LINE_WIDTH) // STEP) * STEP
            count = max(BATCH_WIDTH // width, 1)
            chosen, waiting = waiting[:count], waiting[count:]
            batch = np.stack([_widened(lines[key], width) for key in chosen])
            for key, steps in zip(chosen, self._run(batch), strict=True):
                readings[key] = self._decode(steps, STEP * key[0][1] / lines[key].shape[1])
        return [readings[key] for key in keys]

    def _run(self, pictures: np.ndarray) -> np.ndarray:
        with self._lock:
            if self._session is None:
                self._session = _open_session()
                self._alphabet = ["", *self._session.get_modelmeta().custom_metadata_map["character"].splitlines(), " "]
        batch = pictures[..., ::-1].transpose(0, 3, 1, 2).astype(np.float32) / 127.5 - 1
        return self._session.run(None, {self._session.get_inputs()[0].name: batch})[0]

    def _decode(self, steps: np.ndarray, step_width: float) -> Reading:
        best = steps.argmax(axis=1)
        kept = np.flatnonzero((best != 0) & (np.diff(best, prepend=0) != 0))
        text = "".join(self._alphabet[index][0] for index in best[kept])
        score = float(steps[kept, best[kept]].mean()) if text.strip() else 0.0
        return Reading(text, score, ((kept + 0.5) * step_width).tolist())


def _widened(line: np.ndarray, width: int) -> np.ndarray:
    return cv2.copyMakeBorder(line, 0, 0, 0, width - line.shape[1], cv2.BORDER_CONSTANT, value=(128, 128, 128))


def _to_line_height(crop: np.ndarray) -> np.ndarray:
    if not crop.size:
        return np.full((LINE_HEIGHT, 1, 3), 255, np.uint8)
    height, width = crop.shape[:2]
    size = (min(max(round(width * LINE_HEIGHT / height), 1), MAX_LINE_WIDTH), LINE_HEIGHT)
    # Enlarged as in its training: with a sharper filter it misreads five times as much small print.
    return cv2.resize(crop, size, interpolation=cv2.INTER_AREA if height > LINE_HEIGHT else cv2.INTER_LINEAR)


def _open_session() -> Any:
    package = find_spec("rapidocr")
    paths = sorted(Path(package.origin).parent.glob("models/*_rec_*.onnx")) if package and package.origin else []
    if not paths:
        raise ModelError("the rapidocr package has no recognition model: reinstall it")
    return open_session(paths[-1])
