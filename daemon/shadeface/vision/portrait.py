"""The best-lit picture of a followed face, and what the networks find in it."""

from typing import NamedTuple

import cv2
import numpy as np

from shadeface.vision import geometry
from shadeface.vision.arrays import Floats, Pixels
from shadeface.vision.faces import FaceModels
from shadeface.vision.geometry import MIRRORED, PORTRAIT_LANDMARKS, PORTRAIT_TO_FACE, sample, shrink

_MARGIN = 24
_SIDE = geometry.PORTRAIT + 2 * _MARGIN
_TO_FACE = PORTRAIT_TO_FACE @ geometry.shift(-_MARGIN)
_SMALL = 96


class Description(NamedTuple):
    refinement: Floats  # 3 x 3, from the face's true square to the one that was followed
    embedding: Floats | None


class Portrait:
    """A weighted mean of frames."""

    def __init__(self) -> None:
        self._sum = np.zeros((_SIDE, _SIDE, 3), np.float32)

    def add(self, image: Pixels, to_image: Floats, weight: float) -> None:
        """`to_image` starts from the face's square."""
        self._sum += sample(image, to_image @ _TO_FACE, _SIDE) * np.float32(weight)

    def describe(self, models: FaceModels) -> Description:
        highlight = float(np.percentile(self._sum[60:130, 50:110], 95))
        picture = cv2.convertScaleAbs(self._sum, alpha=190 / (highlight + 1e-9))
        landmarks = _steady_landmarks(picture, models)
        refinement = geometry.similarity(PORTRAIT_LANDMARKS, landmarks - _MARGIN)
        return Description(
            PORTRAIT_TO_FACE @ refinement @ np.linalg.inv(PORTRAIT_TO_FACE),
            models.embed(picture, landmarks),
        )


def _steady_landmarks(picture: Pixels, models: FaceModels) -> Floats:
    """The median of three tries, since any one can be far out."""
    mirrored = models.find(cv2.flip(shrink(picture, _SMALL), 1))
    if mirrored is not None:
        mirrored = (mirrored[MIRRORED] * (-1, 1) + (_SMALL - 0.5, 0.5)) * _SIDE / _SMALL - 0.5
    tries = [PORTRAIT_LANDMARKS + _MARGIN, models.find(picture), mirrored]
    return np.asarray(np.median([found for found in tries if found is not None], axis=0))
