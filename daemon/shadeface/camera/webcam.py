"""A V4L2 camera as the daemon uses it, with the blocking calls on a thread of the camera's own."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import asynccontextmanager, closing
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from shadeface.camera import Camera, CameraError, RawFrame
from shadeface.camera.controls import UNDO_SUFFIX, Controls
from shadeface.camera.device import fault_of
from shadeface.camera.memory import Note
from shadeface.camera.node import Node
from shadeface.camera.resume import WAIT_SECONDS
from shadeface.camera.sensor import Sensor
from shadeface.camera.stream import Stream
from shadeface.obstacles import Obstacle
from shadeface.pace import allow

STALL_SECONDS = 0.8
CLOSE_SECONDS = 0.5  # a hung camera is left to close in its own time

T = TypeVar("T")
_log = logging.getLogger(__name__)
_closing: dict[str, tuple[Future[None], float]] = {}  # with the time until which it is waited for


@cache
def _thread_for(identity: str) -> ThreadPoolExecutor:
    """One thread, so that closing follows whatever was begun, even by a cancelled request."""
    return ThreadPoolExecutor(1)


async def all_closed() -> None:
    """Returns when every camera that is no longer in use is off, or has hung."""
    for closed, deadline in list(_closing.values()):
        if not closed.done() and (seconds := deadline - time.monotonic()) > 0:
            await asyncio.wait([asyncio.wrap_future(closed)], timeout=seconds)


class Webcam(Camera):
    def __init__(self, sensor: Sensor, companion: str, state: Path) -> None:
        self.sensor = sensor
        self.identity, self.kind, self.fault = sensor.identity, sensor.kind, sensor.fault
        self.companion = companion
        self._undo = Note(state, sensor.identity, UNDO_SUFFIX)
        self._habits = Note(state, sensor.identity, ".json")
        self._stream = Stream(sensor, self._undo)

    @asynccontextmanager
    async def stream(self, *, patient: bool) -> AsyncIterator[AsyncIterator[RawFrame]]:
        if self.fault or self.sensor.mode is None:
            raise self.fault or CameraError(Obstacle.CAMERA_FAULT)
        mode, stream = self.sensor.mode, Stream(self.sensor, self._undo)
        self._stream = stream
        await all_closed()  # some cameras cannot stream beside their neighbour
        try:
            await self._call(lambda: stream.open(mode, self._habit("sensitivity")))
            yield self._frames(stream, patient)
        finally:
            # No answer waits for this: it takes a frame's time, and then the camera's own.
            closed = _thread_for(self.identity).submit(stream.close)
            _closing[self.identity] = closed, time.monotonic() + allow(CLOSE_SECONDS)

    async def expose(self, level: float) -> bool:
        stream = self._stream
        if stream.exposure is None:
            return False
        setting = stream.exposure.corrected(stream.setting, level, self._habit("swing"))
        if setting == stream.setting:
            return False
        await self._call(stream.expose, setting)
        return True

    def suits(self, level: float) -> bool:
        exposure, setting = self._stream.exposure, self._stream.setting
        if exposure is None or not level:
            return False
        return exposure.corrected(setting, level, self._habit("swing")) == setting

    def learn(self, levels: Sequence[float]) -> None:
        exposure, setting = self._stream.exposure, self._stream.setting
        if exposure and levels:
            swing = exposure.swing(setting, levels, self._habit("swing"))
            self._remember(sensitivity=exposure.sensitivity(setting), swing=swing)

    async def restore(self) -> None:
        """Undo what an earlier process left changed."""

        def restore() -> None:
            with closing(Node(self.sensor.path)) as node:
                Controls(node, self.sensor.unit, self._undo).restore()

        if self._undo.read():
            await self._call(restore)

    async def _frames(self, stream: Stream, patient: bool) -> AsyncIterator[RawFrame]:
        slowest, began = self._habit("wake_seconds"), time.monotonic()
        seconds = max(STALL_SECONDS, WAIT_SECONDS if patient else min(1.5 * slowest, WAIT_SECONDS))
        first = await self._call(stream.read, allow(seconds))
        if (waited := time.monotonic() - began) > slowest:
            self._remember(wake_seconds=waited)
        yield first
        while True:
            yield await self._call(stream.read, allow(STALL_SECONDS))

    async def _call(self, function: Callable[..., T], *arguments: Any) -> T:
        try:
            return await asyncio.wrap_future(
                _thread_for(self.identity).submit(function, *arguments)
            )
        except OSError as error:
            raise fault_of(error) from error

    def _habit(self, name: str) -> float:
        value = self._habits.read().get(name)
        return value if isinstance(value, float) and value > 0 else 0.0

    def _remember(self, **habits: float) -> None:
        """On the camera's thread, so that no answer waits for the disk."""

        def write() -> None:
            try:
                self._habits.write(self._habits.read() | habits)
            except OSError as error:
                _log.warning("cannot remember a camera's settings: %s", error)

        _thread_for(self.identity).submit(write)
