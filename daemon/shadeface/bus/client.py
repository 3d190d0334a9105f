"""Blocking calls to the daemon, for commands."""

import asyncio
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from typing import Any, NamedTuple

from shadeface import models
from shadeface.bus.connection import ACCESS_DENIED, FAILED, LIMITS_EXCEEDED, Bus, BusError
from shadeface.bus.guidance import Audience
from shadeface.bus.interface import DAEMON, SYSTEM_BUS, Interface, Signature

_QUERY_SECONDS = 15
_START_SECONDS = 60
_CHANGE_SECONDS = 600  # polkit may be waiting for a password
_SCAN_SECONDS = 3600  # a backstop: the daemon has deadlines, which `patience` may lengthen
_PEER = Interface("org.freedesktop.DBus.Peer", DAEMON.path, {"Ping": Signature("", "")})

_Listeners = Mapping[str, Callable[..., object]]  # by the name of the signal


class LookSummary(NamedTuple):
    name: str
    camera: str
    enrolled: int
    infrared_camera: str


class Status(NamedTuple):
    camera: str
    agent: bool
    looks: int
    last_reason: str
    paused: bool
    keyboard: bool


class Trial(NamedTuple):
    outcome: str
    reason: str
    message: str
    checks: dict[str, bool]
    figures: dict[str, float]
    picture: bytes


class NotSetUpError(BusError):
    pass


class Client:
    def __init__(self, address: str, user: str) -> None:
        self._address = address
        self._user = user

    def enroll(
        self, look: str, poses: int, camera: str = "", audience: Audience | None = None
    ) -> str:
        """Returns why infrared was left out, if it was."""
        signals: _Listeners | None = None
        if audience:
            signals = {"Guidance": audience.guide, "Preview": audience.preview}
        (remark,) = self._call(_SCAN_SECONDS, "Enroll", look, poses, camera, signals=signals)
        return str(remark)

    def test(self, *, picture: bool = False) -> Trial:
        pieces: list[bytes] = []
        reply = self._call(_SCAN_SECONDS, "Test", picture, signals={"Picture": pieces.append})
        return Trial._make([*reply, b"".join(pieces)])

    def resume(self) -> None:
        self._call(_CHANGE_SECONDS, "Resume")

    def looks(self) -> list[LookSummary]:
        (looks,) = self._call(_QUERY_SECONDS, "List")
        return [LookSummary(*look) for look in looks]

    def remove(self, look: str) -> None:
        self._call(_CHANGE_SECONDS, "Remove", look)

    def remove_all(self) -> None:
        self._call(_CHANGE_SECONDS, "RemoveAll")

    def status(self) -> Status:
        return Status(*self._call(_QUERY_SECONDS, "Status"))

    def _call(
        self, seconds: float, method: str, *values: object, signals: _Listeners | None = None
    ) -> list[Any]:
        async def call() -> list[Any]:
            bus = await Bus.connect(self._address)
            try:
                with ExitStack() as listening:
                    if signals:
                        daemon = await _start_daemon(bus)
                        for name, hear in signals.items():
                            listening.enter_context(bus.hearing(daemon, DAEMON, name, hear))
                    async with asyncio.timeout(seconds):
                        return await bus.call(DAEMON.name, DAEMON, method, self._user, *values)
            finally:
                await bus.close()

        if self._address == SYSTEM_BUS:
            _check_set_up()
        try:
            return asyncio.run(call())
        except UnicodeEncodeError as error:
            raise BusError(f"{error.object!r} is not valid UTF-8") from error
        except TimeoutError as error:
            raise BusError("the daemon does not answer; see `journalctl -u shadeface`") from error
        except BusError as error:
            if error.name in (FAILED, ACCESS_DENIED, LIMITS_EXCEEDED):
                raise
            # The bus's own words mislead: it reports an exit status of 2 as "out of memory".
            raise BusError(
                "the daemon is not installed, or did not stay running; it needs "
                "`sudo shadeface setup`, and logs to `journalctl -u shadeface`"
            ) from error


def _check_set_up() -> None:
    """The daemon needs the models, and systemd would not tell the bus that it failed to start."""
    with suppress(PermissionError):
        if not models.SYSTEM_FOLDER.exists():
            raise NotSetUpError("face log-in is not set up yet: run `sudo shadeface setup`")


async def _start_daemon(bus: Bus) -> str:
    """Returns its unique name, by which its signals are told from anyone else's."""
    async with asyncio.timeout(_START_SECONDS):
        await bus.call(DAEMON.name, _PEER, "Ping")
        return await bus.owner_of(DAEMON.name)
