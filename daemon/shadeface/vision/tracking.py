"""Following one face through the frames. Nothing here knows the challenge."""

from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from shadeface.vision import geometry
from shadeface.vision.arrays import Floats, Pixels
from shadeface.vision.faces import FaceModels
from shadeface.vision.geometry import PORTRAIT_LANDMARKS, PORTRAIT_TO_FACE, SIDE, sample, shrink
from shadeface.vision.portrait import Description, Portrait
from shadeface.vision.recording import Frame
from shadeface.vision.registration import Registrar, stretch, texture

MARGIN = 8  # around the face's square, as room for finer alignment
CLIPPED = 0.93
_FIRST_SEARCH = 0.35  # by now the stripes have lit a face that the room does not
_SEARCH_EVERY = 0.25
_BACKLOG = 0.55
_LOST_FOR = 0.3
_FEWEST_FRAMES = 8
_LEAST_CORRELATION = 0.5
_MOST_STRETCH = 0.25
_UNLIT = 0.2  # of the brightest frame: too dark to register, and too dark to matter
_SURROUND = (40, 30)
# The true tone curve is unknown. Ratios of small changes, which the checks use, do not need it.
_LINEAR = (np.arange(256, dtype=np.float32) / 255) ** 2.2


@dataclass(frozen=True)
class Track:
    """One face held still, in linear light."""

    times: Floats  # T
    crops: Floats  # T x side x side, the face's square and its margin
    surround: Floats  # T x side, the background's gain beside each row of the crop
    to_crop: Floats  # 3 x 3, from the face's square
    embedding: Floats | None
    eye_span: float  # pixels, in a frame of 480 rows
    speed: float  # eye spans a second
    lost: float  # the share of frames that could not be registered


class _Sample(NamedTuple):
    time: float
    crop: Floats
    cells: Floats
    warp: Floats


class Tracker:
    def __init__(self, models: FaceModels) -> None:
        self._models = models
        self._backlog: list[Frame] = []
        self._next_search = _FIRST_SEARCH
        self._follower: _Follower | None = None
        self.saw_face = False

    def add(self, frame: Frame) -> None:
        frame = Frame(frame.time, geometry.to_working_size(frame.image))
        if self._follower is not None:
            self._follower.add(frame)
            if frame.time - self._follower.last_seen < _LOST_FOR:
                return
            self._follower = None
        self._backlog = [*(f for f in self._backlog if f.time > frame.time - _BACKLOG), frame]
        if frame.time >= self._next_search:
            self._next_search = frame.time + _SEARCH_EVERY
            self._search()

    def prepare(self) -> None:
        """Runs the networks for the next `track` now, on the frames so far."""
        if self._follower is not None:
            self._follower.describe(self._models)

    def track(self) -> Track | None:
        return None if self._follower is None else self._follower.track(self._models)

    def _search(self) -> None:
        recent = [f for f in self._backlog if f.time >= self._backlog[-1].time - _SEARCH_EVERY]
        brightest = max(recent, key=lambda frame: unclipped_light(frame.image))
        landmarks = self._models.find(brightest.image)
        if landmarks is None:
            return
        self.saw_face = True
        self._follower = _Follower(brightest, landmarks)
        for frame in reversed([f for f in self._backlog if f.time < brightest.time]):
            self._follower.add(frame)
        for frame in (f for f in self._backlog if f.time >= brightest.time):
            self._follower.add(frame)
        self._backlog = []


class _Follower:
    def __init__(self, reference: Frame, landmarks: Floats) -> None:
        warp = geometry.similarity(PORTRAIT_LANDMARKS, landmarks) @ np.linalg.inv(PORTRAIT_TO_FACE)
        scale = float(np.hypot(*warp[:2, 0]))
        self._eye_span = scale * geometry.EYE_SPAN * geometry.ROWS / min(reference.image.shape[:2])
        # Crops are sampled at twice their size; a larger face would alias and keep its noise.
        self._reduction = max(1, round(scale / 2.4))
        self._start = geometry.zoom(1 / self._reduction) @ warp
        image = geometry.reduce(reference.image, self._reduction)
        self._shape = image.shape[:2]
        light = _light(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), self._start, SIDE)
        self._brightness = float(light.mean()) + 1e-6
        self._registrar = Registrar(texture(light))
        self._samples: list[_Sample] = []
        self._frames = 0
        self._portrait = Portrait()
        self._description: Description | None = None
        self.last_seen = reference.time

    def add(self, frame: Frame) -> None:
        self._frames += 1
        image = geometry.reduce(frame.image, self._reduction)
        grey = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
        nearest = min(self._samples, key=lambda s: abs(s.time - frame.time), default=None)
        guess = self._start if nearest is None else nearest.warp
        warp, correlation = self._registrar.register(
            lambda warp: texture(_light(grey, warp, SIDE)), guess
        )
        if correlation < _LEAST_CORRELATION or stretch(self._start, warp) > _MOST_STRETCH:
            warp = guess
            if _light(grey, warp, SIDE).mean() > _UNLIT * self._brightness:
                return
        crop = _light(grey, warp @ geometry.shift(-MARGIN), SIDE + 2 * MARGIN, cv2.INTER_CUBIC)
        cells = cv2.resize(cv2.LUT(grey, _LINEAR), _SURROUND, interpolation=cv2.INTER_AREA)
        self._samples.append(_Sample(frame.time, crop, cells, warp))
        self.last_seen = max(self.last_seen, frame.time)
        unclipped = float((crop < CLIPPED).mean())
        weight = (float(crop.mean()) / self._brightness) ** 2 * (unclipped**12 + 1e-4)
        self._portrait.add(image, warp, weight)

    def describe(self, models: FaceModels) -> Description:
        self._description = self._description or self._portrait.describe(models)
        return self._description

    def track(self, models: FaceModels) -> Track | None:
        samples = sorted(self._samples, key=lambda s: s.time)
        if len(samples) < _FEWEST_FRAMES or samples[-1].time < _FIRST_SEARCH:
            self._description = None
            return None
        refinement, embedding = self.describe(models)
        self._description = None
        times = np.array([s.time for s in samples])
        centres = np.array([s.warp[:2] @ (SIDE / 2, SIDE / 2, 1) for s in samples])
        span = geometry.EYE_SPAN * float(np.hypot(*self._start[:2, 0]))
        steps = np.linalg.norm(np.diff(centres, axis=0), axis=1) / np.diff(times)
        return Track(
            times=times,
            crops=np.stack([s.crop for s in samples]),
            surround=self._surround(np.stack([s.cells for s in samples]), centres[0], span),
            to_crop=geometry.shift(MARGIN) @ refinement,
            embedding=embedding,
            eye_span=self._eye_span,
            speed=float(np.median(steps)) / span,
            lost=1 - len(samples) / self._frames,
        )

    def _surround(self, cells: Floats, centre: Floats, span: float) -> Floats:
        """Mains flicker and automatic exposure show on the wall too; the stripes hardly do."""
        height, width = self._shape
        columns = (np.arange(_SURROUND[0]) + 0.5) * width / _SURROUND[0]
        offsets = abs(columns - centre[0])
        cells = cells[..., offsets >= min(1.8 * span, np.sort(offsets)[-4])]
        usual = cells.mean(axis=0) + 1e-5
        ratios = cells / usual
        # Someone passing behind is the exception in their row.
        straying = ((ratios - np.median(ratios, axis=2, keepdims=True)) ** 2).mean(axis=0)
        weights = (usual < 0.9) / (straying + np.median(straying) + 1e-9) + 1e-9
        gains = (ratios * weights).sum(axis=2) / weights.sum(axis=1)
        # Beyond this the room is dark, and it is the stripes that light the wall.
        gains = np.clip(gains, 0.6, 1.6)
        side = SIDE + 2 * MARGIN
        rows = centre[1] + (np.arange(side) - side / 2) * span / geometry.EYE_SPAN
        cell_rows = (np.arange(_SURROUND[1]) + 0.5) * height / _SURROUND[1]
        return np.array([np.interp(rows, cell_rows, gain) for gain in gains], np.float32)


def unclipped_light(image: Pixels) -> float:
    """Greatest in the best-lit of several frames."""
    height, width = image.shape[:2]
    middle = image[height // 4 : -height // 4 : 8, width // 4 : -width // 4 : 8]
    return float(np.where(middle < 250, middle, 0).mean())


def _light(grey: Pixels, warp: Floats, side: int, quality: int = cv2.INTER_LINEAR) -> Floats:
    fine = sample(grey, warp @ geometry.zoom(0.5), 2 * side, quality)
    return shrink(cv2.LUT(fine, _LINEAR), side)
