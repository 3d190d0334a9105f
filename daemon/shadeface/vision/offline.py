"""Enrolling and judging from recordings, with the daemon's own checks and stopping rule."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from shadeface.errors import EnrolmentRefusedError, MalformedInputError, ShadefaceError
from shadeface.light.challenge import Challenge
from shadeface.reasons import Reason
from shadeface.vision.decision import MAX_POSES, Evidence, Scores, decide
from shadeface.vision.enrolment import combine, learn_pose
from shadeface.vision.faces import FaceModels
from shadeface.vision.infrared.api import GLANCE_SECONDS, learn_infrared, score_infrared
from shadeface.vision.infrared.decision import infrared_passes
from shadeface.vision.recording import (
    Frame,
    InfraredRecording,
    Recording,
    read_any_recording,
    read_recording,
)
from shadeface.vision.scan import Scan
from shadeface.vision.template import Look

_INFRARED_POSE_SECONDS = 3.0


@dataclass(frozen=True)
class Verdict:
    reason: Reason
    decided_at: float | None  # the time of the last frame needed
    scores: Scores | None


@dataclass(frozen=True)
class InfraredScores:
    infrared: float


@dataclass(frozen=True)
class InfraredVerdict:
    reason: Reason
    decided_at: float | None = None
    scores: InfraredScores | None = None


def enrol_any_recordings(folders: Sequence[Path], models: FaceModels) -> Look | bytes:
    """A look from colour recordings, or a template from infrared ones."""
    infrared = [r for r in map(read_any_recording, folders) if isinstance(r, InfraredRecording)]
    if not infrared:
        return enrol_recordings(folders, models)
    if len(infrared) < len(folders):
        raise MalformedInputError("the recordings to enrol must be all colour or all infrared")
    return learn_infrared([r.frames(_INFRARED_POSE_SECONDS) for r in infrared], models)


def judge_recording(
    probe: Recording | InfraredRecording, enrolled: Look | bytes, models: FaceModels
) -> Verdict | InfraredVerdict:
    if isinstance(probe, Recording):
        if isinstance(enrolled, Look):
            return judge(probe.challenge, probe.frames(), [enrolled], models)
        return Verdict(Reason.STRANGER, None, None)
    if isinstance(enrolled, Look):  # infrared is never a fallback for the stripes
        return InfraredVerdict(Reason.WRONG_LIGHT)
    frames = probe.frames(GLANCE_SECONDS)
    score = score_infrared(frames, [enrolled], models)
    if score is None:
        return InfraredVerdict(Reason.NO_FACE if frames else Reason.ENDED_EARLY)
    reason = Reason.MATCH if infrared_passes(score, alone=True) else Reason.STRANGER
    return InfraredVerdict(reason, frames[-1].time, InfraredScores(score))


def enrol_recordings(folders: Sequence[Path], models: FaceModels) -> Look:
    if len(folders) > MAX_POSES:
        raise MalformedInputError(f"{len(folders)} recordings to enrol; the limit is {MAX_POSES}")
    poses = []
    for folder in folders:
        recording = read_recording(folder)
        try:
            poses.append(learn_pose(recording.challenge, recording.frames(), models))
        except EnrolmentRefusedError as error:
            raise ShadefaceError(f"{str(folder)!r}: {error}") from error
    return combine(poses)


def judge(
    challenge: Challenge, frames: Iterable[Frame], looks: Sequence[Look], models: FaceModels
) -> Verdict:
    scan = Scan(challenge, looks, models)
    return conclude(evidence for evidence in map(scan.add, frames) if evidence is not None)


def conclude(stream: Iterable[Evidence]) -> Verdict:
    """Takes no more evidence than the verdict needs."""
    for evidence in stream:
        # Without the models there is no appearance to ask for; with them it is always scored.
        reason = decide(evidence, appearance_required=False)
        if reason is not None:
            return Verdict(reason, evidence.time if evidence.scores else None, evidence.scores)
    return Verdict(Reason.ENDED_EARLY, None, None)
