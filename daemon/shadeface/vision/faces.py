"""Finding a face and describing its appearance: YuNet and SFace, or Viola-Jones without them."""

from collections.abc import Iterable
from pathlib import Path
from typing import Protocol

import cv2
import numpy as np

from shadeface.models import DETECTOR, EMBEDDER, read_verified
from shadeface.vision.arrays import Floats, Pixels
from shadeface.vision.geometry import PORTRAIT, PORTRAIT_LANDMARKS, reduce, sample, similarity
from shadeface.vision.sface import EMBEDDING_SIZE, SFace

_SEARCH_ROWS = 240
# Where the five landmarks lie in a Viola-Jones box, on average.
_IN_BOX = np.array([[0.31, 0.39], [0.69, 0.39], [0.5, 0.6], [0.345, 0.8], [0.655, 0.8]])


class FaceModels(Protocol):
    def find(self, image: Pixels) -> Floats | None:
        """Eyes, nose tip and mouth corners (5 x 2) of the largest face."""

    def embed(self, image: Pixels, landmarks: Floats) -> Floats | None:
        """A unit vector for the face's appearance, or None without the models."""


def load_models(folder: Path | None) -> FaceModels:
    return _ViolaJones() if folder is None else _Networks(folder)


def mean_embedding(embeddings: Iterable[Floats]) -> Floats:
    """Of unit length, or all zeros if there are none."""
    total = sum(embeddings, np.zeros(EMBEDDING_SIZE))
    return np.asarray(total / (np.linalg.norm(total) + 1e-9))


class _Networks:
    def __init__(self, folder: Path) -> None:
        # OpenCV warns at every load about a setting that is not ours.
        cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_ERROR)
        detector = np.frombuffer(read_verified(folder, DETECTOR), np.uint8)
        self._detector = cv2.FaceDetectorYN.create(
            "onnx", detector, np.empty(0, np.uint8), (320, 240), 0.5
        )
        self._embedder = SFace(read_verified(folder, EMBEDDER))

    def find(self, image: Pixels) -> Floats | None:
        small, scale = _for_search(image)
        self._detector.setInputSize(small.shape[1::-1])
        _, faces = self._detector.detect(small)
        if faces is None:
            return None
        largest = faces[np.argmax(faces[:, 2] * faces[:, 3])]
        return np.asarray((largest[4:14].reshape(5, 2) + 0.5) * scale - 0.5)

    def embed(self, image: Pixels, landmarks: Floats) -> Floats | None:
        portrait = sample(image, similarity(PORTRAIT_LANDMARKS, landmarks), PORTRAIT)
        return self._embedder.embed(portrait)


class _ViolaJones:
    def __init__(self) -> None:
        cascade = Path(cv2.__file__).parent / "data" / "haarcascade_frontalface_alt2.xml"
        self._cascade = cv2.CascadeClassifier(str(cascade))

    def find(self, image: Pixels) -> Floats | None:
        small, scale = _for_search(image)
        grey = cv2.cvtColor(small, cv2.COLOR_BGR2GRAY)
        boxes = self._cascade.detectMultiScale(grey, 1.1, 2, minSize=(40, 40))
        if not len(boxes):
            return None
        left, top, width, height = max(boxes, key=lambda box: tuple(box[::-1]))
        return np.asarray((_IN_BOX * (width, height) + (left, top)) * scale)

    def embed(self, image: Pixels, landmarks: Floats) -> Floats | None:
        return None


def _for_search(image: Pixels) -> tuple[Pixels, float]:
    """Small, and brightened: in a dark room the stripes light the face only dimly."""
    scale = max(1.0, min(image.shape[:2]) / _SEARCH_ROWS)
    whole = int(scale)  # by a whole number is much the quicker
    small = reduce(reduce(image, whole), scale / whole)
    gain = np.clip(200 / (np.percentile(small[::3, ::3], 99) + 1), 1, 5)
    return cv2.convertScaleAbs(small, alpha=float(gain)), scale
