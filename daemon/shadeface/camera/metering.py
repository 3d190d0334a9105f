"""How brightly the face is exposed. It needs NumPy and OpenCV, so only the worker loads it."""

import cv2
import numpy as np

from shadeface.vision.arrays import Pixels, ranked
from shadeface.vision.faces import FaceModels

_GAMMA = 2.2
_HIGHLIGHTS = 0.95  # a quantile: lit skin, but not the glints on glasses
_THUMBNAIL = (16, 12)  # its cells average the noise away
_BLANK_CEILING, _BLANK_SPREAD = 24, 1.5  # of 255


class Meter:
    """Reads the face, or the middle of the picture until it has seen one."""

    def __init__(self, models: FaceModels) -> None:
        self._models = models
        self._region: tuple[slice, slice] | None = None

    def aim(self, image: Pixels) -> None:
        if self._region is None and (landmarks := self._models.find(image)) is not None:
            corners = np.array([landmarks.min(axis=0), landmarks.max(axis=0)])
            (left, top), (right, bottom) = np.maximum(corners, 0).astype(int)
            region = slice(top, bottom, 2), slice(left, right, 2)
            self._region = region if image[region].size else None

    def level(self, image: Pixels) -> float:
        """The highlights, as a fraction of full linear light."""
        height, width, _ = image.shape
        middle = slice(height // 4, -height // 4, 4), slice(width // 3, -width // 3, 4)
        brightest = np.maximum.reduce(cv2.split(image[self._region or middle]))
        return float((ranked(brightest, _HIGHLIGHTS) / 255) ** _GAMMA)


def is_blank(image: Pixels) -> bool:
    """Dark and without any feature, as behind a shutter."""
    grey = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY).astype(np.float32)
    cells = cv2.resize(grey, _THUMBNAIL, interpolation=cv2.INTER_AREA)
    return bool(cells.max() < _BLANK_CEILING and np.ptp(cells) < _BLANK_SPREAD)
