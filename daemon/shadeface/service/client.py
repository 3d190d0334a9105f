"""Blocking calls to the daemon, for commands."""

import asyncio
from typing import Any, NamedTuple

from shadeface.service.bus import ACCESS_DENIED, FAILED, LIMITS_EXCEEDED, Bus, BusError
from shadeface.service.interface import DAEMON

_QUERY_SECONDS = 15
_CHANGE_SECONDS = 600  # polkit may be waiting for a password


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


class Client:
    def __init__(self, address: str, user: str) -> None:
        self._address = address
        self._user = user

    def enroll(self, look: str, poses: int, camera: str = "") -> str:
        """Returns why infrared was left out, if it was."""
        (remark,) = self._call(_CHANGE_SECONDS, "Enroll", look, poses, camera)
        return str(remark)

    def looks(self) -> list[LookSummary]:
        (looks,) = self._call(_QUERY_SECONDS, "List")
        return [LookSummary(*look) for look in looks]

    def remove(self, look: str) -> None:
        self._call(_CHANGE_SECONDS, "Remove", look)

    def remove_all(self) -> None:
        self._call(_CHANGE_SECONDS, "RemoveAll")

    def status(self) -> Status:
        return Status(*self._call(_QUERY_SECONDS, "Status"))

    def _call(self, seconds: float, method: str, *values: object) -> list[Any]:
        async def call() -> list[Any]:
            bus = await Bus.connect(self._address)
            try:
                async with asyncio.timeout(seconds):
                    return await bus.call(DAEMON.name, DAEMON, method, self._user, *values)
            finally:
                await bus.close()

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
                "`sudo shadeface models`, and logs to `journalctl -u shadeface`"
            ) from error
