"""Laying the enrolled poses over the face in view."""

import numpy as np

from shadeface.vision.arrays import Floats
from shadeface.vision.geometry import SIDE, blur, oval, sample, shift
from shadeface.vision.registration import Registrar, stretch
from shadeface.vision.template import Look, Pose

_POSES_TRIED = 3
_POSES_BLENDED = 2
_GOOD_ENOUGH = 0.6
_MOST_STRETCH = 0.2
_OVAL = oval()
# The detector misjudges the size of a face whose outline it cannot see.
_STARTS = [
    shift(SIDE / 2) @ np.diag([scale, scale, 1]) @ shift(-SIDE / 2) for scale in (1, 0.82, 1.2)
]


class Aligner:
    def __init__(self, texture: Floats) -> None:
        self._texture = texture
        self._rough, self._fine = Registrar(blur(texture, 1.5)), Registrar(texture)

    def overlay(self, look: Look) -> Pose:
        """The look's nearest poses, warped onto the face and blended."""
        nearest = sorted(look.poses, key=lambda pose: -self._likeness(pose.texture))[:_POSES_TRIED]
        fits = sorted(
            ((pose, *self._register(pose.texture)) for pose in nearest), key=lambda fit: -fit[2]
        )
        maps = np.array(
            [
                sample(np.dstack([pose.texture, pose.tilt, pose.clear]), warp, SIDE)
                for pose, warp, _ in fits[:_POSES_BLENDED]
            ]
        )
        weights = maps[..., 3:] + 1e-3
        blend = (maps * weights).sum(axis=0) / weights.sum(axis=0)
        return Pose(blend[..., 0], blend[..., 1:3], maps[..., 3].max(axis=0), fits[0][0].embedding)

    def _likeness(self, texture: Floats) -> float:
        weighted = texture * _OVAL
        return float(np.vdot(weighted, self._texture) / (np.linalg.norm(weighted) + 1e-9))

    def _register(self, texture: Floats) -> tuple[Floats, float]:
        soft = blur(texture, 1.5)
        best = np.eye(3), -1.0
        for start in _STARTS:
            warp, _ = self._rough.register(lambda warp: sample(soft, warp, SIDE), start)
            warp, correlation = self._fine.register(lambda w: sample(texture, w, SIDE), warp)
            if stretch(start, warp) < _MOST_STRETCH and correlation > best[1]:
                best = warp, correlation
            if best[1] > _GOOD_ENOUGH:
                break
        return best
