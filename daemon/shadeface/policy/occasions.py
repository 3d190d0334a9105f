"""What a PAM service would use a face for, and from where each use may be asked."""

from collections.abc import Collection
from enum import Enum, auto
from typing import NamedTuple

from shadeface.configuration import Configuration
from shadeface.obstacles import Obstacle, UnavailableError
from shadeface.policy.seat import Session
from shadeface.store.looks import Account
from shadeface.uses import SERVICES, Use

# xsecurelock names a remote host at every unlock. On Debian it calls itself common-auth.
_NOT_REMOTE = {("xsecurelock", "localhost"), ("common-auth", "localhost")}


class Occasion(Enum):
    LOCK_SCREEN = auto()
    LOG_IN = auto()
    COMMAND = auto()  # any program could be asking, so it needs the gesture
    TRIAL = auto()  # its verdict opens nothing


_OCCASION_OF = {
    Use.LOCK_SCREEN: Occasion.LOCK_SCREEN,
    Use.LOG_IN: Occasion.LOG_IN,
    Use.SUDO: Occasion.COMMAND,
    Use.POLKIT: Occasion.COMMAND,
}


class Whereabouts(NamedTuple):
    """Of a caller, as the bus, logind and the kernel tell it."""

    uid: int
    session: Session | None
    on_foreground_console: bool
    active: Session | None  # the seat's


def check_host(service: str, remote_host: str) -> None:
    if remote_host and (service, remote_host) not in _NOT_REMOTE:
        raise UnavailableError(Obstacle.REMOTE)


def occasions_of(service: str, configuration: Configuration) -> set[Occasion]:
    """Never empty. A built-in service keeps its own rules, whatever other list names it."""
    if uses := [use for use in Use if service in SERVICES[use]]:
        occasions = {_OCCASION_OF[use] for use in uses if use in configuration.uses}
    elif service in configuration.extra_services:
        occasions = {Occasion.COMMAND}
    elif service in configuration.extra_lock_screens and Use.LOCK_SCREEN in configuration.uses:
        occasions = {Occasion.LOCK_SCREEN}
    else:
        occasions = set()
    if not occasions:
        raise UnavailableError(Obstacle.NOT_SERVED)
    return occasions


def choose_occasion(
    occasions: Collection[Occasion], service: str, account: Account, caller: Whereabouts
) -> Occasion:
    """The one that the caller is in a place to ask for."""
    if Occasion.TRIAL in occasions and caller.uid == 0:
        return Occasion.TRIAL
    if caller.session and caller.session.remote:
        raise UnavailableError(Obstacle.REMOTE)
    if caller.session is None or (caller.active and caller.session.id == caller.active.id):
        for occasion in occasions:
            if _is_in_place(occasion, service, account, caller):
                return occasion
    raise UnavailableError(Obstacle.NOT_AT_SEAT)


def _is_in_place(occasion: Occasion, service: str, account: Account, caller: Whereabouts) -> bool:
    active = caller.active
    if occasion is Occasion.LOG_IN:
        if service == "login":
            return caller.uid == 0 and caller.on_foreground_console
        return caller.uid == 0 and active is not None and _is_greeter_of(service, active)
    if active is None or active.remote:
        return False
    # A caller with no session may be a terminal on the desktop, or anywhere in the world.
    return account.uid == active.uid or (
        occasion is not Occasion.LOCK_SCREEN and caller.session is not None
    )


def _is_greeter_of(service: str, session: Session) -> bool:
    """gdm-password goes with gdm-launch-environment, and sddm with sddm-greeter."""
    same_manager = session.service.partition("-")[0] == service.partition("-")[0]
    return session.kind == "greeter" and same_manager and not session.remote
