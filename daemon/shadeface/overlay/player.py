"""Playing challenges on time, and within the flash limits whatever the daemon asks."""

import asyncio
import json
import logging
import time
from dataclasses import replace
from typing import Any

from shadeface.errors import MalformedInputError
from shadeface.light.challenge import Challenge, Step
from shadeface.light.safety import FlashLedger, violation
from shadeface.overlay.painter import DisplayError, Painter, sleep_until
from shadeface.watchdog import killed_if_frozen

_log = logging.getLogger(__name__)


def parse_challenge(text: str) -> Challenge:
    try:
        record = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise MalformedInputError("the challenge is not JSON") from error
    return Challenge.from_json(record)


class Player:
    def __init__(self, painter: Painter) -> None:
        self._painter = painter
        self._ledger = FlashLedger()
        self._playing: asyncio.Task[None] | None = None

    async def start(self, challenge: Challenge, screen: str, locked: bool = False) -> float:
        """Returns once the first step is requested, with that moment on the monotonic clock."""
        if cause := violation(challenge):
            raise DisplayError(f"the challenge is unsafe: {cause}")
        if self._playing and not self._playing.done():
            raise DisplayError("another challenge is showing")
        zero: asyncio.Future[float] = asyncio.get_running_loop().create_future()
        self._playing = asyncio.create_task(self._play(challenge, screen, locked, zero))
        either: list[asyncio.Future[Any]] = [zero, self._playing]
        await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
        if not zero.done():
            raise DisplayError("the challenge could not be painted")
        return zero.result()

    async def stop(self) -> None:
        if self._playing:
            self._playing.cancel()
            await asyncio.wait([self._playing])

    async def _play(
        self, challenge: Challenge, screen: str, locked: bool, started: asyncio.Future[float]
    ) -> None:
        await sleep_until(self._ledger.earliest_start(challenge, time.monotonic()))
        with killed_if_frozen():  # or the stripes would hide the password prompt for good
            await self._paint(challenge, screen, locked, started)

    async def _paint(
        self, challenge: Challenge, screen: str, locked: bool, started: asyncio.Future[float]
    ) -> None:
        shown: list[Step] = []  # with the times at which they really were
        try:
            await self._painter.prepare(screen, locked)
            zero = time.monotonic()
            for step in challenge.steps:
                await sleep_until(zero + _due(step, challenge, shown))
                self._painter.paint(step)
                shown.append(replace(step, time=time.monotonic() - zero))
                if not started.done():
                    started.set_result(zero)
            await sleep_until(zero + challenge.end)
        except DisplayError as error:
            _log.warning("%s", error)
        finally:
            self._painter.remove()
            if shown:
                self._ledger.record(replace(challenge, steps=tuple(shown)), zero, time.monotonic())


def _due(step: Step, challenge: Challenge, shown: list[Step]) -> float:
    """Steps planned a second apart stay so, or catching up after a stall could flash too fast."""
    earlier = zip(challenge.steps, shown, strict=False)
    rested = [actual.time + 1 for planned, actual in earlier if planned.time + 1 <= step.time]
    return max([step.time, *rested])
