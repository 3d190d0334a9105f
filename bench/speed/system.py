"""logind and polkit on a private bus: one session at the seat, whose user may do anything."""

import os
import sys
from pathlib import Path

from shadeface.bus.connection import Bus, Variant
from shadeface.policy.callers import POLKIT, POLKIT_NAME
from shadeface.policy.seat import LOGIND, MANAGER, SEAT_PATH, properties
from shadeface.simulation.demo.layout import Layout
from shadeface.tasks import run_service

REMOTE = "remote"  # while this file exists, so is the session
_SESSION_PATH = "/org/freedesktop/login1/session/_32"


async def serve(layout):
    async def active_session(*_):
        return [Variant("(so)", ["2", _SESSION_PATH])]

    async def session(*_):
        values = {
            "Id": Variant("s", "2"),
            "User": Variant("(uo)", [os.geteuid(), "/user"]),
            "Remote": Variant("b", (layout.folder / REMOTE).exists()),
            "Class": Variant("s", "user"),
            "Service": Variant("s", "login"),
            "Timestamp": Variant("t", 0),
        }
        return [values]

    async def session_of(*_):
        return [_SESSION_PATH]

    async def authorise(*_):
        return [[True, False, {}]]

    bus = await Bus.connect(layout.bus_address)
    for path in (SEAT_PATH, _SESSION_PATH):
        bus.serve(properties(path), {"Get": active_session, "GetAll": session})
    bus.serve(MANAGER, {"GetSessionByPID": session_of})
    bus.serve(POLKIT, {"CheckAuthorization": authorise})
    await bus.own(LOGIND)
    await bus.own(POLKIT_NAME)
    print("listening", flush=True)
    await bus.closed()


if __name__ == "__main__":
    sys.exit(run_service("system", serve(Layout(Path(sys.argv[1])))))
