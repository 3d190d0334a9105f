"""The overlay agents that have registered, and the screens in front of whoever is at the seat."""

import asyncio
import json
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

from shadeface.bus.connection import LIMITS_EXCEEDED, Bus, BusError
from shadeface.bus.interface import AGENT
from shadeface.light.challenge import Challenge
from shadeface.light.safety import FlashLedger
from shadeface.obstacles import Obstacle, UnavailableError
from shadeface.pace import allow
from shadeface.policy.callers import Caller
from shadeface.policy.occasions import Occasion
from shadeface.policy.seat import Seat, Session
from shadeface.service.console import Console
from shadeface.service.screens import Screen

MAX_AGENTS_PER_USER = 8
MAX_SCREENS = 6
MAX_SCREEN_NAME_LENGTH = 64
# Agents register when they see the daemon appear, so the call that started it comes before them.
_START_GRACE_SECONDS = 0.4
_SCREENS_SECONDS = 1.0
_SHOW_SECONDS = 2.0  # an agent may wait out a second of flashes that an earlier daemon asked for
_HIDE_SECONDS = 0.25

_Calls = dict[str, asyncio.Task[list[Any]]]


@dataclass(frozen=True)
class _Agent:
    bus: Bus
    peer: str
    locked: bool  # whether a screen locker is asking
    # The last call of each method. The bus counts one that is never answered against the daemon's
    # 128 for as long as the agent stays, so no other is sent after it.
    calls: _Calls = field(default_factory=dict)

    async def screen_names(self) -> list[str]:
        (names,) = await self._call(_SCREENS_SECONDS, "Screens", self.locked)
        if sane := [name for name in names[:MAX_SCREENS] if len(name) <= MAX_SCREEN_NAME_LENGTH]:
            return sane
        raise UnavailableError(Obstacle.NO_AGENT, "the agent can paint no screen now")

    @asynccontextmanager
    async def playing(self, challenge: Challenge, screen: str) -> AsyncIterator[float]:
        try:
            text = json.dumps(challenge.to_json())
            (zero,) = await self._call(_SHOW_SECONDS, "Show", text, screen, self.locked)
            yield zero
        finally:
            with suppress(UnavailableError):
                await self._call(_HIDE_SECONDS, "Hide")

    async def _call(self, seconds: float, method: str, *values: object) -> list[Any]:
        try:
            async with asyncio.timeout(allow(seconds)):
                while method in self.calls and not self.calls[method].done():
                    await asyncio.wait([self.calls[method]])
                call = asyncio.create_task(self.bus.call(self.peer, AGENT, method, *values))
                call.add_done_callback(lambda _: call.cancelled() or call.exception())
                self.calls[method] = call
                await asyncio.wait([call])
            return call.result()
        except TimeoutError as error:
            raise UnavailableError(Obstacle.NO_AGENT, "the agent is stuck") from error
        except BusError as error:
            raise UnavailableError(Obstacle.NO_AGENT, repr(str(error)[:100])) from error


class Agents:
    def __init__(self, bus: Bus, seat: Seat, console: Console | None) -> None:
        self._bus = bus
        self._seat = seat
        self._console = console
        self._ledger = FlashLedger()
        self._watches: dict[Caller, asyncio.Task[None]] = {}  # oldest first
        self._calls: dict[str, _Calls] = {}
        self._registered = asyncio.Event()
        self._grace_ends = time.monotonic() + _START_GRACE_SECONDS

    def register(self, agent: Caller) -> None:
        if agent in self._watches:
            return
        if len(self._of(agent.uid)) >= MAX_AGENTS_PER_USER:
            raise BusError("this user has too many agents", LIMITS_EXCEEDED)
        self._watches[agent] = asyncio.create_task(self._forget_when_gone(agent))
        self._calls[agent.peer] = {}
        self._registered.set()

    async def active_screens(self) -> list[Screen]:
        return await self.screens_of(await self._seat.active(), Occasion.TRIAL)

    async def screens_of(self, active: Session | None, occasion: Occasion) -> list[Screen]:
        """Those on which stripes would show. Never none."""
        # At a console's log-in prompt there is no session yet, and nothing else should be asking.
        if (active or occasion is Occasion.LOG_IN) and self._console and self._console.is_showing():
            return [Screen("", self._console, self._ledger)]
        peer = await self._newest_of(active.uid) if active else None
        if peer is None:
            raise UnavailableError(Obstacle.NO_AGENT, "the active session has no overlay agent")
        agent = _Agent(self._bus, peer, occasion is Occasion.LOCK_SCREEN, self._calls[peer])
        return [Screen(name, agent, self._ledger) for name in await agent.screen_names()]

    async def can_paint(self) -> bool:
        with suppress(UnavailableError):
            return bool(await self.active_screens())
        return False

    async def _newest_of(self, uid: int) -> str | None:
        with suppress(TimeoutError):
            async with asyncio.timeout(self._grace_ends - time.monotonic()):
                while not self._of(uid):
                    self._registered.clear()
                    await self._registered.wait()
        agents = self._of(uid)
        return agents[-1].peer if agents else None

    def _of(self, uid: int) -> list[Caller]:
        return [agent for agent in self._watches if agent.uid == uid]

    async def _forget_when_gone(self, agent: Caller) -> None:
        with suppress(BusError):
            await self._bus.departure(agent.peer)
        del self._watches[agent], self._calls[agent.peer]
