"""Owners, strangers, look-alikes and prints against the daemon's own templates and thresholds."""

from dataclasses import dataclass, replace
from functools import partial
from time import process_time

import numpy as np

from bench.attacks import ATTACKS
from bench.captures import ENROLMENT_POSES, draw_conditions, seed_of
from bench.infrared.captures import Shot, draw_sensor, on_the_day
from bench.parallel import models, spread
from shadeface.simulation.mesh import Placement
from shadeface.simulation.scene import Scene
from shadeface.simulation.screen import ScreenHistory
from shadeface.simulation.webcam import Webcam
from shadeface.vision.infrared.api import describe, learn_infrared, score_infrared
from shadeface.vision.infrared.template import Template
from shadeface.vision.sface import EMBEDDING_SIZE

PRINTS = ("flat print", "bent print", "glossy print")
ENROLMENT_SECONDS = 1.3
_WHITE = ScreenHistory()
_WHITE.show(-60, np.full((1, 1, 3), 255, np.uint8))


@dataclass(frozen=True)
class Results:
    """A score of minus infinity means that no face was found."""

    scores: np.ndarray  # people x probes x enrolled
    colour: np.ndarray  # the same, by SFace on the colour camera
    prints: np.ndarray  # people x kinds
    sensors: list
    seconds: float  # to score one probe


def sensor_of(person):
    return draw_sensor(seed_of(person.name, "infrared camera"))


def _shot(person, layer, c):
    return Shot(layer, c.room, c.motion, on_the_day(sensor_of(person), c.seed))


def enrolment_shots(person):
    sitting = draw_conditions(seed_of(person.name, "infrared enrolment"))
    for yaw, pitch in ENROLMENT_POSES:
        seed = seed_of(sitting.seed, yaw, pitch)
        c = replace(sitting, seed=seed, motion=replace(sitting.motion, seed=seed))
        placement = Placement(0.45 + sitting.seed % 11 / 100, y=-0.02, yaw=yaw, pitch=pitch)
        yield _shot(person, person.face(placement, c.room, enrolling=True), c), c


def probe_shots(person, count):
    for number in range(count):
        c = draw_conditions(seed_of(person.name, "infrared owner", number))
        yield _shot(person, person.face(c.placement, c.room, smiling=c.smiling), c), c


def print_shots(person):
    for kind in PRINTS:
        c = draw_conditions(seed_of(person.name, "infrared", kind))
        [(layer, _)] = ATTACKS[kind](person, None, c, np.random.default_rng(c.seed))
        yield _shot(person, layer, c)


def colour_embedding(shot, c):
    """The same moment through the colour camera, under a white screen."""
    scene = Scene([(shot.layer, c.motion)], c.room, c.nits, c.seed)
    image = Webcam(scene, c.sensor, c.seed).frame(0, _WHITE)
    landmarks = models().find(image)
    return np.zeros(EMBEDDING_SIZE) if landmarks is None else models().embed(image, landmarks)


def _observe(probes, person):
    enrolment, live = list(enrolment_shots(person)), list(probe_shots(person, probes))
    template = learn_infrared([shot.frames(ENROLMENT_SECONDS) for shot, _ in enrolment], models())
    colour = np.sum([colour_embedding(*take) for take in enrolment], axis=0)
    frames, start = live[0][0].frames(), process_time()
    score_infrared(frames, [template], models())
    return (
        process_time() - start,
        Template.from_bytes(template),
        colour / np.linalg.norm(colour),
        [describe(shot.frames(), models()) for shot, _ in live],
        [colour_embedding(*take) for take in live],
        [describe(shot.frames(), models()) for shot in print_shots(person)],
    )


def _score(template, seen):
    return -np.inf if seen is None else template.score(*seen)


def evaluate(people, probes):
    observed = spread(partial(_observe, probes), people, "verification")
    seconds, templates, colours, live, live_colours, prints = zip(*observed, strict=True)
    return Results(
        np.array([[[_score(t, seen) for t in templates] for seen in own] for own in live]),
        np.array(live_colours) @ np.transpose(colours),
        np.array([[_score(t, s) for s in own] for t, own in zip(templates, prints, strict=True)]),
        [sensor_of(person) for person in people],
        float(np.median(seconds)),
    )
