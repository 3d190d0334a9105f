"""Enrolling and scoring infrared frames: all that the worker and `compare` call."""

from collections.abc import Sequence

import numpy as np

from shadeface.errors import EnrolmentRefusedError, MalformedInputError
from shadeface.reasons import Reason
from shadeface.vision.arrays import Floats
from shadeface.vision.faces import FaceModels, mean_embedding
from shadeface.vision.infrared.difference import emitter_view
from shadeface.vision.infrared.face import Face
from shadeface.vision.infrared.strobe import InfraredFrame
from shadeface.vision.infrared.subspace import cohort
from shadeface.vision.infrared.svm import separate
from shadeface.vision.infrared.template import Template
from shadeface.vision.poses import check_one_person, check_pose_count

__all__ = ["GLANCE_SECONDS", "InfraredFrame", "learn_infrared", "score_infrared"]

GLANCE_SECONDS = 0.6


def learn_infrared(captures: Sequence[Sequence[InfraredFrame]], models: FaceModels) -> bytes:
    """A template from one capture of each pose."""
    check_pose_count(len(captures))
    features, embeddings = [], []
    for capture in captures:
        seen = [found for glance in _glances(capture) if (found := describe(glance, models))]
        if not seen:
            raise EnrolmentRefusedError(Reason.NO_FACE if capture else Reason.ENDED_EARLY)
        features += [crops[0] for crops, _ in seen]
        embeddings.append(mean_embedding([e for _, e in seen if e is not None]))
    check_one_person(embeddings)
    normal = separate(np.vstack(features), cohort().features)
    return Template(normal, mean_embedding(embeddings)).to_bytes()


def score_infrared(
    frames: Sequence[InfraredFrame], templates: Sequence[bytes], models: FaceModels
) -> float | None:
    """The likeness to the nearest template, for `infrared_passes`. None without a usable face."""
    enrolled = [Template.from_bytes(template) for template in templates]
    seen = describe(frames, models)
    return None if seen is None else max((t.score(*seen) for t in enrolled), default=None)


def describe(
    frames: Sequence[InfraredFrame], models: FaceModels
) -> tuple[Floats, Floats | None] | None:
    """The features of crops of the face, and its embedding."""
    _check(frames)
    view = emitter_view(frames, models)
    if view is None:
        return None
    face = Face.of(view, models)
    return face.features(), face.embedding(models)


def _check(frames: Sequence[InfraredFrame]) -> None:
    for _, image, _ in frames:
        if image.dtype != np.uint8 or image.ndim != 2 or not image.size:
            raise MalformedInputError("an infrared frame must be 8-bit grey, rows by columns")
        if image.shape != frames[0].image.shape:
            raise MalformedInputError("an infrared frame differs in size from the first")


def _glances(capture: Sequence[InfraredFrame]) -> list[Sequence[InfraredFrame]]:
    """Equal parts, each about as long as a probe."""
    if not capture:
        return []
    count = min(max(int((capture[-1].time - capture[0].time) / GLANCE_SECONDS), 1), len(capture))
    return [
        capture[n * len(capture) // count : (n + 1) * len(capture) // count] for n in range(count)
    ]
