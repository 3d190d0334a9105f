"""One scan: frames go in as they arrive, and evidence comes out at a few set moments."""

from collections.abc import Iterable, Sequence

import cv2
import numpy as np

from shadeface.light.challenge import Challenge
from shadeface.vision.arrays import Floats, Pixels
from shadeface.vision.decision import Evidence
from shadeface.vision.faces import FaceModels
from shadeface.vision.geometry import blur, oval
from shadeface.vision.recording import Frame
from shadeface.vision.schedule import signals
from shadeface.vision.sighting import Sighting
from shadeface.vision.template import Look
from shadeface.vision.tracking import Track, Tracker

# Each moment is one more chance for an impostor, so they are few.
_CHECKPOINTS = (0.6, 0.85, 1.5)
_EARLIEST_FRAME = -0.16
_LAST_FRAME_SLACK = 0.06  # the frame that closes the challenge may be dropped
_CLOSEST_FRAMES = 0.014  # a camera faster than 60 fps adds cost and no light
_JITTER = 1.2  # the next frame comes within this many periods
_PICTURE_SIDE = 192


class Watch:
    """Follows the face, and says when a frame is the last before a checkpoint."""

    def __init__(self, end: float, models: FaceModels, *, only_at_end: bool = False) -> None:
        self.tracker = Tracker(models)
        self.finished = False
        self._end = end - _LAST_FRAME_SLACK
        self._due = [] if only_at_end else [t for t in _CHECKPOINTS if t < self._end]
        self._previous = -np.inf
        self._period = 0.1

    def add(self, frame: Frame) -> bool:
        interval = frame.time - self._previous
        if self.finished or frame.time < _EARLIEST_FRAME or interval < _CLOSEST_FRAMES:
            return False
        self._previous, self._period = frame.time, min(self._period, interval)
        self.tracker.add(frame)
        self.finished = frame.time >= self._end
        passed = sum(frame.time > time for time in self._closing())
        del self._due[:passed]
        if self.finished or passed:
            return True
        # The networks take half of a verdict's time, and one frame more hardly changes their input.
        if frame.time + _JITTER * self._period > min([self._end, *self._closing()]):
            self.tracker.prepare()
        return False

    def _closing(self) -> list[float]:
        """For each checkpoint to come, the time after which a frame is taken as its last."""
        return [time - _JITTER * self._period for time in self._due]

    def run(self, frames: Iterable[Frame]) -> Track | None:
        for frame in frames:
            if self.add(frame) and self.finished:
                return self.tracker.track()
        return None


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
        """The face under each stripe, less the room, and its relief. Empty without a face."""
        if self._sighting is None:
            return {}
        shading = self._sighting.shading
        lit, (sideways, upward) = shading.lit / 2, shading.tilted.transpose(2, 0, 1)
        halves = {"left": sideways, "right": -sideways, "top": upward, "bottom": -upward}
        white = 1.3 * np.percentile(lit, 95) + 1e-9
        pictures = {
            name: np.clip(blur(lit + change, 0.6) / white, 0, 1) ** (1 / 2.2)
            for name, change in halves.items()
        }
        slope = blur(shading.tilt, 1).sum(axis=2)
        pictures["relief"] = 0.5 + 6 * (slope - blur(slope, 10)) * oval()
        return {name: _to_pixels(picture) for name, picture in pictures.items()}


def _to_pixels(picture: Floats) -> Pixels:
    large = cv2.resize(picture, (_PICTURE_SIDE, _PICTURE_SIDE), interpolation=cv2.INTER_CUBIC)
    return cv2.cvtColor(np.clip(large * 255, 0, 255).astype(np.uint8), cv2.COLOR_GRAY2BGR)
