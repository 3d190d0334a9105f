"""Runs in the guest: the installed daemon, with a camera that ticks and evidence from a file.

logind, polkit, the keyboards, the accounts and the console are all real.
"""

import asyncio
import sys
import time
from contextlib import asynccontextmanager
from pathlib import Path

from shadeface.camera import PACKED_BGR, Camera, RawFrame
from shadeface.service import __main__ as installed
from shadeface.service.supervisor import Supervisor
from shadeface.store.looks import Account, Store, StoredLook

WORKER = Path(__file__).parents[2] / "support/scripted_worker.py"


class Ticking(Camera):
    identity = "ticking"

    async def find(self, _configuration):
        return [self]

    async def restore(self):
        pass

    @asynccontextmanager
    async def stream(self, patient):
        yield self._frames()

    async def _frames(self):
        while True:
            yield RawFrame(time.monotonic(), 1, 1, PACKED_BGR, b"bgr")
            await asyncio.sleep(0.1)


def enrolled_store(*arguments):
    store = Store(*arguments)
    for name in ("usual", "spare"):
        store.add(Account("alice", 1500), StoredLook(name, Ticking.identity, 0, b"template"))
    return store


worker = ["sh", "-c", f'exec {sys.executable} {WORKER} "$(cat /run/evidence)"']
installed.Cameras = lambda _state: Ticking()
installed.Supervisor = lambda _command: Supervisor(worker, idle_seconds=0)
installed.Store = enrolled_store
sys.exit(installed.main())
