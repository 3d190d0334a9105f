"""The protocols of the paper's tables 1 and 2, on simulated infrared."""

from dataclasses import replace
from functools import partial
from itertools import product

import cv2
import numpy as np

from bench.captures import seed_of
from bench.infrared.captures import Shot, draw_sensor
from bench.parallel import models, spread
from shadeface.simulation.layers import Room
from shadeface.simulation.mesh import Placement, unit
from shadeface.simulation.scene import Motion
from shadeface.vision.infrared.difference import emitter_view
from shadeface.vision.infrared.face import CROPS, Face
from shadeface.vision.infrared.subspace import DISCRIMINANTS
from shadeface.vision.infrared.svm import separate
from shadeface.vision.infrared.template import fuse
from shadeface.vision.sface import EMBEDDING_SIZE

PEOPLE = 40
SITTINGS = 2
LIGHTS = {"left": (-65, 0), "bottom": (0, -60), "right": (65, 0), "top": (0, 60)}
VARIANTS = [*product(("ambient", "differenced"), ("given", "detector")), ("differenced", "pupils")]


def _shot(person, sitting, light, number):
    """The second sitting uses other photographs: London's smiles, and the other half of Yale B."""
    seed = seed_of(person.name, "protocol", sitting, light, number)
    random = np.random.default_rng(seed)
    room = Room(random.uniform(100, 300), *LIGHTS[light], direct=0.85)
    yaw, pitch, roll = random.uniform(-5, 5, 3)
    placement = Placement(random.uniform(0.45, 0.6), y=-0.02, yaw=yaw, pitch=pitch, roll=roll)
    layer = person.face(placement, room, enrolling=sitting == 0, smiling=sitting == 1)
    paper = {"strobe": "1:1", "drops": 0, "pupil_glow": random.uniform(0.7, 2)}
    motion = Motion(random.uniform(1, 6), seed=seed)
    return Shot(layer, room, motion, replace(draw_sensor(seed), **paper))


def sightings(person, sitting, light, number):
    """One lit and one unlit frame, as in the paper: ambient, then differenced, with true eyes."""
    shot = _shot(person, sitting, light, number)
    camera = shot.camera()
    pair = list(camera.record(2 / shot.sensor.fps))
    for frames in (pair[1:], pair):
        view = emitter_view(frames, models())
        if view is None:
            yield None
            continue
        eyes = shot.layer.eyes + shot.layer.corner - camera.corner + shot.motion.at(view.time)[:2]
        given = cv2.transform(eyes[None], np.linalg.inv(view.to_image)[:2])[0]
        yield Face.of(view, models()), given


def _describe(person, *take):
    """For each of `VARIANTS`, features; and SFace's embedding of the differenced face."""
    features = np.zeros((len(VARIANTS), CROPS, DISCRIMINANTS), np.float16)
    seen = dict(zip(("ambient", "differenced"), sightings(person, *take), strict=True))
    for row, (kind, eyes) in zip(features, VARIANTS, strict=True):
        if seen[kind]:  # a face that was not found stays zero, and counts as an error
            face, given = seen[kind]
            places = {"given": given, "pupils": face.eyes, "detector": face.landmarks[:2]}
            row[:] = face.features(places[eyes])
    found = seen["differenced"]
    return features, found[0].embedding(models()) if found else np.zeros(EMBEDDING_SIZE)


def _describe_all(recordings, person):
    shape = (SITTINGS, len(LIGHTS), recordings)
    takes = product(range(SITTINGS), LIGHTS, range(recordings))
    parts = zip(*(_describe(person, *take) for take in takes), strict=True)
    return [np.reshape(part, shape + part[0].shape) for part in parts]


def _error(trained, tested, embeddings, training, test):
    """Closed-set identification error. `training` and `test` pick sittings and lights."""

    def pick(array, sittings, lights):
        part = array[:, sittings][:, :, lights]
        return part.reshape(len(array), -1, *array.shape[4:]).astype(np.float32)

    gallery, probes = pick(trained[..., 0, :], *training), pick(tested, *test)
    normals = [separate(own, np.vstack(np.delete(gallery, n, 0))) for n, own in enumerate(gallery)]
    scores = np.tensordot(probes, np.transpose(normals), 1).max(axis=2)
    if embeddings is not None:
        scores = fuse(scores, pick(embeddings, *test) @ unit(pick(embeddings, *training).sum(1)).T)
    wrong = scores.argmax(axis=2) != np.arange(len(gallery))[:, None]
    return np.mean(wrong | ~probes.any(axis=(2, 3)))


def errors(trained, tested, embeddings=None):
    """The three protocols, for people x sittings x lights x recordings x crops x discriminants."""
    sittings, lights = [*range(SITTINGS)], [*range(len(LIGHTS))]
    others = [[other for other in lights if other != light] for light in lights]
    protocols = {
        "Across sittings": [(([s], lights), ([1 - s], lights)) for s in sittings],
        "Across light": [((sittings, [c]), (sittings, others[c])) for c in lights],
        "Across both": [(([s], [c]), ([1 - s], others[c])) for s, c in product(sittings, lights)],
    }
    return {
        name: np.mean([_error(trained, tested, embeddings, *split) for split in splits])
        for name, splits in protocols.items()
    }


def evaluate(people, recordings):
    """Errors by row and protocol: four rows of table 1, two of table 2, and two of our own."""
    chosen = [people[n * len(people) // PEOPLE] for n in range(PEOPLE)]
    described = spread(partial(_describe_all, recordings), chosen, "protocols")
    features, embeddings = map(np.array, zip(*described, strict=True))

    def row(kind, training_eyes, test_eyes, embeddings=None):
        variants = (VARIANTS.index((kind, eyes)) for eyes in (training_eyes, test_eyes))
        return errors(*(features[:, :, :, :, n] for n in variants), embeddings)

    return {
        "Ambient, given eyes": row("ambient", "given", "given"),
        "Ambient, automatic eyes": row("ambient", "detector", "detector"),
        "Differenced, given eyes": row("differenced", "given", "given"),
        "Differenced, automatic eyes": row("differenced", "pupils", "pupils"),
        "Ambient, given then automatic": row("ambient", "given", "detector"),
        "Differenced, given then automatic": row("differenced", "given", "pupils"),
        "Differenced, the detector's eyes": row("differenced", "detector", "detector"),
        "Differenced, automatic eyes, with SFace": row(
            "differenced", "pupils", "pupils", embeddings
        ),
    }
