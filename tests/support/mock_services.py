"""logind and polkit on a private bus: one session at the seat, whose user may do anything."""

from shadeface.bus.connection import BusError, Variant
from shadeface.policy.callers import POLKIT, POLKIT_NAME
from shadeface.policy.seat import LOGIND, MANAGER, NO_SESSION, SEAT_PATH, properties

_SESSION_PATH = "/org/freedesktop/login1/session/_31"


async def serve_logind(
    bus, uid, *, is_remote=lambda: False, has_session=lambda _pid: True, asked_seat=lambda: None
):
    async def active_session(*_):
        asked_seat()
        return [Variant("(so)", ["1", _SESSION_PATH])]

    async def session(*_):
        values = {
            "Id": Variant("s", "1"),
            "User": Variant("(uo)", [uid, "/user"]),
            "Remote": Variant("b", is_remote()),
            "Class": Variant("s", "user"),
            "Service": Variant("s", "login"),
            "Timestamp": Variant("t", 0),
        }
        return [values]

    async def session_of(_peer, pid):
        if not has_session(pid):
            raise BusError("it is in no session", NO_SESSION)
        return [_SESSION_PATH]

    for path in (SEAT_PATH, _SESSION_PATH):
        bus.serve(properties(path), {"Get": active_session, "GetAll": session})
    bus.serve(MANAGER, {"GetSessionByPID": session_of})
    await bus.own(LOGIND)


async def serve_polkit(bus, asked=lambda: None):
    async def authorise(*_):
        asked()
        return [[True, False, {}]]

    bus.serve(POLKIT, {"CheckAuthorization": authorise})
    await bus.own(POLKIT_NAME)
