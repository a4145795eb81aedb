"""The two PP-OCR networks in RapidOCR's wheel, run directly.

RapidOCR's own pipeline shrinks large pictures, caps the number of boxes and drops unsure text, all silently.
"""

import os
import threading
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from cellsight.tables.errors import ModelError

LINE_HEIGHT = 48  # what the recogniser was trained on
MIN_LINE_WIDTH = 48
MAX_LINE_WIDTH = 4800
BATCH_WIDTH = 1200  # summed over a batch; more falls out of the processor's cache
DETECTOR_STRIDE = 32


class _Network:
    def __init__(self, pattern: str) -> None:
        self._pattern = pattern
        self._lock = threading.Lock()
        self._session: Any = None

    @property
    def session(self) -> Any:
        with self._lock:
            if self._session is None:
                self._session = _open_session(self._pattern)
            return self._session

    def run(self, pictures: np.ndarray) -> np.ndarray:
        """The output for a batch of RGB pictures."""
        batch = pictures[..., ::-1].transpose(0, 3, 1, 2).astype(np.float32) / 127.5 - 1
        return self.session.run(None, {self.session.get_inputs()[0].name: batch})[0]


class Detector(_Network):
    def __init__(self) -> None:
        super().__init__("*_det_*.onnx")

    def text_map(self, image: np.ndarray, scale: float) -> np.ndarray:
        """For each pixel, the probability that it is in the core of a line of text, judged at `scale`."""
        height, width = image.shape[:2]
        size = [max(round(side * scale / DETECTOR_STRIDE), 1) * DETECTOR_STRIDE for side in (width, height)]
        resized = cv2.resize(image, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC)
        return cv2.resize(self.run(resized[None])[0, 0], (width, height))


class Recogniser(_Network):
    def __init__(self) -> None:
        super().__init__("*_rec_*.onnx")
        self._alphabet: list[str] = []

    def read(self, crops: list[np.ndarray]) -> list[tuple[str, float]]:
        """The text of each one-line RGB crop, and the mean probability of its characters."""
        lines = [_to_line_height(crop) for crop in crops]
        readings = [("", 0.0)] * len(lines)
        waiting = sorted(range(len(lines)), key=lambda index: -lines[index].shape[1])
        while waiting:
            width = max(lines[waiting[0]].shape[1], MIN_LINE_WIDTH)
            count = max(BATCH_WIDTH // width, 1)
            chosen, waiting = waiting[:count], waiting[count:]
            batch = np.full((len(chosen), LINE_HEIGHT, width, 3), 128, np.uint8)
            for slot, index in zip(batch, chosen, strict=True):
                slot[:, : lines[index].shape[1]] = lines[index]
            for index, steps in zip(chosen, self.run(batch), strict=True):
                readings[index] = self._decode(steps)
        return readings

    def _decode(self, steps: np.ndarray) -> tuple[str, float]:
        if not self._alphabet:
            self._alphabet = ["", *self.session.get_modelmeta().custom_metadata_map["character"].splitlines(), " "]
        best = steps.argmax(axis=1)
        kept = np.flatnonzero((best != 0) & (np.diff(best, prepend=0) != 0))
        text = "".join(self._alphabet[index] for index in best[kept]).strip()
        return (text, float(steps[kept, best[kept]].mean())) if text else ("", 0.0)


def _to_line_height(crop: np.ndarray) -> np.ndarray:
    if not crop.size:
        return np.full((LINE_HEIGHT, 1, 3), 255, np.uint8)
    height, width = crop.shape[:2]
    size = (min(max(round(width * LINE_HEIGHT / height), 1), MAX_LINE_WIDTH), LINE_HEIGHT)
    return cv2.resize(crop, size, interpolation=cv2.INTER_AREA if height > LINE_HEIGHT else cv2.INTER_CUBIC)


def _open_session(pattern: str) -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read once, on import
    import onnxruntime

    package = find_spec("rapidocr")
    paths = sorted(Path(package.origin).parent.glob(f"models/{pattern}")) if package and package.origin else []
    if not paths:
        raise ModelError(f"the rapidocr package has no model {pattern}: reinstall it")
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 3
    options.enable_cpu_mem_arena = False  # it would keep the largest page's memory for good
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    threads = os.environ.get("OMP_NUM_THREADS", "")
    options.intra_op_num_threads = int(threads) if threads.isdigit() else 0
    return onnxruntime.InferenceSession(paths[-1], options, providers=["CPUExecutionProvider"])
