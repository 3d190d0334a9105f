"""The daemon's hold on its worker: start it, give it deadlines, and kill it on any doubt."""

import asyncio
import os
import socket
import sys
from collections.abc import AsyncIterator, Sequence
from contextlib import ExitStack, asynccontextmanager, suppress
from pathlib import Path
from typing import Self

from shadeface.errors import MalformedInputError
from shadeface.obstacles import Obstacle, UnavailableError
from shadeface.pace import allow
from shadeface.worker import wire

IDLE_SECONDS = 60.0
_SEND_BYTES = 1 << 20  # a whole frame at once, if the system allows so much
# Thread pools cost more than they save on images this small.
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "OPENCV_FOR_THREADS_NUM": "1"}
# A worker is short-lived, so freed frames stay in its heap: new pages are slow to get.
_KEEP_HEAP = {"MALLOC_MMAP_THRESHOLD_": str(4 << 20), "MALLOC_TRIM_THRESHOLD_": str(64 << 20)}


def worker_command(module: str, account: str, models: Path | None) -> list[str]:
    """`account` is the user that the worker becomes, if it starts as root."""
    command = [sys.executable, "-P", "-m", module, f"--account={account}"]
    return [*command, f"--models={models}"] if models else command


class Worker:
    """One process, spoken to in strict turns over a socket that is its standard input."""

    def __init__(
        self,
        process: asyncio.subprocess.Process,
        reader: asyncio.StreamReader,
        writer: asyncio.StreamWriter,
    ) -> None:
        self._process, self._reader, self._writer = process, reader, writer

    @classmethod
    async def start(cls, command: Sequence[str]) -> Self:
        try:
            ours, theirs = socket.socketpair()
            ours.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _SEND_BYTES)
            with theirs, ExitStack() as unless_started:
                reader, writer = await asyncio.open_unix_connection(sock=ours)
                unless_started.callback(writer.transport.abort)
                process = await asyncio.create_subprocess_exec(
                    *command, stdin=theirs.fileno(), env=os.environ | ONE_THREAD | _KEEP_HEAP
                )
                unless_started.pop_all()
        except OSError as error:
            raise UnavailableError(Obstacle.FAULT, f"cannot start the worker: {error}") from error
        return cls(process, reader, writer)

    @property
    def running(self) -> bool:
        return self._process.returncode is None and not self._reader.at_eof()

    async def ask(self, request: wire.Packet, seconds: float) -> wire.Packet:
        try:
            async with asyncio.timeout(allow(seconds)):
                self._writer.write(request.head())
                self._writer.write(memoryview(request.payload))  # a frame is costly to copy
                await self._writer.drain()
                return await wire.receive(self._reader)
        except TimeoutError as error:
            raise UnavailableError(Obstacle.FAULT, "the worker is stuck") from error
        except (OSError, EOFError, MalformedInputError) as error:
            raise UnavailableError(Obstacle.FAULT, "the worker failed") from error

    def kill(self) -> None:
        self._writer.transport.abort()
        with suppress(ProcessLookupError):
            self._process.kill()


class Supervisor:
    """Keeps at most one worker, which only ever sees one user's face and templates."""

    def __init__(self, command: Sequence[str], idle_seconds: float = IDLE_SECONDS) -> None:
        self._command = command
        self._idle_seconds = idle_seconds
        self._resting: tuple[int, Worker, asyncio.TimerHandle] | None = None

    @asynccontextmanager
    async def worker_for(self, uid: int) -> AsyncIterator[Worker]:
        """The worker may still be loading. It is kept only if the block ends normally."""
        worker = self._wake(uid) or await Worker.start(self._command)
        try:
            yield worker
        except BaseException:
            worker.kill()
            raise
        timer = asyncio.get_running_loop().call_later(allow(self._idle_seconds), self.dismiss)
        self._resting = uid, worker, timer

    def dismiss(self) -> None:
        self._wake(None)

    def _wake(self, uid: int | None) -> Worker | None:
        """Take the resting worker if it is this user's, and otherwise end it."""
        if self._resting is None:
            return None
        (its_uid, worker, timer), self._resting = self._resting, None
        timer.cancel()
        if its_uid == uid and worker.running:
            return worker
        worker.kill()
        return None
