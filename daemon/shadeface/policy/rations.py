"""Each caller's share of the daemon, so that one user's flood holds up nobody else."""

import asyncio
import time
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable, Hashable
from contextlib import asynccontextmanager
from typing import TypeVar

from shadeface.bus.connection import LIMITS_EXCEEDED, BusError
from shadeface.bus.envelopes import Envelope

MAX_CALL_BYTES = 4096
# The bus allows the daemon 128 calls of its own at once; no one user may use them up.
MAX_OPEN_CALLS = 16
MAX_OPEN_CALLS_PER_CONNECTION = 8
# Beyond these a user's calls wait. Root's never do. The rate is below that at which the journal
# would begin to drop the daemon's lines.
CALLS_PER_SECOND = 50
CALLS_IN_A_BURST = 50
_REMEMBERED_PEERS = 512  # the bus allows one user 256 connections
_TOO_MANY = "too many calls at once"

K = TypeVar("K", bound=Hashable)


class Rations:
    def __init__(self, ask_uid: Callable[[str], Awaitable[int]]) -> None:
        self._ask_uid = ask_uid
        self._uids: dict[str, int] = {}  # the bus never gives a unique name twice
        self._by_peer: Counter[str] = Counter()
        self._by_user: Counter[int] = Counter()
        self._paid_until: dict[int, float] = {}

    async def uid_of(self, peer: str) -> int:
        if peer not in self._uids:
            uid = await self._ask_uid(peer)
            if len(self._uids) >= _REMEMBERED_PEERS:
                del self._uids[next(iter(self._uids))]
            self._uids[peer] = uid
        return self._uids[peer]

    def objection_to(self, call: Envelope) -> str:
        """Costs next to nothing. If there is none, the call must be given its `turn`."""
        if call.size > MAX_CALL_BYTES:
            return f"a call may be of {MAX_CALL_BYTES} bytes at most"
        if (
            self._by_peer[call.sender] >= MAX_OPEN_CALLS_PER_CONNECTION
            or self._by_user[self._uids.get(call.sender, -1)] >= MAX_OPEN_CALLS
        ):
            return _TOO_MANY
        self._by_peer[call.sender] += 1
        return ""

    @asynccontextmanager
    async def turn(self, peer: str) -> AsyncIterator[None]:
        try:
            uid = await self.uid_of(peer)
            if self._by_user[uid] >= MAX_OPEN_CALLS:
                raise BusError(_TOO_MANY, LIMITS_EXCEEDED)
            self._by_user[uid] += 1
            try:
                if uid != 0:
                    await self._pace(uid)
                yield
            finally:
                _give_back(self._by_user, uid)
        finally:
            _give_back(self._by_peer, peer)

    async def _pace(self, uid: int) -> None:
        now = time.monotonic()
        self._paid_until[uid] = max(self._paid_until.get(uid, now), now) + 1 / CALLS_PER_SECOND
        await asyncio.sleep(self._paid_until[uid] - now - CALLS_IN_A_BURST / CALLS_PER_SECOND)


def _give_back(counts: Counter[K], key: K) -> None:
    counts[key] -= 1
    if not counts[key]:
        del counts[key]
