"""When the evidence is weighed: at a few set moments, and at the challenge's end."""

from collections.abc import Iterable

import numpy as np

from shadeface.vision.faces import FaceModels
from shadeface.vision.recording import Frame
from shadeface.vision.tracking import Track, Tracker

# Each moment is one more chance for an impostor, so they are few.
_CHECKPOINTS = (0.6, 0.85, 1.5)
_EARLIEST_FRAME = -0.16
_LAST_FRAME_SLACK = 0.06  # the frame that closes the challenge may be dropped
_CLOSEST_FRAMES = 0.014  # a camera faster than 60 fps adds cost and no light
_JITTER = 1.2  # the next frame comes within this many periods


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
