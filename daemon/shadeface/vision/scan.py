"""One scan: frames go in as they arrive, and evidence comes out at a few set moments."""

from collections.abc import Sequence

from shadeface.light.challenge import Challenge
from shadeface.vision.arrays import Pixels
from shadeface.vision.decision import Evidence
from shadeface.vision.faces import FaceModels
from shadeface.vision.pictures import pictures
from shadeface.vision.recording import Frame
from shadeface.vision.schedule import signals
from shadeface.vision.sighting import Sighting
from shadeface.vision.template import Look
from shadeface.vision.watch import Watch


class Scan:
    def __init__(self, challenge: Challenge, looks: Sequence[Look], models: FaceModels) -> None:
        self._signals = signals(challenge)
        self._looks = looks
        self._watch = Watch(challenge.end, models)
        self._sighting: Sighting | None = None

    def add(self, frame: Frame) -> Evidence | None:
        """Frames must come in order of time."""
        if not self._watch.add(frame):
            return None
        track, scores = self._watch.tracker.track(), None
        if track is not None:
            self._sighting = Sighting.of(track, self._signals)
            scores = self._sighting.score_best(self._looks)
        return Evidence(frame.time, self._watch.finished, scores, self._watch.tracker.saw_face)

    def pictures(self) -> dict[str, Pixels]:
        """Of the last checkpoint. Empty without a face."""
        return {} if self._sighting is None else pictures(self._sighting.shading)
