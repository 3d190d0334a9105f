"""Holding a face still to a hundredth of a pixel while the light on it changes."""

from collections.abc import Callable
from math import sqrt

import cv2
import numpy as np

from shadeface.vision.arrays import Floats, ranked
from shadeface.vision.geometry import SIDE, blur, oval

_MAX_STEPS = 10
_SETTLED = 0.02  # pixels
_WEIGHT = oval().ravel()
_INSIDE = np.flatnonzero(_WEIGHT > 0.9)[::7]
_CENTRE = (SIDE - 1) / 2
_FROM_CENTRE = np.array([[1 / _CENTRE, 0, -1], [0, 1 / _CENTRE, -1], [0, 0, 1]])
_STILL = np.eye(3)
_RIDGE = 1e-7 * np.eye(7)


def texture(light: Floats) -> Floats:
    """Local contrast of a linear image, so that a change of light is not taken for motion."""
    light = np.maximum(light, 0)
    fine = blur(light, 0.8)
    coarse = cv2.blur(cv2.blur(fine, (7, 7)), (7, 7))
    return np.asarray((fine - coarse) / (fine + coarse + (0.1 * cv2.mean(light)[0] + 1e-6)))


class Registrar:
    """Affine registration to one texture, by inverse compositional Gauss-Newton steps.

    OpenCV's ECC rebuilds its Jacobian at every step, and a blink drags it.
    """

    def __init__(self, reference: Floats) -> None:
        down, across = np.gradient(reference)
        y, x = (np.indices(reference.shape) - _CENTRE) / _CENTRE
        motions = np.reshape([g * by for g in (across, down) for by in (x, y, 1)], (6, -1))
        self._reference = _unit(reference)
        strength = float(np.linalg.norm(reference.ravel() * _WEIGHT)) + 1e-9
        self._columns = np.vstack([motions * _WEIGHT / strength, self._reference], dtype=np.float32)

    def register(self, view: Callable[[Floats], Floats], warp: Floats) -> tuple[Floats, float]:
        """The warp whose `view` (a texture) best matches, and their correlation."""
        gain = 1.0
        for _ in range(_MAX_STEPS):
            seen = _unit(view(warp))
            correlation = float(seen @ self._reference)
            weights = _agreement(seen - gain * self._reference)
            weighted = self._columns * weights
            # On matrices this small, OpenCV's solvers cost a fraction of NumPy's.
            gram = weighted @ self._columns.T + _RIDGE
            solution = cv2.solve(gram, (weighted @ seen[:, None]).astype(float))[1]
            gain = max(float(solution[6, 0]), 0.5)
            step = solution[:6].reshape(2, 3) * (1.2 / gain)
            warp = warp @ cv2.invert(_STILL + _STILL[:, :2] @ step @ _FROM_CENTRE)[1]
            if np.abs(step).max() < _SETTLED:
                break
        return warp, correlation


def stretch(start: Floats, warp: Floats) -> float:
    """How far `warp` has turned, scaled or sheared from `start`."""
    return float(np.abs(cv2.solve(start, warp)[1] - _STILL)[:2, :2].max())


def _agreement(error: Floats) -> Floats:
    """Near 0 in patches that no motion could explain: a blink, or glare that comes and goes."""
    energy = cv2.blur((error * error).reshape(SIDE, SIDE), (7, 7)).ravel()
    usual = ranked(energy[_INSIDE], 0.5)
    return np.asarray(1 / (1 + np.square(energy / (4 * usual + 1e-12))))


def _unit(image: Floats) -> Floats:
    weighted = image.ravel() * _WEIGHT
    return np.asarray(weighted / (sqrt(weighted @ weighted) + 1e-9))
