"""A face's maps as pictures for people to look at."""

import cv2
import numpy as np

from shadeface.vision.arrays import Floats, Pixels
from shadeface.vision.geometry import blur, oval
from shadeface.vision.shading import Shading

_PICTURE_SIDE = 192


def pictures(shading: Shading) -> dict[str, Pixels]:
    """The face under each stripe, less the room, and its relief."""
    lit, (sideways, upward) = shading.lit / 2, shading.tilted.transpose(2, 0, 1)
    halves = {"left": sideways, "right": -sideways, "top": upward, "bottom": -upward}
    white = 1.3 * np.percentile(lit, 95) + 1e-9
    pictures = {
        name: np.clip(blur(lit + change, 0.6) / white, 0, 1) ** (1 / 2.2)
        for name, change in halves.items()
    }
    slope = blur(shading.tilt, 1).sum(axis=2)
    pictures["relief"] = 0.5 + 6 * (slope - blur(slope, 10)) * oval()
    return {name: _to_pixels(picture) for name, picture in pictures.items()}


def _to_pixels(picture: Floats) -> Pixels:
    large = cv2.resize(picture, (_PICTURE_SIDE, _PICTURE_SIDE), interpolation=cv2.INTER_CUBIC)
    return cv2.cvtColor(np.clip(large * 255, 0, 255).astype(np.uint8), cv2.COLOR_GRAY2BGR)
