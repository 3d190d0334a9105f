"""A face found in a view, and what recognition takes from it."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from shadeface.vision.arrays import Floats, Pixels
from shadeface.vision.faces import FaceModels
from shadeface.vision.geometry import MIRRORED, sample, shift
from shadeface.vision.infrared.difference import VIEW, VIEW_LANDMARKS, View, encode, find_landmarks
from shadeface.vision.infrared.eyes import bright_pupils
from shadeface.vision.infrared.subspace import cohort, jittered_crops

CROPS = 48
_SEARCHED = 0.05  # eye spans
# The detector's error changes with where the face falls on its grid, so several tries average out.
_TRIES = [
    shift(VIEW / 2 + move) @ np.diag([mirror * scale, scale, 1]) @ shift(-VIEW / 2)
    for scale, move in [(1, 0), (1.25, 8)]
    for mirror in (1, -1)
]


@dataclass(frozen=True)
class Face:
    light: Floats
    landmarks: Floats  # the detector's five
    pupils: Floats | None

    @classmethod
    def of(cls, view: View, models: FaceModels) -> Self:
        landmarks = _mean_landmarks(encode(view.light), models)
        return cls(view.light, landmarks, bright_pupils(view.light, landmarks[:2]))

    @property
    def eyes(self) -> Floats:
        return self.landmarks[:2] if self.pupils is None else self.pupils

    def features(self, eyes: Floats | None = None) -> Floats:
        """Crops x discriminants: the first at the eyes, the rest a search around them."""
        eyes = self.eyes if eyes is None else eyes
        return cohort().subspace.project(jittered_crops(self.light, eyes, CROPS, _SEARCHED))

    def embedding(self, models: FaceModels) -> Floats | None:
        return models.embed(cv2.cvtColor(encode(self.light), cv2.COLOR_GRAY2BGR), self.landmarks)


def _mean_landmarks(picture: Pixels, models: FaceModels) -> Floats:
    """Asked again, the detector sees an upright face without the room's shadows."""
    found = []
    for to_view in _TRIES:
        landmarks = find_landmarks(sample(picture, to_view, VIEW), models)
        if landmarks is not None:
            ordered = landmarks[MIRRORED] if to_view[0, 0] < 0 else landmarks
            found.append(cv2.transform(ordered[None], to_view[:2])[0])
    return np.asarray(np.mean(found or [VIEW_LANDMARKS], axis=0))
