"""Making a look: a few guided poses, and then a real scan that it must pass."""

import asyncio
import time
from collections.abc import Sequence
from contextlib import aclosing
from dataclasses import replace
from typing import NamedTuple

from shadeface import fields
from shadeface.bus.guidance import POSES, Audience, Prompt
from shadeface.camera import Camera, CameraError, RawFrame
from shadeface.errors import EnrolmentRefusedError, ShadefaceError
from shadeface.obstacles import UnavailableError
from shadeface.reasons import Reason
from shadeface.service.capture import Cue, Feed, film_briefly, stream_together
from shadeface.service.equipment import Setup
from shadeface.service.framing import Framing
from shadeface.service.infrared import filming_infrared, learn_infrared
from shadeface.service.jobs import (
    JOB_SECONDS,
    NO_MORE_FRAMES,
    SCORE_LIMIT,
    refusal_in,
    unless_refused,
)
from shadeface.service.report import Report
from shadeface.service.scanner import Scanner, show_stripes
from shadeface.service.screens import Screen
from shadeface.service.supervisor import Worker
from shadeface.store.looks import StoredLook
from shadeface.worker.wire import Packet

RETAKES = 2  # in all
CHECKS = 3  # an honest owner fails about one scan in eight
MOVING_SECONDS = 0.9  # to read a prompt and follow it
READING_SECONDS = 2.5  # to read why something is done again
_STEP_SECONDS = 25.0
_SITTERS_SLIPS = (Reason.HOLD_STILL, Reason.TOO_FAR)


class Plan(NamedTuple):
    name: str
    poses: int
    setup: Setup
    screens: Sequence[Screen]  # none for a setup without a colour camera


async def enrol(
    scanner: Scanner, uid: int, plan: Plan, audience: Audience
) -> tuple[StoredLook, str]:
    """The look, and why an infrared camera was left out of it, if one was."""
    steps = len(plan.screens) + plan.poses + RETAKES + CHECKS
    async with scanner.turn(uid, steps * _STEP_SECONDS) as worker:
        return await _Sitting(scanner, worker, plan, audience).run()


class _Colour(NamedTuple):
    feed: Feed
    framing: Framing
    screen: Screen


class _Sitting:
    def __init__(self, scanner: Scanner, worker: Worker, plan: Plan, audience: Audience) -> None:
        self._scanner = scanner
        self._worker = worker
        self._plan = plan
        self._audience = audience
        self._setup = plan.setup  # gains the templates, and may lose its infrared camera
        self._captures: list[list[RawFrame]] = []
        self._remark = ""
        self._retakes = RETAKES
        self._has_begun = False
        self._step = 1
        self._told = (0, "")
        self._not_before = 0.0

    async def run(self) -> tuple[StoredLook, str]:
        self._announce(POSES[0], MOVING_SECONDS / 2)  # most are looking there already
        try:
            if self._setup.colour:
                screen = await self._with_stripes(self._setup.colour)
            elif self._setup.infrared:
                screen = await self._with_infrared_alone(self._setup.infrared)
        except CameraError as error:
            if self._has_begun:  # too late to try another camera
                raise UnavailableError(error.obstacle, error.cause) from error
            raise
        setup = self._setup
        look = StoredLook(
            self._plan.name,
            setup.colour.identity if setup.colour else "",
            int(time.time()),
            b"".join(setup.templates),
            setup.infrared.identity if setup.infrared else "",
            b"".join(setup.infrared_templates),
            setup.together,
            screen,
        )
        return look, self._remark

    async def _with_stripes(self, camera: Camera) -> str:
        """Returns the screen's name."""
        if self._setup.infrared:
            together = await stream_together(camera, self._setup.infrared)
            self._setup = replace(self._setup, together=together)
        async with aclosing(Feed(camera, patient=True)) as feed:
            framing = Framing(self._worker, feed, self._audience)
            colour = _Colour(feed, framing, await self._find_screen(feed, framing))
            for pose in range(self._plan.poses):
                await self._take_pose(colour, pose)
            combined = await self._worker.ask(Packet({"job": "combine"}), JOB_SECONDS)
            self._setup = replace(self._setup, templates=[unless_refused(combined)])
            if self._setup.infrared:
                try:
                    await self._learn_infrared()
                except EnrolmentRefusedError as error:
                    self._leave_infrared_out(error.reason.advice)
            await self._check(colour)
        return colour.screen.name

    async def _with_infrared_alone(self, camera: Camera) -> str:
        """With no preview, in which the emitter would flicker."""
        for pose in range(self._plan.poses):
            await self._settle(None)
            self._captures.append(await film_briefly(camera, patient=True))
            self._begin()
            self._announce_step_after(pose)
        await self._learn_infrared()
        await self._check(None)
        return ""

    async def _find_screen(self, feed: Feed, framing: Framing) -> Screen:
        """The one that lights the face best, as the camera sees it."""
        screens, glows = self._plan.screens, []
        if len(screens) == 1:
            return screens[0]
        await self._settle(framing)
        self._say("Hold still. Each screen will flash, to find the one that faces you.")
        for screen in screens:
            job = Packet({"job": "glow"})
            await show_stripes(self._worker, feed, screen, job, Cue(self._begin))
            # In a dark room, the wrong screen leaves no face to measure.
            answer = {"glow": 0} | (await self._worker.ask(NO_MORE_FRAMES, JOB_SECONDS)).header
            glows.append(fields.number(answer, "glow", "the worker's answer", 0, SCORE_LIMIT))
        return screens[glows.index(max(glows))]

    async def _take_pose(self, colour: _Colour, pose: int) -> None:
        while True:
            await self._settle(colour.framing)
            infrared = await self._film_pose(colour, pose)
            self._announce_step_after(pose)  # the sitter can move while the worker learns
            reason = refusal_in(await self._worker.ask(NO_MORE_FRAMES, JOB_SECONDS))
            if reason is None:
                self._captures.append(infrared)
                return
            # Flashing again is of no use to a print, a bright room or a chair that was never taken.
            slipped = reason in _SITTERS_SLIPS or (reason is Reason.NO_FACE and pose > 0)
            if not (slipped and self._retakes):
                raise EnrolmentRefusedError(reason)
            self._retakes, self._step = self._retakes - 1, pose + 1
            self._announce(f"Once more. {reason.advice}", READING_SECONDS)

    async def _film_pose(self, colour: _Colour, pose: int) -> list[RawFrame]:
        """Returns the infrared frames; the colour ones go to the worker as they come."""
        job, cue = Packet({"job": "pose", "first": not pose}), Cue(self._begin)
        async with filming_infrared(self._setup, cue) as infrared_frames:
            await show_stripes(self._worker, colour.feed, colour.screen, job, cue)
            if self._setup.infrared and not self._setup.together:
                await colour.feed.aclose()
            try:
                return await infrared_frames()
            except UnavailableError as error:
                self._leave_infrared_out(str(error))
                return []

    async def _learn_infrared(self) -> None:
        template = await learn_infrared(self._worker, self._captures)
        self._setup = replace(self._setup, infrared_templates=[template])

    def _leave_infrared_out(self, remark: str) -> None:
        self._setup = replace(self._setup, infrared=None, infrared_templates=(), together=False)
        self._remark = remark

    async def _check(self, colour: _Colour | None) -> None:
        """It counts as no miss, since the caller has shown the right to replace the look."""
        feed, framing, screen = colour or (None, None, None)
        stripes_matched = False
        for checks_left in reversed(range(CHECKS)):
            await self._settle(framing)
            report = Report()
            reason = await self._scanner.judge(
                self._worker, self._setup, feed, screen, Cue(), report
            )
            if reason is Reason.MATCH:
                return
            stripes_matched |= bool(colour) and report.infrared_passed is False
            if checks_left:
                self._announce(f"Once more. {reason.advice}", READING_SECONDS)
        if not stripes_matched:
            raise ShadefaceError(
                f"enrolment refused ({reason}): the new look failed {CHECKS} scans in a row. "
                f"{reason.advice}"
            )
        self._leave_infrared_out("It did not recognise you when the look was checked.")

    async def _settle(self, framing: Framing | None) -> None:
        if framing:
            await framing.settle(self._say, self._not_before)
        else:
            await asyncio.sleep(self._not_before - time.monotonic())
            self._say(Prompt.STILL_FOR_INFRARED)

    def _begin(self) -> None:
        self._has_begun = True

    def _announce_step_after(self, pose: int) -> None:
        self._step = pose + 2
        is_last = pose + 1 == self._plan.poses
        self._announce(Prompt.STRAIGHT if is_last else POSES[pose + 1], MOVING_SECONDS)

    def _announce(self, prompt: str, seconds: float) -> None:
        self._say(prompt)
        self._not_before = time.monotonic() + seconds

    def _say(self, prompt: str) -> None:
        if self._told != (self._step, prompt):
            self._told = self._step, prompt
            self._audience.guide(self._step, self._plan.poses + 1, prompt)
