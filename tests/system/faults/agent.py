"""The real agent, whose window is a file. Arguments: folder, bus, uid, and maybe "hasty"."""

import asyncio
import os
import sys
from pathlib import Path

from shadeface.bus.connection import Bus
from shadeface.light.safety import FlashLedger
from shadeface.overlay.agent import Agent
from shadeface.tasks import run_service
from tests.system.faults import traps

folder, address, uid = Path(sys.argv[1]), sys.argv[2], int(sys.argv[3])
window = folder / f"window-{os.getpid()}"


class FilePainter:
    async def screens(self, _locked):
        return ["eDP-1"]

    async def prepare(self, _screen, _locked):
        traps.reach(folder, "showing")

    def paint(self, step):
        window.write_text(str(step.time))

    def remove(self):
        window.unlink(missing_ok=True)

    async def lost(self):
        await asyncio.Future()


async def serve():
    os.setresuid(uid, uid, 0)
    bus = await Bus.connect(address)
    os.setresuid(0, 0, 0)
    await Agent(bus, FilePainter()).run()


if "hasty" in sys.argv[4:]:
    FlashLedger.earliest_start = lambda _self, _challenge, now: now
sys.exit(run_service("agent", serve()))
