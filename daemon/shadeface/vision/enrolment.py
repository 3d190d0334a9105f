"""Learning a look, from captures that are live, clear and all of one person."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from shadeface.errors import EnrolmentRefusedError
from shadeface.light.challenge import Challenge
from shadeface.reasons import Reason
from shadeface.vision.cohort import cohort
from shadeface.vision.decision import Scores, enrolment_fault
from shadeface.vision.faces import FaceModels
from shadeface.vision.poses import check_one_person, check_pose_count
from shadeface.vision.recording import Frame
from shadeface.vision.relief import measure_relief
from shadeface.vision.schedule import signals
from shadeface.vision.sighting import Sighting
from shadeface.vision.template import Look, Pose
from shadeface.vision.watch import Watch


def sight(challenge: Challenge, frames: Iterable[Frame], models: FaceModels) -> Sighting:
    watch = Watch(challenge.end, models, only_at_end=True)
    track = watch.run(frames)
    if not watch.finished:
        raise EnrolmentRefusedError(Reason.ENDED_EARLY)
    if track is None:
        raise EnrolmentRefusedError(Reason.HOLD_STILL if watch.tracker.saw_face else Reason.NO_FACE)
    return Sighting.of(track, signals(challenge), against_decoys=False)


def learn_pose(challenge: Challenge, frames: Iterable[Frame], models: FaceModels) -> Pose:
    sighting = sight(challenge, frames, models)
    fault = enrolment_fault(_score_as_any_head(sighting))
    if fault is not None:
        raise EnrolmentRefusedError(fault)
    return sighting.pose


def _score_as_any_head(sighting: Sighting) -> Scores:
    """Nobody is enrolled yet, so the relief is an average head's, wherever the nose may be."""
    average = cohort().average
    depths = (
        measure_relief(sighting.shading, np.roll(average.tilt, move, (0, 1)), average.clear)[0]
        for move in product((-4, 0, 4), (-4, -2, 0, 2, 4))
    )
    deepest = max(depths, key=lambda depth: depth.share / depth.error)
    scores = sighting.score(Look((average,)))
    return replace(scores, relief=deepest.share, relief_error=deepest.error)


def combine(poses: Sequence[Pose]) -> Look:
    check_pose_count(len(poses))
    check_one_person(pose.embedding for pose in poses)
    # Through the stored form, so that a look judges the same before and after it is saved.
    return Look.from_bytes(Look(tuple(poses)).to_bytes())
