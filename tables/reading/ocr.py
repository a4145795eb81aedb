"""Words from pixels."""

import cv2
import numpy as np

from cellsight.tables.reading.networks import Detector, Recogniser
from cellsight.tables.reading.words import Word


class Ocr:
    """Reads RGB pictures. The networks load on first use, and threads may share one instance."""

    def __init__(self) -> None:
        self._detector = Detector()
        self._recogniser = Recogniser()

    def words(self, image: np.ndarray) -> list[Word]:
        cores = self._detector.text_map(image, min(1, 1800 / max(image.shape))) > 0.3
        boxes = []
        for x, y, width, height, _ in cv2.connectedComponentsWithStats(cores.astype(np.uint8))[2][1:].tolist():
            margin = round(0.8 * width * height / (width + height)) + 1
            boxes.append((max(x - margin, 0), max(y - margin, 0), x + width + margin, y + height + margin))
        readings = self.recognise([image[y1:y2, x1:x2] for x1, y1, x2, y2 in boxes])
        return [Word(text, *box, score) for box, (text, score) in zip(boxes, readings, strict=True) if text]

    def recognise(self, crops: list[np.ndarray]) -> list[tuple[str, float]]:
        """The text and score of each one-line crop."""
        return self._recogniser.read(crops)

    def read_cell(self, crop: np.ndarray) -> str:
        """A second reading of one whole cell."""
        return " ".join(word.text for word in self.words(crop))
