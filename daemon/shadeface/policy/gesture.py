"""Intent: two bare taps of Ctrl, made while exactly one request is waiting for them."""

import asyncio
import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NoReturn

from shadeface.obstacles import Obstacle, UnavailableError
from shadeface.pace import allow
from shadeface.policy.keyboards import Move, Stroke
from shadeface.tasks import first_of

PROMPT = "Tap Ctrl twice for face, or type your password"
WAIT_SECONDS = 8.0
LONGEST_TAP = 0.4
LONGEST_GAP = 0.6
# Someone who has just read a prompt may still tap, and a new request must not catch that.
VOID_SECONDS = 5.0
DEAF_SECONDS = 1.5


class DoubleTap:
    def __init__(self) -> None:
        self._held = 0
        self._pressed: float | None = None  # when a bare Ctrl went down
        self._tapped = -math.inf
        self._taps = 0

    def is_completed_by(self, stroke: Stroke) -> bool:
        pressed, self._pressed = self._pressed, None
        match stroke.move:
            case Move.CTRL_DOWN if not self._held:
                self._pressed = stroke.time
            case Move.CTRL_UP if pressed is not None and 0 <= stroke.time - pressed <= allow(
                LONGEST_TAP
            ):
                follows = 0 <= pressed - self._tapped <= allow(LONGEST_GAP)
                self._taps, self._tapped = self._taps * follows + 1, stroke.time
            case _:
                self._taps = 0
        if stroke.move in (Move.CTRL_DOWN, Move.KEY_DOWN, Move.KEY_HELD):
            self._held += 1
        elif stroke.move in (Move.CTRL_UP, Move.KEY_UP):
            self._held = max(self._held - 1, 0)
        return self._taps >= 2


class Intent:
    def __init__(self) -> None:
        self._rivalry: asyncio.Event | None = None  # of the request that is waiting
        self._void_until = self._deaf_until = -math.inf

    async def watch(self, strokes: asyncio.Queue[Stroke], tapped: Callable[[], None]) -> NoReturn:
        """Calls `tapped` at the gesture. Ends only by raising why the request must stop."""
        with self._sole_claim() as rivalry:
            await first_of(self._await_taps(strokes), _await_rival(rivalry))
            if rivalry.is_set():
                raise UnavailableError(Obstacle.TWO_REQUESTS)
        tapped()
        while (await strokes.get()).move is not Move.KEY_DOWN:
            pass
        raise UnavailableError(Obstacle.CANCELLED)

    @contextmanager
    def _sole_claim(self) -> Iterator[asyncio.Event]:
        if self._rivalry:
            self._rivalry.set()
            self._void_until = time.monotonic() + VOID_SECONDS
        if time.monotonic() < self._void_until:
            raise UnavailableError(Obstacle.TWO_REQUESTS)
        self._rivalry = asyncio.Event()
        try:
            yield self._rivalry
        except BaseException:
            self._deaf_until = time.monotonic() + DEAF_SECONDS
            raise
        finally:
            self._rivalry = None

    async def _await_taps(self, strokes: asyncio.Queue[Stroke]) -> None:
        taps = DoubleTap()
        try:
            async with asyncio.timeout(allow(WAIT_SECONDS)):
                while (stroke := await strokes.get()).move is not Move.KEY_DOWN:
                    if taps.is_completed_by(stroke):
                        if time.monotonic() >= self._deaf_until:
                            return
                        taps = DoubleTap()
        except TimeoutError:
            raise UnavailableError(Obstacle.NO_GESTURE) from None
        raise UnavailableError(Obstacle.CANCELLED)


async def _await_rival(rivalry: asyncio.Event) -> None:
    await rivalry.wait()
