"""The worker's pictures for people: enrolment's preview, and what a test's scan saw."""

from collections.abc import Mapping

import cv2
import numpy as np

from shadeface.bus.guidance import PREVIEW_HEIGHT, PREVIEW_WIDTH, Place
from shadeface.vision.arrays import Floats, Pixels
from shadeface.vision.geometry import PORTRAIT_LANDMARKS, similarity

_MOST_GAIN = 4
_PORTRAIT_EYE_SPAN = PORTRAIT_LANDMARKS[1, 0] - PORTRAIT_LANDMARKS[0, 0]
_SHEET_ROWS = 384
_LABEL_ROWS = 28


def preview_of(image: Pixels) -> bytes:
    """The middle of the picture, mirrored, and brightened: the exposure suits the stripes."""
    scale = _preview_rows(image) / PREVIEW_HEIGHT
    height, width = round(PREVIEW_HEIGHT * scale), round(PREVIEW_WIDTH * scale)
    top, left = (image.shape[0] - height) // 2, (image.shape[1] - width) // 2
    middle = image[top : top + height, left : left + width]
    small = cv2.resize(middle, (PREVIEW_WIDTH, PREVIEW_HEIGHT), interpolation=cv2.INTER_AREA)
    gain = np.clip(230 / (np.percentile(small, 99) + 1), 1, _MOST_GAIN)
    return cv2.convertScaleAbs(small, alpha=float(gain))[:, ::-1, ::-1].tobytes()


def place_of(image: Pixels, landmarks: Floats) -> Place:
    rows = _preview_rows(image)
    across, down = (landmarks.mean(axis=0) - np.array(image.shape[1::-1]) / 2) / rows
    # From all five landmarks, since the eyes alone draw together as the head turns.
    size = np.hypot(*similarity(PORTRAIT_LANDMARKS, landmarks)[:2, 0])
    return Place(-float(across), float(down), float(size * _PORTRAIT_EYE_SPAN / rows))


def sheet_of(frame: Pixels, maps: Mapping[str, Pixels]) -> bytes:
    """A PNG of the frame and, if a face was followed, of each stripe's light and the relief."""
    tiles = [_tile(frame, "camera", _SHEET_ROWS)]
    if maps:
        half = (_SHEET_ROWS - _LABEL_ROWS) // 2
        for pair in (("left", "top"), ("right", "bottom")):
            tiles.append(np.vstack([_tile(maps[name], f"lit from {name}", half) for name in pair]))
        tiles.append(_tile(maps["relief"], "relief", _SHEET_ROWS))
    return cv2.imencode(".png", np.hstack(tiles))[1].tobytes()


def _preview_rows(image: Pixels) -> float:
    """How many of the image's rows the preview shows."""
    height, width = image.shape[:2]
    return float(min(height, width * PREVIEW_HEIGHT / PREVIEW_WIDTH))


def _tile(image: Pixels, label: str, rows: int) -> Pixels:
    columns = max(1, round(image.shape[1] * rows / image.shape[0]))
    heading = np.full((_LABEL_ROWS, columns, 3), 32, np.uint8)
    origin, ink = (6, _LABEL_ROWS - 9), (235, 235, 235)
    cv2.putText(heading, label, origin, cv2.FONT_HERSHEY_SIMPLEX, 0.55, ink, 1, cv2.LINE_AA)
    return np.vstack([heading, cv2.resize(image, (columns, rows), interpolation=cv2.INTER_AREA)])
