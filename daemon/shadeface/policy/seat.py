"""Who is at the screen, and where a caller is, according to logind and the kernel."""

import asyncio
import os
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import NamedTuple, Protocol

from shadeface.bus.connection import Bus, BusError
from shadeface.bus.interface import Interface, Signature
from shadeface.obstacles import Obstacle, UnavailableError
from shadeface.pace import allow
from shadeface.policy.processes import terminal_of

LOGIND = "org.freedesktop.login1"
SEAT_PATH = "/org/freedesktop/login1/seat/seat0"
MANAGER = Interface(
    f"{LOGIND}.Manager", "/org/freedesktop/login1", {"GetSessionByPID": Signature("u", "o")}
)
NO_SESSION = f"{LOGIND}.NoSessionForPID"
_FOREGROUND_CONSOLE = Path("/sys/class/tty/tty0/active")
_CONSOLE_MAJOR = 4
_SECONDS = 1


class Session(NamedTuple):
    id: str
    uid: int
    remote: bool = False
    kind: str = "user"  # logind's class
    service: str = ""  # the PAM service that opened it
    began: float = 0  # seconds since 1970

    @property
    def age(self) -> float:
        return time.time() - self.began


class Seat(Protocol):
    """A fault is an UnavailableError, since no answer must not pass for "no session"."""

    async def active(self) -> Session | None:
        """The session of the user or greeter in front."""

    async def session_of(self, pid: int) -> Session | None: ...

    def is_on_foreground_console(self, pid: int) -> bool: ...


def properties(path: str) -> Interface:
    methods = {"Get": Signature("ss", "v"), "GetAll": Signature("s", "a{sv}")}
    return Interface("org.freedesktop.DBus.Properties", path, methods)


class LogindSeat:
    def __init__(self, bus: Bus) -> None:
        self._bus = bus

    async def active(self) -> Session | None:
        async with _asking_logind():
            (active,) = await self._bus.call(
                LOGIND, properties(SEAT_PATH), "Get", f"{LOGIND}.Seat", "ActiveSession"
            )
            name, path = active.value
            return await self._session(path) if name else None

    async def session_of(self, pid: int) -> Session | None:
        async with _asking_logind():
            try:
                (path,) = await self._bus.call(LOGIND, MANAGER, "GetSessionByPID", pid)
            except BusError as error:
                if error.name == NO_SESSION:
                    return None
                raise
            session = await self._session(path)
        # From systemd 256, a user's service manager has a session that is at no seat.
        return None if session.kind.startswith("manager") else session

    def is_on_foreground_console(self, pid: int) -> bool:
        try:
            terminal, foreground = terminal_of(pid), _FOREGROUND_CONSOLE.read_text().strip()
        except OSError:
            return False
        return os.major(terminal) == _CONSOLE_MAJOR and foreground == f"tty{os.minor(terminal)}"

    async def _session(self, path: str) -> Session:
        (found,) = await self._bus.call(LOGIND, properties(path), "GetAll", f"{LOGIND}.Session")
        name, user, remote, kind, service, microseconds = (
            found[key].value for key in ("Id", "User", "Remote", "Class", "Service", "Timestamp")
        )
        return Session(name, user[0], remote, kind, service, microseconds / 1e6)


@asynccontextmanager
async def _asking_logind() -> AsyncIterator[None]:
    try:
        async with asyncio.timeout(allow(_SECONDS)):
            yield
    except (BusError, TimeoutError) as error:
        raise UnavailableError(Obstacle.NOT_AT_SEAT, f"logind did not answer: {error}") from error
