"""What the demo's daemon has in place of a camera driver, logind and polkit."""

import asyncio
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from pathlib import Path

from shadeface.camera import Camera, CameraError, RawFrame
from shadeface.configuration import Configuration
from shadeface.obstacles import Obstacle
from shadeface.policy.callers import Caller
from shadeface.policy.seat import Session
from shadeface.worker import wire


class SimulatedCamera(Camera):
    identity = "simulated"

    def __init__(self, socket: Path) -> None:
        self._socket = socket

    async def find(self, _configuration: Configuration) -> list[Camera]:
        return [self] if self._socket.exists() else []

    @asynccontextmanager
    async def stream(self, *, patient: bool) -> AsyncIterator[AsyncIterator[RawFrame]]:
        try:
            reader, writer = await asyncio.open_unix_connection(self._socket)
        except OSError as error:
            raise CameraError(Obstacle.NO_CAMERA, str(error)) from error

        async def frames() -> AsyncIterator[RawFrame]:
            try:
                while True:
                    yield wire.unpack_frame(await wire.receive(reader))
            except (EOFError, ConnectionError):
                return

        with closing(writer):
            writer.write(wire.Packet({}).encode())
            yield frames()


class OwnSeat:
    """Whoever runs the demo is at the screen."""

    async def active(self) -> Session | None:
        return Session("demo", os.geteuid())

    async def session_of(self, pid: int) -> Session | None:
        return await self.active()

    def is_on_foreground_console(self, pid: int) -> bool:
        return False


class OwnAuthority:
    """Whoever runs the demo may enrol, without a password."""

    async def allows_change(self, caller: Caller) -> bool:
        return caller.uid == os.geteuid()
