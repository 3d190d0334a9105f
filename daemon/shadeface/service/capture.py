"""Filming one challenge: wake the camera, light the screen, and stamp frames on its clock."""

import asyncio
import math
import time
from collections import deque
from collections.abc import AsyncGenerator, Awaitable, Callable, Coroutine
from contextlib import aclosing
from dataclasses import replace
from typing import Any, NamedTuple

from shadeface.camera import Camera, CameraError, RawFrame
from shadeface.camera.exposure import CLIPPED
from shadeface.light.challenge import Challenge
from shadeface.obstacles import Obstacle, UnavailableError
from shadeface.pace import PACE, allow
from shadeface.service.screens import Screen
from shadeface.tasks import alongside

LEAD_SECONDS = 0.15
TAIL_SECONDS = 0.1
INFRARED_SECONDS = 0.5
_WAKING_SECONDS = 0.15
_ALIKE = 0.03  # two levels within this share of each other
_SETTLE_SECONDS = 0.12  # a new exposure takes about three frames to show
_FADE_SECONDS = 0.05  # and then a denoiser must forget the old one
_EXPOSURE_ROUNDS = 4
_SILENCE_SECONDS = 3.5  # a backstop: a camera reports its own stall sooner
_MAX_WAITING_FRAMES = 128


class Reading(NamedTuple):
    level: float  # the face's highlights, as a fraction of full linear light
    blank: bool


Meter = Callable[[RawFrame], Awaitable[Reading | None]]


class Cue:
    """When a scan may begin: at once, or after a wait of at most `longest_wait` seconds."""

    def __init__(self, charge: Callable[[], None] | None = None, longest_wait: float = 0) -> None:
        self._charge = charge
        self.longest_wait = longest_wait
        self.awaited = asyncio.Event()  # nothing else is known to stand in the way
        self.given = asyncio.Event()
        if not longest_wait:
            self.given.set()

    def begin(self) -> None:
        """Before a frame is judged. A second scan for the same request is not charged again."""
        charge, self._charge = self._charge, None
        if charge:
            charge()


class Feed:
    """Keeps taking frames while the worker is busy, since a camera drops those not taken.

    The camera is on from the first use until `aclose`, and again if it is used after that.
    """

    def __init__(self, camera: Camera, *, patient: bool) -> None:
        self.camera = camera
        self._patient = patient
        self._filling: asyncio.Task[None] | None = None
        self._frames: asyncio.Queue[RawFrame | CameraError] = asyncio.Queue(_MAX_WAITING_FRAMES)
        self.began = math.inf  # the time of the first frame since the camera came on
        self.lead: deque[RawFrame] = deque()  # the last LEAD_SECONDS that `skip_until` saw

    def start(self) -> None:
        self._filling = self._filling or asyncio.create_task(self._fill())

    async def aclose(self) -> None:
        filling, self._filling = self._filling, None
        if filling:
            filling.cancel()
            await asyncio.gather(filling, return_exceptions=True)
        self._frames = asyncio.Queue(_MAX_WAITING_FRAMES)
        self.began = math.inf
        self.lead.clear()

    async def _fill(self) -> None:
        try:
            async with self.camera.stream(patient=self._patient) as stream:
                async for frame in stream:
                    await self._frames.put(frame)
            raise CameraError(Obstacle.CAMERA_UNPLUGGED)
        except CameraError as error:
            await self._frames.put(error)

    async def next(self) -> RawFrame:
        self.start()
        try:
            async with asyncio.timeout(allow(_SILENCE_SECONDS)):
                frame = await self._frames.get()
        except TimeoutError:
            raise CameraError(Obstacle.CAMERA_STALLED) from None
        if isinstance(frame, CameraError):
            raise frame
        self.began = min(self.began, frame.time)
        return frame

    async def skip_until(self, moment: float, ready: Callable[[], bool] = lambda: True) -> RawFrame:
        while not (self.lead and self.lead[-1].time >= moment and ready()):
            self.lead.append(await self.next())
            while self.lead[-1].time - self.lead[0].time > LEAD_SECONDS * PACE.get().stretch:
                self.lead.popleft()
        return self.lead[-1]


async def capture(
    feed: Feed,
    screen: Screen,
    challenge: Challenge,
    prepare: Coroutine[Any, Any, object],
    meter: Meter,
    cue: Cue,
) -> AsyncGenerator[RawFrame]:
    """Frames from just before the challenge to just after it.

    `prepare` runs while the camera wakes, and nothing flashes until both are ready and the cue
    is given.
    Closing the generator removes the overlay.
    """
    stretch = PACE.get().stretch
    shown = _stretched(challenge, stretch)
    async with alongside(prepare) as preparation:
        await feed.skip_until(-math.inf, preparation.done)
        preparation.result()
        steady = await expose(feed, meter)
        await feed.skip_until(steady, lambda: cue.given.is_set() and screen.is_rested_for(shown))
        while feed.lead[0].time < steady:
            feed.lead.popleft()

        async with screen.showing(shown) as zero:
            cue.begin()
            moment = -math.inf
            while moment < challenge.end + TAIL_SECONDS:
                try:
                    frame = feed.lead.popleft() if feed.lead else await feed.next()
                except CameraError as error:  # too late to try another camera
                    raise UnavailableError(error.obstacle, error.cause) from error
                if (frame.time - zero) / stretch > max(moment, -LEAD_SECONDS):
                    moment = (frame.time - zero) / stretch
                    yield frame._replace(time=moment)


def _stretched(challenge: Challenge, factor: int) -> Challenge:
    steps = tuple(replace(step, time=step.time * factor) for step in challenge.steps)
    return Challenge(steps, challenge.end * factor)


async def expose(feed: Feed, meter: Meter) -> float:
    """Returns the time from which frames have the exposure chosen."""
    stretch = PACE.get().stretch
    steady, reading = await _first_reading(feed, meter)
    for rounds_left in reversed(range(_EXPOSURE_ROUNDS)):
        if reading is None:
            break
        if reading.blank and not rounds_left:
            raise CameraError(Obstacle.CAMERA_COVERED, "the picture is black")
        if not (await feed.camera.expose(0 if reading.blank else reading.level) or reading.blank):
            break
        shows = time.monotonic() + _SETTLE_SECONDS * stretch
        steady = shows + _FADE_SECONDS * stretch
        if rounds_left:
            reading = await meter(await feed.skip_until(shows))
    return steady


async def _first_reading(feed: Feed, meter: Meter) -> tuple[float, Reading | None]:
    """With the time from which frames can be trusted.

    A waking camera's frames may be dark for no reason, so a dark one counts only once repeated.
    """
    frame, before = await feed.skip_until(-math.inf), math.inf
    while True:
        reading = await meter(frame)
        if frame.time >= (awake := feed.began + _WAKING_SECONDS * PACE.get().stretch):
            return awake, reading
        if reading and not reading.blank:
            level = reading.level
            if level >= CLIPPED:  # a camera that cannot be told may yet mend that itself
                return awake, reading
            if feed.camera.suits(level) or abs(level - before) < _ALIKE * level:
                return frame.time, reading
            before = level
        frame = await feed.skip_until(math.nextafter(frame.time, math.inf))


async def film_briefly(camera: Camera, *, patient: bool) -> list[RawFrame]:
    """From the very first frame, since some infrared emitters flash only once."""
    async with aclosing(Feed(camera, patient=patient)) as feed:
        frames = [await feed.next()]
        while frames[-1].time - frames[0].time < INFRARED_SECONDS:
            frames.append(await feed.next())
    return [frame._replace(time=frame.time - frames[0].time) for frame in frames]


async def stream_together(colour: Camera, infrared: Camera) -> bool:
    """Whether both keep sending while the other is on."""
    try:
        async with (
            aclosing(Feed(colour, patient=True)) as one,
            aclosing(Feed(infrared, patient=True)) as other,
        ):
            one.start()
            other.start()
            await one.next()
            await other.next()
            end = time.monotonic() + INFRARED_SECONDS
            await one.skip_until(end)
            await other.skip_until(end)
    except CameraError:
        return False
    return True
