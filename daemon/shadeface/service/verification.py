"""One request for a verdict: every rule that must hold before, during and after its scan."""

import asyncio
import logging
import math
import reprlib
import time
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from shadeface.bus.connection import Bus, BusError
from shadeface.bus.interface import DAEMON
from shadeface.camera.resume import ResumeWatch
from shadeface.configuration import INFRARED_ONLY_WARNING, Configuration, ConfigurationError
from shadeface.obstacles import Obstacle, UnavailableError
from shadeface.pace import allow
from shadeface.policy import gesture
from shadeface.policy.callers import Caller, Policy
from shadeface.policy.lockers import Pacing
from shadeface.policy.occasions import (
    Occasion,
    Whereabouts,
    check_host,
    choose_occasion,
    occasions_of,
)
from shadeface.policy.seat import Session
from shadeface.reasons import Reason
from shadeface.service.agents import Agents
from shadeface.service.capture import Cue
from shadeface.service.equipment import Setup, use_first_working
from shadeface.service.parts import Parts
from shadeface.service.report import Report
from shadeface.service.scanner import SCAN_SECONDS, Scanner
from shadeface.service.screens import enrolled_screen
from shadeface.store.looks import Account, StoredLook, StoreError
from shadeface.tasks import first_of

_log = logging.getLogger(__name__)


class Request(NamedTuple):
    caller: Caller
    account: Account
    service: str
    remote_host: str
    trial: Report | None = None  # to be filled in, for a scan that no PAM service asked for


class Verdict(NamedTuple):
    outcome: str
    reason: str
    message: str


@dataclass(frozen=True)
class _Admitted:
    request: Request
    occasion: Occasion
    active: Session | None
    looks: list[StoredLook]
    configuration: Configuration


class Verifier:
    def __init__(
        self, bus: Bus, parts: Parts, policy: Policy, agents: Agents, scanner: Scanner
    ) -> None:
        self._bus = bus
        self._parts = parts
        self._policy = policy
        self._agents = agents
        self._scanner = scanner
        self._pacing = Pacing(bus)
        self._intent = gesture.Intent()
        self._resume = ResumeWatch()
        self.last_reasons: dict[Account, str] = {}

    async def verify(self, request: Request) -> Verdict:
        account, began, cause = request.account, time.monotonic(), ""
        reason: Reason | Obstacle
        try:
            reason = await self._policy.while_present(request.caller, self._judge(request))
            outcome = "accepted" if reason is Reason.MATCH else "refused"
        except UnavailableError as error:
            outcome, reason, cause = "unavailable", error.obstacle, error.cause
        if reason is not Obstacle.NOT_SERVED:
            self.last_reasons[account] = reason.value
        _log.info(
            "verify user=%r service=%s outcome=%s reason=%s seconds=%.2f%s",
            *(account.name, reprlib.repr(request.service), outcome, reason),
            *(time.monotonic() - began, f": {cause}" if cause else ""),
        )
        paused = outcome == "refused" and self._parts.attempts.is_paused(account)
        message = f"{reason.advice} {Obstacle.PAUSED.advice}" if paused else reason.advice
        return Verdict(outcome, reason.value, message)

    async def note_success(self, request: Request) -> None:
        """A locker is not root, so its word is taken: but only at the seat, for its own user."""
        occasions = self._occasions(request, self._parts.configure())
        if request.caller.uid != 0:
            occasions &= {Occasion.LOCK_SCREEN, Occasion.TRIAL}
            check_host(request.service, request.remote_host)
            whereabouts = await self._locate(request.caller)
            choose_occasion(occasions, request.service, request.account, whereabouts)
        self._parts.attempts.clear(request.account)
        self._pacing.start_afresh()

    async def _judge(self, request: Request) -> Reason:
        admitted = await self._admit(request)
        charge = partial(self._parts.attempts.charge, request.account)
        if admitted.occasion is Occasion.COMMAND:
            reason = await self._scan_after_gesture(admitted, Cue(charge, gesture.WAIT_SECONDS))
        else:
            reason = await self._scan(admitted, Cue(charge))
        self._parts.attempts.settle(request.account, reason)
        if reason is Reason.MATCH:  # either may have changed during the scan
            if await self._parts.seat.active() != admitted.active:
                raise UnavailableError(Obstacle.NOT_AT_SEAT, "the active session changed")
            self._policy.check_no_change_pending(request.account, request.service)
        return reason

    async def _admit(self, request: Request) -> _Admitted:
        """Those who hear nothing of face log-in are turned away first."""
        caller, account, service, remote_host, trial = request
        check_host(service, remote_host)
        if not self._parts.is_open(account.name):
            raise UnavailableError(Obstacle.ACCOUNT_SHUT)
        try:
            if not (looks := self._parts.store.looks(account)):
                raise UnavailableError(Obstacle.NOT_ENROLLED)
            configuration = self._parts.configure()
        except (StoreError, ConfigurationError) as error:
            raise UnavailableError(Obstacle.FAULT, str(error)) from error
        occasions = self._occasions(request, configuration)
        whereabouts = await self._locate(caller)
        occasion = choose_occasion(occasions, service, account, whereabouts)
        if trial and trial.wants_picture:
            _check_may_see_camera(whereabouts)
        self._policy.check_no_change_pending(account, service)
        self._parts.attempts.check(account)
        self._report(caller, "waking", SCAN_SECONDS)
        return _Admitted(request, occasion, whereabouts.active, looks, configuration)

    def _occasions(self, request: Request, configuration: Configuration) -> set[Occasion]:
        if request.trial or request.service == self._parts.trial_service:
            return {Occasion.TRIAL}
        return occasions_of(request.service, configuration)

    async def _locate(self, caller: Caller) -> Whereabouts:
        seat = self._parts.seat
        try:
            pid = await self._bus.pid_of(caller.peer)
        except BusError as error:
            raise UnavailableError(Obstacle.NOT_AT_SEAT, str(error)) from error
        session, active = await seat.session_of(pid), await seat.active()
        return Whereabouts(caller.uid, session, seat.is_on_foreground_console(pid), active)

    async def _scan_after_gesture(self, admitted: _Admitted, cue: Cue) -> Reason:
        caller, account, *_ = admitted.request
        if self._parts.keyboards is None:
            raise UnavailableError(Obstacle.NO_KEYBOARD)

        def tapped() -> None:
            self._report(caller, "tapped", SCAN_SECONDS)
            cue.given.set()

        async def prompt() -> Reason:
            await cue.awaited.wait()
            self._report(caller, "gesture", gesture.WAIT_SECONDS, gesture.PROMPT)
            return await asyncio.Future[Reason]()

        named = admitted.configuration.virtual_keyboards
        seated = admitted.active.uid if admitted.active else 0
        with self._parts.keyboards.listening(account, named, seated) as strokes:
            watch = self._intent.watch(strokes, tapped)
            return await first_of(watch, self._scan(admitted, cue), prompt())

    async def _scan(self, admitted: _Admitted, cue: Cue) -> Reason:
        (caller, account, service, _, trial), occasion = admitted.request, admitted.occasion
        screens = []
        if account.name not in admitted.configuration.infrared_only_users:
            # Before the cameras, which must be woken even to be listed.
            screens = await self._agents.screens_of(admitted.active, occasion)

        async def use(setup: Setup) -> Reason:
            screen = None
            if setup.colour is None:
                _log.warning("infrared only, user=%r. %s", account.name, INFRARED_ONLY_WARNING)
            else:
                screen = enrolled_screen(setup.screen, screens)
            scan = partial(self._scanner.verify, account.uid, setup, screen, cue, trial or Report())
            if occasion in (Occasion.LOCK_SCREEN, Occasion.LOG_IN):
                return await self._pacing.run(service, caller.peer, admitted.active, scan)
            return await scan()

        find = partial(self._parts.setups, account, admitted.looks, admitted.configuration)
        return await use_first_working(find, use, resumed=self._resume.has_resumed())

    def _report(self, caller: Caller, stage: str, seconds: float, message: str = "") -> None:
        self._bus.notify(caller.peer, DAEMON, "Progress", stage, message, math.ceil(allow(seconds)))


def _check_may_see_camera(caller: Whereabouts) -> None:
    """logind gives the camera to the seat's own user, and the daemon gives it to nobody else."""
    if caller.uid != 0 and not (caller.active and caller.uid == caller.active.uid):
        raise UnavailableError(Obstacle.NOT_AT_SEAT, "only the seat's user may have a picture")
