"""Frames in, verdict out."""

from dataclasses import replace
from unittest.mock import Mock, patch

import cv2
import numpy as np
import pytest

from shadeface.light.challenge import Challenge, Step
from shadeface.light.draw import Purpose, draw_challenge
from shadeface.reasons import Reason
from shadeface.simulation.sitting import film, record
from shadeface.simulation.webcam import Sensor
from shadeface.vision.offline import judge
from shadeface.vision.recording import Frame
from shadeface.vision.scan import Scan
from shadeface.vision.sighting import Sighting
from shadeface.vision.template import Look
from tests.support.filming import (
    ENROLMENT,
    OWNER,
    PRINT,
    STRANGER,
    VERIFY,
    frames_of,
    look_of,
    models_in,
)


@pytest.fixture(params=["with models", "without"])
def either(request):
    return models_in(None if request.param == "without" else request.getfixturevalue("models_dir"))


@pytest.fixture
def bare():
    return models_in(None)


def verdict_on(frames, models, challenge=VERIFY):
    return judge(challenge, frames, [look_of(ENROLMENT, models)], models)


def changed(change):
    return [Frame(time, change(image)) for time, image in frames_of(OWNER)]


def test_the_owner_is_accepted_at_the_first_checkpoint(either):
    verdict = verdict_on(frames_of(OWNER), either)
    assert verdict.reason is Reason.MATCH
    assert verdict.decided_at <= 0.6


def test_a_stranger_is_refused(either):
    assert verdict_on(frames_of(STRANGER), either).reason is Reason.STRANGER


def test_a_print_of_the_owner_is_flat(either):
    assert verdict_on(frames_of(PRINT), either).reason is Reason.FLAT


@pytest.mark.parametrize("seed", range(2, 6))
def test_a_replay_shows_the_wrong_light(seed, bare):
    fresh = draw_challenge(Purpose.VERIFY, seed)
    assert verdict_on(frames_of(OWNER), bare, fresh).reason is Reason.WRONG_LIGHT


def test_a_hidden_overlay_is_named(bare):
    unlit = Challenge((Step(0, ()),), 3)
    frames = [frame for frame in frames_of(OWNER, unlit) if frame.time > 0.2]
    assert verdict_on(frames, bare).reason is Reason.SCREEN_HIDDEN


def test_sunlight_is_not_taken_for_a_face_or_an_attack(bare):
    reason = verdict_on(frames_of(replace(OWNER, lux=5000)), bare).reason
    assert reason in (Reason.TOO_BRIGHT, Reason.SCREEN_HIDDEN)


def test_a_mirrored_camera_is_refused(bare):
    assert verdict_on(changed(lambda image: cv2.flip(image, 1)), bare).reason is not Reason.MATCH


@pytest.mark.parametrize("level", [0, 128, 255])
def test_an_empty_picture_has_no_face(level, either):
    verdict = verdict_on(changed(lambda image: np.full_like(image, level)), either)
    assert (verdict.reason, verdict.decided_at) == (Reason.NO_FACE, None)


def test_an_empty_chair_is_given_up_early_and_a_face_is_not(bare):
    def until(seconds, frames):
        return verdict_on([frame for frame in frames if frame.time <= seconds], bare).reason

    empty = list(changed(lambda image: np.full_like(image, 128)))
    assert until(0.9, empty) is Reason.NO_FACE
    assert until(0.7, empty) is Reason.ENDED_EARLY
    assert until(0.9, frames_of(OWNER)) is not Reason.NO_FACE


def test_the_verdict_needs_its_last_frame_and_no_later_one(bare):
    whole = verdict_on(frames_of(OWNER), bare)
    needed = [frame for frame in frames_of(OWNER) if frame.time <= whole.decided_at]
    assert verdict_on(needed, bare) == whole
    cut = verdict_on(needed[:-1], bare)
    assert (cut.reason, cut.decided_at) == (Reason.ENDED_EARLY, None)


@pytest.mark.parametrize(
    "sensor",
    [
        Sensor(fps=15, lag=0.15),
        Sensor(lag=0, readout=0.03, jpeg_quality=70),
        Sensor(gamma=2.6, contrast=0.5, denoising=0.5, sharpening=0.6),
        Sensor(flicker=0.3, settling=0.4),
    ],
    ids=["slow", "rolling", "processed", "flickering"],
)
def test_the_owner_is_accepted_through_a_poor_camera(sensor, bare):
    assert verdict_on(record(film(OWNER, sensor), VERIFY), bare).reason is Reason.MATCH


def test_the_owner_is_accepted_in_the_dark_and_in_a_larger_picture(bare):
    frames = record(film(replace(OWNER, lux=0)), VERIFY)
    wide = (Frame(time, cv2.resize(image[60:420], (1920, 1080))) for time, image in frames)
    assert verdict_on(wide, bare).reason is Reason.MATCH


def test_any_of_several_looks_admits_its_owner_alone(either):
    others = [look_of(replace(ENROLMENT, person=person), either) for person in (2, 3)]
    everyone = [*others, look_of(ENROLMENT, either)]
    assert judge(VERIFY, frames_of(OWNER), everyone, either).reason is Reason.MATCH
    assert judge(VERIFY, frames_of(OWNER), others, either).reason is not Reason.MATCH


@pytest.mark.parametrize("nearest_fits", [True, False])
def test_a_second_look_is_scored_only_if_the_nearest_is_not_recognised(nearest_fits, models_dir):
    models = models_in(models_dir)
    nearest = own = look_of(ENROLMENT, models)
    if not nearest_fits:
        (pose,) = own.poses
        nearest = Look((replace(pose, texture=-pose.texture, tilt=-pose.tilt),))
    with patch.object(Sighting, "score", autospec=True, side_effect=Sighting.score) as score:
        verdict = judge(VERIFY, frames_of(OWNER), [nearest, *[own] * 4], models)
    assert verdict.reason is Reason.MATCH
    assert score.call_count == (1 if nearest_fits else 2)


def test_the_networks_run_once_for_each_checkpoint_and_before_its_frame(bare):
    models = Mock(wraps=bare)
    scan = Scan(VERIFY, [look_of(ENROLMENT, bare)], models)
    runs = []
    for frame in frames_of(OWNER):
        before = models.embed.call_count
        if scan.add(frame):
            runs.append((before, models.embed.call_count))
    assert runs == [(1, 1), (2, 2), (3, 3), (4, 4)]


def test_a_checkpoint_is_kept_when_the_frames_just_before_it_are_dropped(either):
    last = verdict_on(frames_of(OWNER), either).decided_at
    frames = [frame for frame in frames_of(OWNER) if not last - 0.08 < frame.time < last]
    verdict = verdict_on(frames, either)
    assert (verdict.reason, verdict.decided_at) == (Reason.MATCH, last)


def test_the_pictures_show_a_heads_relief_and_none_on_a_print(bare):
    def pictures(sitting):
        scan = Scan(VERIFY, [look_of(ENROLMENT, bare)], bare)
        for frame in frames_of(sitting):
            scan.add(frame)
        return {name: picture.astype(float) for name, picture in scan.pictures().items()}

    head, paper = pictures(OWNER), pictures(PRINT)
    assert head["relief"].std() > 2 * paper["relief"].std()
    towards_left = head["left"] - head["right"]
    assert towards_left[:, 130:160].mean() > 0 > towards_left[:, 30:60].mean()
