"""Is it this person's shape and texture?

Light adds, so the maps of a short challenge give the face under any stripe. The paper's 17 + 30
stripes are made from them, and matched against the enrolment and a cohort of other heads.
"""

import cv2
import numpy as np

from shadeface.vision.arrays import Floats, Pixels
from shadeface.vision.cohort import cohort
from shadeface.vision.decision import SHADE_VISIBLE
from shadeface.vision.geometry import SIDE, blur, oval
from shadeface.vision.matcher import match
from shadeface.vision.template import Pose

_STRIPES = (np.linspace(1, -1, 17, dtype=np.float32), np.linspace(1, -1, 30, dtype=np.float32))
_TILT_GAIN = 25.0
_SYMMETRY_REMOVED = 0.4  # faces are most alike in what their two sides share
_OVAL = oval()
_PIXELS = np.dstack(np.meshgrid(*[np.arange(SIDE, dtype=np.float32)] * 2))


def measure_shade(seen: Pose, enrolled: Pose, tilt_trust: float) -> float:
    """`enrolled` lies over `seen`. `tilt_trust` falls from 1 as noise swamps the slopes."""
    # Hidden skin is alike in everyone, so a stranger's score would rise to 1 as glare spreads.
    if np.average(seen.clear * enrolled.clear, weights=_OVAL) < SHADE_VISIBLE:
        return 0.0
    others = cohort()
    enrolled = _follow_expression(enrolled, seen)
    weight = skin_weight(seen, enrolled)
    images = np.vstack([lit_images(pose, weight, tilt_trust) for pose in (seen, enrolled)])
    features = others.subspaces.project(images).reshape(2, 3, -1)
    scans = _scans(np.vstack([features, others.features]))
    return float(match([scan[1:] for scan in scans], [scan[0] for scan in scans])[0])


def skin_weight(*poses: Pose) -> Floats:
    """Low on the eyes, nostrils and lips: everyone has those, and appearance has judged them."""
    energy = blur(np.sum([pose.texture**2 for pose in poses], axis=0), 1.5)
    quiet = 1 / (1 + (energy / (0.6 * np.median(energy) + 1e-12)) ** 2)
    return np.asarray(_OVAL * quiet * np.prod([pose.clear for pose in poses], axis=0))


def lit_images(pose: Pose, weight: Floats, tilt_trust: float = 1.0) -> Floats:
    """The face's detail under a stripe at the screen's centre, its top, and its left."""
    detail = _even(pose.texture - blur(pose.texture, 1.2), floor=0.1)
    centre = detail - _SYMMETRY_REMOVED * detail[:, ::-1]
    shape = np.clip(pose.tilt - blur(pose.tilt, 3), -0.03, 0.03) * (_TILT_GAIN * tilt_trust)
    images = np.array([centre, centre + shape[..., 1], centre + shape[..., 0]])
    return np.asarray(images * weight, np.float32)


def _even(image: Floats, floor: float) -> Floats:
    """With the same contrast everywhere."""
    contrast = np.sqrt(blur(image * image, 2))
    return np.asarray(image / (contrast + floor * np.median(contrast) + 1e-9))


def _follow_expression(enrolled: Pose, seen: Pose) -> Pose:
    """A smile or a turn moves the skin in ways that an affine warp cannot."""

    def pixels(pose: Pose) -> Pixels:
        return np.asarray(np.clip(128 + 55 * _even(pose.texture, floor=0.4), 0, 255), np.uint8)

    finder = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)
    finder.setFinestScale(0)
    finder.setPatchSize(12)
    finder.setPatchStride(4)
    finder.setVariationalRefinementIterations(0)
    places = _PIXELS + blur(finder.calc(pixels(seen), pixels(enrolled), np.zeros_like(_PIXELS)), 3)
    maps = cv2.remap(
        np.dstack([enrolled.texture, enrolled.tilt]),
        places[..., 0],
        places[..., 1],
        cv2.INTER_CUBIC,
        borderMode=cv2.BORDER_REPLICATE,
    )
    return Pose(maps[..., 0], maps[..., 1:], enrolled.clear, enrolled.embedding)


def _scans(features: Floats) -> list[Floats]:
    """From people x 3 x coefficients of `lit_images` to the vertical and horizontal scans."""
    centre = features[:, :1]
    return [
        centre + stripes[:, None] * (features[:, edge, None] - centre)
        for edge, stripes in enumerate(_STRIPES, 1)
    ]
