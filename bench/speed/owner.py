"""The simulated person who enrols and unlocks."""

from functools import cache

from bench.data import MODELS
from bench.speed.rig import CAMERA
from shadeface.light.draw import Purpose, draw_challenge
from shadeface.simulation.sitting import Sitting, film, record
from shadeface.store.looks import StoredLook
from shadeface.vision.decision import MAX_POSES
from shadeface.vision.enrolment import combine, learn_pose
from shadeface.vision.faces import load_models

ENROLMENT = Sitting(person=1, lux=80, light_azimuth=-30, seed=1)


def sitting(lux=150, seed=2):
    return Sitting(person=1, lux=lux, light_azimuth=30, seed=seed)


def filmed(sitting, purpose):
    challenge = draw_challenge(purpose, sitting.seed)
    return challenge, record(film(sitting), challenge)


def look(name="usual"):
    return StoredLook(name, CAMERA, 0, _template())


@cache
def _template():
    """Of the largest size, though its poses are alike."""
    pose = learn_pose(*filmed(ENROLMENT, Purpose.ENROLL), load_models(MODELS))
    return combine([pose] * MAX_POSES).to_bytes()
