"""The paper's features (section 4.1): a 55 x 50 equalised crop, PCA, then LDA."""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Self
from zlib import crc32

import cv2
import numpy as np

from shadeface.vision.arrays import Floats, Pixels
from shadeface.vision.geometry import blur, sample, similarity
from shadeface.vision.infrared.difference import encode

CROP = (55, 50)
CROP_EYES = np.array([[11.5, 15], [37.5, 15]])
TABLE = "cohort.npz"
PRINCIPAL_COMPONENTS = 600
DISCRIMINANTS = 250
# Real faces vary in ways that the cohort does not, so no direction is trusted as noiseless.
_SHRINKAGE = 0.5


def jittered_crops(
    light: Floats, eyes: Floats, count: int, spread: float = 0.03, seed: int = 0
) -> Pixels:
    """The crop, then more with the errors that finding the eyes leaves, `spread` in eye spans."""
    span = float(np.linalg.norm(eyes[1] - eyes[0]))
    picture = encode(blur(light, 0.4 * span / float(np.ptp(CROP_EYES[:, 0])) + 0.01))
    random = np.random.default_rng(seed)
    errors = random.normal(0, 0.8, (count - 1, 1, 2)) + random.normal(0, 0.6, (count - 1, 2, 2))
    return np.array([crop(picture, eyes + spread * span * error) for error in (0, *errors)])


def crop(picture: Pixels, eyes: Floats) -> Pixels:
    rows, columns = CROP
    return cv2.equalizeHist(sample(picture, similarity(CROP_EYES, eyes), rows)[:, :columns])


@dataclass(frozen=True)
class Subspace:
    mean: Floats  # pixels
    basis: Floats  # pixels x discriminants

    @classmethod
    def fit(cls, crops: Pixels) -> Self:
        """From people x samples x 55 x 50."""
        people, samples = crops.shape[:2]
        pixels = crops.reshape(people * samples, -1).astype(np.float32)
        mean = pixels.mean(axis=0)
        pixels -= mean
        principal = _leading(pixels, PRINCIPAL_COMPONENTS)[1]
        points = (pixels @ principal).reshape(people, samples, -1)
        centres = points.mean(axis=1)
        variances, axes = _leading((points - centres[:, None]).reshape(len(pixels), -1), None)
        whiten = axes / np.sqrt(variances + _SHRINKAGE * variances.mean())
        return cls(mean, principal @ whiten @ _leading(centres @ whiten, DISCRIMINANTS)[1])

    def project(self, crops: Pixels) -> Floats:
        """Crops x discriminants, each of unit length."""
        points = (crops.reshape(len(crops), -1) - self.mean) @ self.basis
        return np.asarray(points / (np.linalg.norm(points, axis=1, keepdims=True) + 1e-9))


def _leading(centred: Floats, count: int | None) -> tuple[Floats, Floats]:
    variances, axes = np.linalg.eigh(centred.T @ centred / len(centred))
    return variances[::-1][:count], axes[:, ::-1][:, :count]


@dataclass(frozen=True)
class Cohort:
    """Procedural heads in place of XM2VTS. Made by `python -m bench.infrared.cohort`."""

    subspace: Subspace
    features: Floats  # samples x discriminants
    checksum: int


@cache
def cohort() -> Cohort:
    with (files(__package__) / TABLE).open("rb") as file, np.load(file) as archive:
        mean, basis, features = (archive[name] for name in ("mean", "basis", "features"))
    subspace = Subspace(mean.astype(np.float32), basis)  # in 16 bits: most workers never use it
    return Cohort(subspace, features.astype(np.float32), crc32(basis.tobytes()))
