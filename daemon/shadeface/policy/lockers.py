"""When a lock screen or a greeter may start a scan."""

import math
import time
from collections.abc import Awaitable, Callable

from shadeface.bus.connection import Bus, BusError
from shadeface.camera import CameraError
from shadeface.obstacles import Obstacle, UnavailableError
from shadeface.policy.processes import start_of
from shadeface.policy.seat import Session
from shadeface.reasons import Reason

SETTLING_SECONDS = 5
MOST_SCANS_IN_A_ROW = 3
QUIET_SECONDS = 20


def seconds_since_boot() -> float:
    """Time asleep included."""
    return time.clock_gettime(time.CLOCK_BOOTTIME)


class Pacing:
    def __init__(self, bus: Bus) -> None:
        self._bus = bus
        self._scans = 0
        self._last_asked = -math.inf

    async def run(
        self, service: str, peer: str, active: Session | None, scan: Callable[[], Awaitable[Reason]]
    ) -> Reason:
        """Raises UnavailableError if the scan must not start."""
        if await self._seconds_locked(service, peer, active) < SETTLING_SECONDS:
            raise UnavailableError(Obstacle.JUST_LOCKED)
        now = seconds_since_boot()
        if now - self._last_asked >= QUIET_SECONDS:
            self.start_afresh()
        self._last_asked = now  # refused or not, so that a loop never sees another flash
        if self._scans >= MOST_SCANS_IN_A_ROW:
            raise UnavailableError(Obstacle.RESTING)
        self._scans += 1
        try:
            reason = await scan()
        except UnavailableError as error:
            if (
                isinstance(error, CameraError) or error.obstacle is Obstacle.BUSY
            ):  # no stripe showed
                self._scans -= 1
            raise
        if reason is Reason.MATCH:
            self.start_afresh()
        return reason

    def start_afresh(self) -> None:
        self._scans = 0

    async def _seconds_locked(self, service: str, peer: str, active: Session | None) -> float:
        """Only these two can ask with no key or click: the rest wait for one."""
        if service == "kde-fingerprint":  # its process starts when the screen locks
            try:
                return seconds_since_boot() - start_of(await self._bus.pid_of(peer))
            except (OSError, BusError):
                return 0
        if service == "lightdm":  # locking starts a greeter
            return active.age if active else 0
        return math.inf
