"""Choosing an exposure that leaves room for the stripes. Levels are fractions of linear white."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from shadeface.camera.node import Limits

TICKS_PER_SECOND = 10_000  # V4L2's unit of exposure time
_PEAK = 0.6  # where the face's highlights should be under the brightest stripe
_GOOD_ENOUGH = (0.75, 1.8)  # wanted over present; each change costs a few frames
CLIPPED = 0.95
_FULL_GAIN = 4  # V4L2 gives gain no unit. This is a first guess, which the next reading corrects.


class Setting(NamedTuple):
    time: int  # ticks
    gain: int


@dataclass(frozen=True)
class Exposure:
    times: Limits
    gains: Limits
    frame_ticks: float
    flicker_ticks: float  # lamps flicker at twice the mains frequency

    def sensitivity(self, setting: Setting) -> float:
        span = max(self.gains.most - self.gains.least, 1)
        gain = 1 + (_FULL_GAIN - 1) * (setting.gain - self.gains.least) / span
        return max(setting.time, 1) * gain

    def nearest(self, sensitivity: float) -> Setting:
        """Time comes before gain, which adds noise. It never slows the frames."""
        time = min(sensitivity, self.frame_ticks, self.times.most)
        if time >= self.flicker_ticks:
            time = (time + 0.5) // self.flicker_ticks * self.flicker_ticks
        time = min(max(round(time), self.times.least, 1), self.times.most)
        share = min(max((sensitivity / max(time, 1) - 1) / (_FULL_GAIN - 1), 0), 1)
        return Setting(time, round(self.gains.least + share * (self.gains.most - self.gains.least)))

    def corrected(self, setting: Setting, level: float, swing: float) -> Setting:
        """For a face that `setting` shows at `level` before the stripes.

        `swing` is the level that the stripes add for each unit of sensitivity; 0 if unknown.
        """
        present = self.sensitivity(setting)
        if level == 0:  # to tell a dark room from a shutter
            return self.nearest(self.frame_ticks * _FULL_GAIN)
        if level >= CLIPPED:
            return self.nearest(present / 6)
        if swing:
            wanted = _PEAK / (level / present + swing)
        else:  # in a dark room, the stripes will be far brighter than what is seen now
            usual = self.sensitivity(Setting(int(self.frame_ticks), self.gains.default))
            wanted = min(present * _PEAK / 2 / level, usual)
        low, high = _GOOD_ENOUGH
        return setting if low < wanted / present < high else self.nearest(wanted)

    def swing(self, setting: Setting, levels: Sequence[float], before: float) -> float:
        """One scan with the screen hidden must not make the next one clip, so it falls slowly."""
        seen = (max(levels) - min(levels)) * (2.5 if max(levels) >= CLIPPED else 1)
        return max(seen / self.sensitivity(setting), before / 2)
