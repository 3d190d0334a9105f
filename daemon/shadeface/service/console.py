"""The text console. It has no agent, so the daemon starts a painter and lends it the screen."""

import asyncio
import fcntl
import json
import os
import sys
from asyncio.subprocess import PIPE, Process
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from pathlib import Path

from shadeface.light.challenge import Challenge
from shadeface.obstacles import Obstacle, UnavailableError
from shadeface.pace import allow

_FRAMEBUFFER = Path("/dev/fb0")
_FOREGROUND_TERMINAL = Path("/dev/tty0")
_ROTATION = Path("/sys/class/graphics/fbcon/rotate")
_KDGETMODE, _KD_TEXT = 0x4B3B, bytes(4)
START_SECONDS = 8.0
STOP_SECONDS = 2.0


class Console:
    def __init__(self, account: str) -> None:
        self._account = account

    def is_showing(self) -> bool:
        """False under a display server, which puts its terminal in graphics mode."""
        try:
            with _opened(_FOREGROUND_TERMINAL, os.O_RDONLY) as terminal:
                mode = fcntl.ioctl(terminal, _KDGETMODE, bytes(4))
        except OSError:
            return False
        return mode == _KD_TEXT and _FRAMEBUFFER.exists()

    @asynccontextmanager
    async def playing(self, challenge: Challenge, screen: str) -> AsyncIterator[float]:
        painter = await self._start_painter()
        assert painter.stdin and painter.stdout
        try:
            painter.stdin.write(json.dumps(challenge.to_json()).encode() + b"\n")
            try:
                async with asyncio.timeout(allow(START_SECONDS)):
                    zero = float(await painter.stdout.readline())
            except (TimeoutError, ValueError) as error:
                raise UnavailableError(Obstacle.NO_AGENT, "the console painter failed") from error
            yield zero
        finally:
            painter.stdin.close()
            # On a timer, since this wait may itself be cancelled.
            asyncio.get_running_loop().call_later(allow(STOP_SECONDS), _kill, painter)
            with suppress(TimeoutError):
                await asyncio.wait_for(painter.wait(), allow(STOP_SECONDS))

    async def _start_painter(self) -> Process:
        try:
            with _opened(_FRAMEBUFFER, os.O_RDWR) as framebuffer:
                arguments = [str(framebuffer), _ROTATION.read_text().strip(), self._account]
                return await asyncio.create_subprocess_exec(
                    *(sys.executable, "-P", "-m", "shadeface.overlay.console", *arguments),
                    stdin=PIPE,
                    stdout=PIPE,
                    pass_fds=[framebuffer],
                )
        except OSError as error:
            raise UnavailableError(Obstacle.NO_AGENT, str(error)) from error


def _kill(painter: Process) -> None:
    with suppress(ProcessLookupError):
        painter.kill()


@contextmanager
def _opened(path: Path, mode: int) -> Iterator[int]:
    descriptor = os.open(path, mode | os.O_NOCTTY)
    try:
        yield descriptor
    finally:
        os.close(descriptor)
