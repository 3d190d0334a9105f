"""Error replies sent at leisure. Meanwhile the bus itself turns a flood's further calls away."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable

_AT_ONCE = 8
_PAUSE_SECONDS = 0.01
_MOST_WAITING = 256 * 128  # as many calls as the bus lets one user have open


class Refusals:
    def __init__(
        self,
        send: Callable[[str, int, str, str], object],
        round_trip: Callable[[], Awaitable[object]],
    ) -> None:
        self._send = send
        self._round_trip = round_trip
        self._waiting: deque[tuple[str, int, str, str]] = deque(maxlen=_MOST_WAITING)
        self._sending: asyncio.Task[None] | None = None

    def add(self, peer: str, serial: int, error: str, text: str) -> None:
        self._waiting.append((peer, serial, error, text))
        if self._sending is None or self._sending.done():
            self._sending = asyncio.create_task(self._send_all())

    async def _send_all(self) -> None:
        while self._waiting:
            for _ in range(min(_AT_ONCE, len(self._waiting))):
                self._send(*self._waiting.popleft())
            # A busy bus reads slowly, and the daemon's own calls must not queue behind these.
            await self._round_trip()
            await asyncio.sleep(_PAUSE_SECONDS)
