"""One capture through the daemon's own checks and stopping rule."""

from dataclasses import dataclass, field

import numpy as np

from bench import captures, howdy
from bench.attacks import attack
from bench.parallel import models
from shadeface.errors import EnrolmentRefusedError
from shadeface.light.draw import Purpose, draw_challenge
from shadeface.reasons import Reason
from shadeface.vision import decision
from shadeface.vision.enrolment import combine, learn_pose
from shadeface.vision.offline import conclude
from shadeface.vision.response import measure_response
from shadeface.vision.scan import Scan
from shadeface.vision.schedule import signals
from shadeface.vision.sighting import Sighting
from shadeface.vision.template import Look
from shadeface.vision.tracking import unclipped_light
from shadeface.vision.watch import Watch

REPLAYS = 4
_ENROLMENT_TRIES = 4


@dataclass(frozen=True)
class Enrolled:
    name: str
    look: Look
    refusals: int
    howdy: np.ndarray | None

    def howdy_distance(self, seen):
        return None if self.howdy is None else howdy.distance(self.howdy, seen)


@dataclass
class Trial:
    """`stream` is empty where a cheap check already rules out every checkpoint."""

    kind: str
    enrolled: str
    person: object
    stream: list
    sampled: bool = True  # scored whatever the cheap check said, so fit for leaving checks out
    poses: int = len(captures.ENROLMENT_POSES)
    appearance: float | None = None
    howdy: float | None = None
    conditions: dict = field(default_factory=dict)

    @property
    def verdict(self):
        return conclude(self.stream)

    @property
    def accepted(self):
        return self.verdict.reason is Reason.MATCH


class _Camera:
    """Passes frames on, and keeps the best-lit one for Howdy's engine."""

    def __init__(self, capture):
        self._capture, self._best = capture, (-1, None)

    def __iter__(self):
        for frame in self._capture.frames():
            light = unclipped_light(frame.image)
            self._best = max(self._best, (light, frame.image), key=lambda entry: entry[0])
            yield frame

    def howdy(self):
        return howdy.describe(self._best[1])


def enrol(person, poses, with_howdy, with_networks=True):
    """A refused sitting is tried again in another room, as a user would."""
    for attempt in range(_ENROLMENT_TRIES):
        learnt, seen = [], []
        try:
            for capture in captures.enrolment(person, (len(poses), attempt), poses):
                camera = _Camera(capture)
                learnt.append(learn_pose(capture.challenge, camera, models(with_networks)))
                # Howdy will not enrol from a frame with two faces.
                seen += [camera.howdy()] if with_howdy and not capture.conditions.company else []
            return Enrolled(
                person.name, combine(learnt), attempt, np.vstack(seen) if seen else None
            )
        except EnrolmentRefusedError as error:
            refusal = error
    raise RuntimeError(f"{person.name} could not be enrolled: {refusal}")


def attack_trial(kind, victim, accomplice, number, enrolled, with_howdy):
    capture = attack(kind, victim, accomplice, number)
    camera, scan = _Camera(capture), Scan(capture.challenge, [enrolled.look], models())
    stream = []

    def evidence():
        for found in filter(None, map(scan.add, camera)):
            stream.append(found)
            yield found

    conclude(evidence())
    distance = enrolled.howdy_distance(camera.howdy()) if with_howdy else None
    conditions = capture.conditions.summary()
    return Trial(kind, victim.name, victim, stream, howdy=distance, conditions=conditions)


def live_trials(person, number, lux, gallery, with_howdy, with_networks=True):
    """One live capture: as its owner, as a stranger to everyone else, and replayed."""
    capture = captures.owner(person, number, lux)
    camera, watch = _Camera(capture), Watch(capture.challenge.end, models(with_networks))
    moments = [
        (frame.time, watch.finished, watch.tracker.track(), watch.tracker.saw_face)
        for frame in camera
        if watch.add(frame)
    ]
    tracks = [track for _, _, track, _ in moments]

    def sight(challenge):
        return [track and Sighting.of(track, signals(challenge)) for track in tracks]

    def stream(sightings, look):
        return [
            decision.Evidence(time, final, sighting and sighting.score_best([look]), saw_face)
            for (time, final, _, saw_face), sighting in zip(moments, sightings, strict=True)
        ]

    sightings = sight(capture.challenge)
    seen = camera.howdy() if with_howdy else None
    random = np.random.default_rng([capture.conditions.seed, 9])
    sample = random.choice(len(gallery), 2 if with_networks else 12)
    trials = []
    for index, enrolled in enumerate(gallery):
        own = enrolled.name == person.name
        sampled = own or index in sample
        if not (sampled or with_networks):
            continue
        appearance = max((s.appearance(enrolled.look) or 0 for s in sightings if s), default=0)
        hopeless = not sampled and appearance < decision.APPEARANCE
        trials.append(
            Trial(
                "owner" if own else "stranger",
                enrolled.name,
                person,
                [] if hopeless else stream(sightings, enrolled.look),
                sampled,
                len(enrolled.look.poses),
                appearance,
                enrolled.howdy_distance(seen),
                capture.conditions.summary() if own else {},
            )
        )
    if lux is not None or not with_networks:
        return trials

    own = next(trial for trial in trials if trial.kind == "owner")
    look = next(enrolled.look for enrolled in gallery if enrolled.name == person.name)
    for replay in range(REPLAYS):
        fresh = draw_challenge(Purpose.VERIFY, int(random.integers(1 << 40)))
        leads = (measure_response(track, signals(fresh)).lead for track in tracks if track)
        hopeless = replay > 0 and all(lead <= 0 for lead in leads)
        found = [] if hopeless else stream(sight(fresh), look)
        trials.append(Trial("replay", person.name, person, found, replay == 0, howdy=own.howdy))
    return trials
