"""The mocks of logind and polkit, in a process whose CPU is not counted."""

import os
import sys
from pathlib import Path

from shadeface.bus.connection import Bus
from shadeface.simulation.demo.layout import Layout
from shadeface.tasks import run_service
from tests.support.mock_services import serve_logind, serve_polkit

REMOTE = "remote"  # while this file exists, so is the session


async def serve(layout):
    bus = await Bus.connect(layout.bus_address)
    await serve_logind(bus, os.geteuid(), is_remote=(layout.folder / REMOTE).exists)
    await serve_polkit(bus)
    print("listening", flush=True)
    await bus.closed()


if __name__ == "__main__":
    sys.exit(run_service("system", serve(Layout(Path(sys.argv[1])))))
