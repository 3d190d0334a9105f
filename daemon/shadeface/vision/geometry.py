"""The face's own frame: a square from brows to chin in which every map is held."""

import cv2
import numpy as np

from shadeface.vision.arrays import Floats, Pixels

# Eyes, nose tip and mouth corners in the 112-pixel portrait that SFace was trained on.
PORTRAIT = 112
PORTRAIT_LANDMARKS = np.array(
    [[38.29, 51.70], [73.53, 51.50], [56.03, 71.74], [41.55, 92.37], [70.73, 92.20]]
)
MIRRORED = [1, 0, 2, 4, 3]  # their order in a mirror

ROWS = 480  # of a frame: enough for the face's square at arm's length
SIDE = 64
_SCALE = SIDE / 72
PORTRAIT_TO_FACE = np.array([[_SCALE, 0, -20.5 * _SCALE], [0, _SCALE, -35 * _SCALE], [0, 0, 1]])
EYE_SPAN = float(PORTRAIT_LANDMARKS[1, 0] - PORTRAIT_LANDMARKS[0, 0]) * _SCALE


def coordinates(side: int = SIDE) -> tuple[Floats, Floats]:
    """Across and down, from -1 to 1."""
    across, down = np.meshgrid(*[(np.arange(side, dtype=np.float32) + 0.5) * 2 / side - 1] * 2)
    return across, down


def oval(side: int = SIDE) -> Floats:
    """1 on the face, fading to 0 where hair and wall may show."""
    across, down = coordinates(side)
    half_width = 0.92 - 0.28 * np.maximum(down, 0) ** 2
    radius = (abs(across / half_width) ** 3 + abs(down) ** 3) ** (1 / 3)
    return np.asarray(np.clip((1.02 - radius) / 0.15, 0, 1), np.float32)


def shift(pixels: float) -> Floats:
    return np.array([[1, 0, pixels], [0, 1, pixels], [0, 0, 1]], float)


def zoom(factor: float) -> Floats:
    """To the pixels of the same picture, `factor` times as large."""
    return np.asarray(shift(-0.5) @ np.diag([factor, factor, 1]) @ shift(0.5))


def similarity(source: Floats, target: Floats) -> Floats:
    """The 3 x 3 turn, scale and shift that best takes one set of points to another."""
    start, goal = source @ [1, 1j], target @ [1, 1j]
    turn = np.vdot(start - start.mean(), goal) / np.sum(abs(start - start.mean()) ** 2)
    move = goal.mean() - turn * start.mean()
    return np.array(
        [[turn.real, -turn.imag, move.real], [turn.imag, turn.real, move.imag], [0, 0, 1]]
    )


def sample(image: Floats, to_image: Floats, side: int, quality: int = cv2.INTER_LINEAR) -> Floats:
    """A square whose pixels come from where `to_image` sends them."""
    flags = quality | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(
        image, to_image[:2], (side, side), flags=flags, borderMode=cv2.BORDER_REPLICATE
    )


def shrink(image: Floats, side: int) -> Floats:
    return cv2.resize(image, (side, side), interpolation=cv2.INTER_AREA)


def reduce(image: Pixels, times: float) -> Pixels:
    if times == 1:
        return image
    return cv2.resize(image, None, fx=1 / times, fy=1 / times, interpolation=cv2.INTER_AREA)


def oversize(height: int, width: int) -> int:
    """How many times a frame can be reduced and still have `ROWS`."""
    return max(1, min(height, width) // ROWS)


def to_working_size(image: Pixels) -> Pixels:
    return reduce(image, oversize(*image.shape[:2]))


def blur(image: Floats, sigma: float) -> Floats:
    return cv2.GaussianBlur(image, (0, 0), sigma)
