"""Verifying and enrolling, one at a time. The worker measures; the verdict is reached here."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import aclosing, asynccontextmanager
from functools import partial
from typing import NamedTuple

from shadeface import fields
from shadeface.camera import Camera, CameraError, RawFrame
from shadeface.errors import EnrolmentRefusedError, MalformedInputError
from shadeface.light.draw import Purpose, draw_challenge
from shadeface.pace import allow
from shadeface.reasons import Reason
from shadeface.service.backlight import Backlight
from shadeface.service.capture import Cue, Reading, capture, film_briefly, stream_together
from shadeface.service.equipment import Setup
from shadeface.service.obstacles import Obstacle, UnavailableError
from shadeface.service.screens import Screen
from shadeface.service.store import StoredLook
from shadeface.service.supervisor import Supervisor, Worker
from shadeface.service.tasks import alongside
from shadeface.service.wire import Packet, pack_frame, pack_templates
from shadeface.vision.decision import Evidence, decide
from shadeface.vision.infrared.decision import infrared_passes

SCAN_SECONDS = 10.0
_POSE_SECONDS = 20.0
_JOB_SECONDS = 8.0  # for the worker to load, or to learn a pose
_FRAME_SECONDS = 3.0
_SCORE_LIMIT = 1e9
_NO_MORE_FRAMES = Packet({})


class Learnt(NamedTuple):
    template: bytes = b""
    infrared_template: bytes = b""
    together: bool = False
    remark: str = ""  # why an infrared camera was left out

    def as_look(self, name: str, setup: Setup, screen: Screen | None) -> StoredLook:
        return StoredLook(
            name,
            setup.colour.identity if setup.colour else "",
            int(time.time()),
            self.template,
            setup.infrared.identity if setup.infrared and self.infrared_template else "",
            self.infrared_template,
            self.together,
            screen.name if screen else "",
        )


class Scanner:
    """`screen` may be None only for a setup without a colour camera."""

    def __init__(
        self, supervisor: Supervisor, backlight: Backlight | None, *, appearance_required: bool
    ) -> None:
        self._supervisor = supervisor
        self._backlight = backlight
        self._appearance_required = appearance_required
        self._busy = False

    async def verify(self, uid: int, setup: Setup, screen: Screen | None, cue: Cue) -> Reason:
        async with (
            self._turn(uid, SCAN_SECONDS + cue.longest_wait) as worker,
            _infrared(setup, setup.together, cue) as infrared_frames,
        ):
            cue.awaited.set()
            if setup.colour and screen:
                scan = partial(self._verify_colour, worker, setup.colour, screen, setup, cue)
                reason = await scan()
                if reason is Reason.TOO_BRIGHT and self._backlight:
                    async with self._backlight.raised(screen) as brighter:
                        reason = await scan() if brighter else reason
                if reason is not Reason.MATCH or setup.infrared is None:
                    return reason
            elif setup.colour or not setup.infrared:
                raise UnavailableError(Obstacle.NO_AGENT)
            frames = await infrared_frames()
            cue.begin()
            return await _verify_infrared(worker, frames, setup)

    async def enrol(self, uid: int, setup: Setup, screen: Screen | None, poses: int) -> Learnt:
        async with self._turn(uid, poses * _POSE_SECONDS) as worker:
            if setup.colour and screen:
                return await _enrol_both(worker, setup.colour, screen, setup, poses)
            if setup.colour or not setup.infrared:
                raise UnavailableError(Obstacle.NO_AGENT)
            captures = [await film_briefly(setup.infrared, patient=True) for _ in range(poses)]
            return Learnt(infrared_template=await _learn_infrared(worker, captures))

    async def find_screen(self, uid: int, camera: Camera, screens: Sequence[Screen]) -> Screen:
        """The one that lights the face best, as the camera sees it."""
        if len(screens) == 1:
            return screens[0]
        glows = []
        async with self._turn(uid, len(screens) * _POSE_SECONDS) as worker:
            for screen in screens:
                await _scan(worker, camera, screen, Packet({"job": "glow"}), True, Cue())
                # In a dark room, the wrong screen leaves no face to measure.
                answer = {"glow": 0} | (await worker.ask(_NO_MORE_FRAMES, _JOB_SECONDS)).header
                glows.append(fields.number(answer, "glow", "the worker's answer", 0, _SCORE_LIMIT))
        return screens[glows.index(max(glows))]

    async def _verify_colour(
        self, worker: Worker, camera: Camera, screen: Screen, setup: Setup, cue: Cue
    ) -> Reason:
        job = pack_templates("verify", setup.templates)
        reason = await _scan(worker, camera, screen, job, setup.patient, cue, self._judge)
        await worker.ask(_NO_MORE_FRAMES, _FRAME_SECONDS)
        return reason or Reason.ENDED_EARLY

    def _judge(self, reply: Packet) -> Reason | None:
        record = reply.header.get("evidence")
        if record is None:
            return None
        return decide(Evidence.from_json(record), appearance_required=self._appearance_required)

    @asynccontextmanager
    async def _turn(self, uid: int, seconds: float) -> AsyncIterator[Worker]:
        if self._busy:
            raise UnavailableError(Obstacle.BUSY)
        self._busy = True
        try:
            async with asyncio.timeout(allow(seconds)), self._supervisor.worker_for(uid) as worker:
                yield worker
        except TimeoutError as error:
            raise UnavailableError(Obstacle.FAULT, "the scan took too long") from error
        except MalformedInputError as error:
            raise UnavailableError(Obstacle.FAULT, f"bad evidence: {error}") from error
        finally:
            self._busy = False


async def _scan(
    worker: Worker,
    camera: Camera,
    screen: Screen,
    job: Packet,
    patient: bool,
    cue: Cue,
    judge: Callable[[Packet], Reason | None] | None = None,
) -> Reason | None:
    """Show a fresh challenge until `judge` has a verdict; without one, to enrol."""
    challenge = draw_challenge(Purpose.VERIFY if judge else Purpose.ENROLL)
    job = job._replace(header=job.header | {"challenge": challenge.to_json()})
    prepare, meter = worker.ask(job, _JOB_SECONDS), partial(_meter, worker)
    reason, levels = None, []
    async with aclosing(
        capture(camera, screen, challenge, prepare, meter, cue, patient=patient)
    ) as film:
        async for frame in film:
            reply = await worker.ask(pack_frame(frame), _FRAME_SECONDS if judge else _JOB_SECONDS)
            if reading := _reading(reply):
                levels.append(reading.level)
            if judge and (reason := judge(reply)):
                break
    camera.learn(levels)
    return reason


async def _meter(worker: Worker, frame: RawFrame) -> Reading | None:
    return _reading(await worker.ask(pack_frame(frame, "meter"), _FRAME_SECONDS))


def _reading(reply: Packet) -> Reading | None:
    if "level" not in reply.header:  # the frame was damaged
        return None
    level = fields.number(reply.header, "level", "a reading", 0, 1)
    return Reading(level, reply.header.get("blank") is True)


@asynccontextmanager
async def _infrared(
    setup: Setup, together: bool, cue: Cue
) -> AsyncIterator[Callable[[], Awaitable[list[RawFrame]]]]:
    """Gives a way to get the frames: taken during the block if possible, or else when asked."""

    async def film() -> list[RawFrame]:
        await cue.given.wait()
        return await film_briefly(setup.infrared, patient=setup.patient) if setup.infrared else []

    async def early() -> list[RawFrame]:
        try:
            return await film() if together else []
        except CameraError:
            return []

    async def frames() -> list[RawFrame]:
        try:
            return await taken or await film()
        except CameraError as error:
            if setup.colour:  # the stripes have shown: too late to try another camera
                raise UnavailableError(error.obstacle, f"infrared: {error.cause}") from error
            raise

    async with alongside(early()) as taken:
        yield frames


async def _verify_infrared(worker: Worker, frames: list[RawFrame], setup: Setup) -> Reason:
    job = pack_templates("score-infrared", setup.infrared_templates)
    answer = (await _ask_about(worker, job, [frames])).header
    score = None
    if fields.field(answer, "score", "the infrared evidence") is not None:
        score = fields.number(answer, "score", "the infrared evidence", -_SCORE_LIMIT, _SCORE_LIMIT)
    if infrared_passes(score, alone=setup.colour is None):
        return Reason.MATCH
    return Reason.NO_FACE if score is None else Reason.STRANGER


async def _enrol_both(
    worker: Worker, colour: Camera, screen: Screen, setup: Setup, poses: int
) -> Learnt:
    together = setup.infrared is not None and await stream_together(colour, setup.infrared)
    captures, remark = [], ""
    for pose in range(poses):
        async with _infrared(setup, together, Cue()) as infrared_frames:
            try:
                await _scan(
                    worker, colour, screen, Packet({"job": "pose", "first": not pose}), True, Cue()
                )
            except CameraError as error:
                raise UnavailableError(error.obstacle, error.cause) if pose else error from None
            try:
                captures.append([] if remark else await infrared_frames())
            except UnavailableError as error:
                remark = str(error)
        _unless_refused(await worker.ask(_NO_MORE_FRAMES, _JOB_SECONDS))
    template = _unless_refused(await worker.ask(Packet({"job": "combine"}), _JOB_SECONDS))
    if setup.infrared is None or remark:
        return Learnt(template, remark=remark)
    try:
        return Learnt(template, await _learn_infrared(worker, captures), together)
    except EnrolmentRefusedError as error:
        return Learnt(template, remark=error.reason.advice)


async def _learn_infrared(worker: Worker, captures: Sequence[list[RawFrame]]) -> bytes:
    job = Packet({"job": "learn-infrared", "captures": len(captures)})
    return _unless_refused(await _ask_about(worker, job, captures))


async def _ask_about(worker: Worker, job: Packet, captures: Sequence[list[RawFrame]]) -> Packet:
    reply = await worker.ask(job, _JOB_SECONDS)
    for frames in captures:
        for frame in frames:
            await worker.ask(pack_frame(frame), _FRAME_SECONDS)
        reply = await worker.ask(_NO_MORE_FRAMES, _JOB_SECONDS)
    return reply


def _unless_refused(reply: Packet) -> bytes:
    if "refused" in reply.header:
        raise EnrolmentRefusedError(Reason(reply.header["refused"]))
    return reply.payload
