"""Helping someone into place before a pose. It only advises: the stripes follow regardless."""

import math
import time
from collections.abc import Callable
from functools import partial

from shadeface import fields
from shadeface.bus.guidance import PREVIEW_BYTES, Audience, Place, Prompt
from shadeface.camera import RawFrame
from shadeface.errors import MalformedInputError
from shadeface.service.capture import Feed, Reading, expose
from shadeface.service.jobs import JOB_SECONDS, reading_of
from shadeface.service.supervisor import Worker
from shadeface.worker.wire import Packet, pack_frame

# These are a person's times, so the machine's pace does not lengthen them. With VIEW_SECONDS they
# also limit what a caller that reads no previews can leave queued on the bus.
FIRST_WAIT_SECONDS = 10.0
LATER_WAIT_SECONDS = 4.0
VIEW_SECONDS = 0.09
_STILL_SECONDS = 0.25
_STILL_SPANS = 0.15  # above the detectors' own jitter


class Framing:
    def __init__(self, worker: Worker, feed: Feed, audience: Audience) -> None:
        self._worker = worker
        self._feed = feed
        self._audience = audience
        self._wait = FIRST_WAIT_SECONDS

    async def settle(self, say: Callable[[str], None], not_before: float) -> None:
        """Until the face is in place and still. The present prompt stands until `not_before`."""
        self._feed.start()
        await self._worker.ask(Packet({"job": "load"}), JOB_SECONDS)
        await self._feed.skip_until(time.monotonic())
        await expose(self._feed, partial(_meter, self._worker))
        deadline = max(time.monotonic(), not_before) + self._wait
        anchor, still_since, due = None, math.inf, -math.inf
        while True:
            frame = await self._feed.skip_until(max(due, time.monotonic() - VIEW_SECONDS))
            due = frame.time + VIEW_SECONDS
            place, pixels = await _view(self._worker, frame)
            correction = place.correction() if place else Prompt.FIND
            if pixels:
                self._audience.preview(pixels, correction is None)
            if correction or _has_moved(anchor, place) or frame.time < not_before:
                anchor, still_since = place, frame.time
            if time.monotonic() >= not_before:
                say(correction or Prompt.STILL)
            if frame.time - still_since >= _STILL_SECONDS:
                self._wait = min(self._wait, LATER_WAIT_SECONDS)
                return
            if time.monotonic() >= deadline:
                # In a dark room only the stripes show the face, so waiting again would not help.
                self._wait = 0
                say(Prompt.STILL)
                return


def _has_moved(before: Place | None, now: Place | None) -> bool:
    return not (before and now) or math.dist(before, now) > _STILL_SPANS * now.eye_span


async def _ask(worker: Worker, job: str, frame: RawFrame) -> Packet:
    packet = pack_frame(frame, job)
    return await worker.ask(packet._replace(header=packet.header | {"job": job}), JOB_SECONDS)


async def _meter(worker: Worker, frame: RawFrame) -> Reading | None:
    return reading_of(await _ask(worker, "meter", frame))


async def _view(worker: Worker, frame: RawFrame) -> tuple[Place | None, bytes]:
    header, pixels = await _ask(worker, "view", frame)
    if len(pixels) not in (0, PREVIEW_BYTES):
        raise MalformedInputError("a preview is not of the size agreed")
    if (record := header.get("place")) is None:
        return None, pixels
    numbers = (fields.number(record, key, "a face's place", -1e3, 1e3) for key in Place._fields)
    return Place(*numbers), pixels
