"""Scans, one at a time, and their verdicts. The worker measures; the verdict is reached here."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import aclosing, asynccontextmanager
from functools import partial

from shadeface.camera import RawFrame
from shadeface.errors import MalformedInputError
from shadeface.light.draw import Purpose, draw_challenge
from shadeface.obstacles import Obstacle, UnavailableError
from shadeface.pace import allow
from shadeface.reasons import Reason
from shadeface.service.backlight import Backlight
from shadeface.service.capture import Cue, Feed, Reading, capture
from shadeface.service.equipment import Setup
from shadeface.service.infrared import filming_infrared, score_infrared
from shadeface.service.jobs import FRAME_SECONDS, JOB_SECONDS, NO_MORE_FRAMES, reading_of
from shadeface.service.report import Report
from shadeface.service.screens import Screen
from shadeface.service.supervisor import Supervisor, Worker
from shadeface.vision.decision import Evidence, decide
from shadeface.vision.infrared.decision import infrared_passes
from shadeface.watchdog import killed_if_frozen
from shadeface.worker.wire import Packet, pack_frame, pack_templates

SCAN_SECONDS = 10.0


class Scanner:
    """`screen` may be None only for a setup without a colour camera."""

    def __init__(
        self, supervisor: Supervisor, backlight: Backlight | None, *, appearance_required: bool
    ) -> None:
        self._supervisor = supervisor
        self._backlight = backlight
        self._appearance_required = appearance_required
        self._busy = False

    async def verify(
        self, uid: int, setup: Setup, screen: Screen | None, cue: Cue, report: Report
    ) -> Reason:
        async with self.turn(uid, SCAN_SECONDS + cue.longest_wait) as worker:
            feed = Feed(setup.colour, patient=setup.patient) if setup.colour else None
            return await self.judge(worker, setup, feed, screen, cue, report)

    @asynccontextmanager
    async def turn(self, uid: int, seconds: float) -> AsyncIterator[Worker]:
        if self._busy:
            raise UnavailableError(Obstacle.BUSY)
        self._busy = True
        try:
            with killed_if_frozen():
                async with (
                    asyncio.timeout(allow(seconds)),
                    self._supervisor.worker_for(uid) as worker,
                ):
                    yield worker
        except TimeoutError as error:
            raise UnavailableError(Obstacle.FAULT, "the scan took too long") from error
        except MalformedInputError as error:
            raise UnavailableError(Obstacle.FAULT, f"bad evidence: {error}") from error
        finally:
            self._busy = False

    async def judge(
        self,
        worker: Worker,
        setup: Setup,
        feed: Feed | None,
        screen: Screen | None,
        cue: Cue,
        report: Report,
    ) -> Reason:
        """Within a turn. `feed` is the colour camera's, and is left switched off."""
        async with filming_infrared(setup, cue) as infrared_frames:
            cue.awaited.set()
            if feed and screen:
                scan = partial(self._judge_colour, worker, setup, feed, screen, cue, report)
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
            return await _judge_infrared(worker, frames, setup, report)

    async def _judge_colour(
        self, worker: Worker, setup: Setup, feed: Feed, screen: Screen, cue: Cue, report: Report
    ) -> Reason:
        def verdict(reply: Packet) -> Reason | None:
            if reading := reading_of(reply):
                report.level = max(reading.level, report.level or 0)
            if (record := reply.header.get("evidence")) is None:
                return None
            report.evidence = Evidence.from_json(record)
            return decide(report.evidence, appearance_required=self._appearance_required)

        job = pack_templates("verify", setup.templates)
        job.header["picture"] = report.wants_picture
        async with aclosing(feed):
            reason = await show_stripes(worker, feed, screen, job, cue, verdict)
        ending = await worker.ask(NO_MORE_FRAMES, FRAME_SECONDS)
        if report.wants_picture:
            report.picture = ending.payload
        return reason or Reason.ENDED_EARLY


async def show_stripes(
    worker: Worker,
    feed: Feed,
    screen: Screen,
    job: Packet,
    cue: Cue,
    verdict: Callable[[Packet], Reason | None] | None = None,
) -> Reason | None:
    """Show a fresh challenge until there is a `verdict`; without one, to enrol."""
    challenge = draw_challenge(Purpose.VERIFY if verdict else Purpose.ENROLL)
    job = job._replace(header=job.header | {"challenge": challenge.to_json()})
    prepare, meter = worker.ask(job, JOB_SECONDS), partial(_meter, worker)
    reason, levels = None, []
    async with aclosing(capture(feed, screen, challenge, prepare, meter, cue)) as film:
        async for frame in film:
            reply = await worker.ask(pack_frame(frame), FRAME_SECONDS if verdict else JOB_SECONDS)
            if reading := reading_of(reply):
                levels.append(reading.level)
            if verdict and (reason := verdict(reply)):
                break
    feed.camera.learn(levels)
    return reason


async def _meter(worker: Worker, frame: RawFrame) -> Reading | None:
    return reading_of(await worker.ask(pack_frame(frame, "meter"), FRAME_SECONDS))


async def _judge_infrared(
    worker: Worker, frames: list[RawFrame], setup: Setup, report: Report
) -> Reason:
    score = report.infrared_score = await score_infrared(worker, frames, setup.infrared_templates)
    report.infrared_passed = infrared_passes(score, alone=setup.colour is None)
    if report.infrared_passed:
        return Reason.MATCH
    return Reason.NO_FACE if score is None else Reason.STRANGER
