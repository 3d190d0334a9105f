"""A screen that can be lit, and which of several the camera sits on."""

import asyncio
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from dataclasses import dataclass
from typing import Protocol

from shadeface.light.challenge import Challenge
from shadeface.light.safety import FlashLedger
from shadeface.obstacles import Obstacle, UnavailableError

_BUILT_IN = ("edp", "lvds", "dsi")


class Display(Protocol):
    """An agent, or the console."""

    def playing(self, challenge: Challenge, screen: str) -> AbstractAsyncContextManager[float]:
        """Gives the zero that the painter claims. A fault is an UnavailableError."""


@dataclass(frozen=True)
class Screen:
    """Nothing that its painter says is taken on trust."""

    name: str  # its connector's; empty for the console
    display: Display
    ledger: FlashLedger

    @property
    def is_built_in(self) -> bool:
        return _is_built_in(self.name)

    def is_rested_for(self, challenge: Challenge) -> bool:
        now = time.monotonic()
        return self.ledger.earliest_start(challenge, now) <= now

    async def rest_for(self, challenge: Challenge) -> None:
        now = time.monotonic()
        await asyncio.sleep(self.ledger.earliest_start(challenge, now) - now)

    @asynccontextmanager
    async def showing(self, challenge: Challenge) -> AsyncIterator[float]:
        """Gives the challenge's zero on the monotonic clock."""
        zero = time.monotonic()
        try:
            async with self.display.playing(challenge, self.name) as claimed:
                # An earlier zero would let frames from before the challenge answer it.
                if not zero <= claimed <= time.monotonic():
                    raise UnavailableError(Obstacle.NO_AGENT, "the agent gave an impossible time")
                zero = claimed
                yield zero
        finally:
            self.ledger.record(challenge, zero, min(time.monotonic(), zero + challenge.end))


def enrolled_screen(name: str, screens: Sequence[Screen]) -> Screen:
    """X11 drivers and Wayland spell a connector differently, so the next best is one of its kind.

    A wrong guess admits nobody: the scan fails for want of light.
    """
    return max(
        screens,
        key=lambda screen: (
            _spelling(screen.name) == _spelling(name),
            screen.is_built_in == _is_built_in(name),
        ),
    )


def _is_built_in(name: str) -> bool:
    return not name or name.lower().startswith(_BUILT_IN)


def _spelling(name: str) -> str:
    return name.replace("HDMI-A", "HDMI").replace("-", "")
