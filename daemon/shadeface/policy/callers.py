"""Who may ask for what. A caller is who the bus says it is."""

import pwd
import reprlib
from collections import Counter
from collections.abc import Coroutine
from typing import Any, NamedTuple, NoReturn, Protocol, TypeVar

from shadeface.bus.connection import ACCESS_DENIED, Bus, BusError, Variant
from shadeface.bus.interface import Interface, Signature
from shadeface.errors import ShadefaceError
from shadeface.obstacles import Obstacle, UnavailableError
from shadeface.policy.rations import Rations
from shadeface.store.looks import Account
from shadeface.tasks import first_of
from shadeface.uses import SERVICES, Use

POLKIT_NAME = "org.freedesktop.PolicyKit1"
POLKIT = Interface(
    "org.freedesktop.PolicyKit1.Authority",
    "/org/freedesktop/PolicyKit1/Authority",
    {"CheckAuthorization": Signature("(sa{sv})sa{ss}us", "(bba{ss})")},
)
CHANGE_LOOKS = "org.shadeface.change-looks"
_ALLOW_USER_INTERACTION = 1

T = TypeVar("T")


class Caller(NamedTuple):
    peer: str  # its unique name on the bus
    uid: int


class Authority(Protocol):
    async def allows_change(self, caller: Caller) -> bool:
        """Whether the caller may enrol or remove its own looks. May wait for a password."""


class Polkit:
    def __init__(self, bus: Bus) -> None:
        self._bus = bus

    async def allows_change(self, caller: Caller) -> bool:
        subject = ["system-bus-name", {"name": Variant("s", caller.peer)}]
        question: list[object] = [subject, CHANGE_LOOKS, {}, _ALLOW_USER_INTERACTION, ""]
        try:
            (result,) = await self._bus.call(POLKIT_NAME, POLKIT, "CheckAuthorization", *question)
        except BusError as error:
            raise BusError(f"polkit did not answer ({error}); try sudo", ACCESS_DENIED) from error
        return bool(result[0])


class Policy:
    def __init__(self, bus: Bus, authority: Authority) -> None:
        self._bus = bus
        self._authority = authority
        bus.gate = self._rations = Rations(bus.uid_of)
        self._proving: Counter[int] = Counter()

    async def identify(self, peer: str) -> Caller:
        return Caller(peer, await self._rations.uid_of(peer))

    def account(self, caller: Caller, user: str) -> Account:
        """The account named, if the caller may act on it."""
        try:
            entry = pwd.getpwnam(user)
        except KeyError:
            raise ShadefaceError(f"there is no user {reprlib.repr(user)}") from None
        if caller.uid not in (0, entry.pw_uid):
            raise BusError("only root may act for another user", ACCESS_DENIED)
        return Account(entry.pw_name, entry.pw_uid)

    async def account_to_change(self, caller: Caller, user: str) -> Account:
        account = self.account(caller, user)
        if caller.uid != 0:
            self._proving[account.uid] += 1
            try:
                if not await self.while_present(caller, self._authority.allows_change(caller)):
                    raise BusError(
                        "this needs your password, in the desktop's dialog; or use sudo",
                        ACCESS_DENIED,
                    )
            finally:
                self._proving[account.uid] -= 1
        return account

    def check_no_change_pending(self, account: Account, service: str) -> None:
        """polkit does not tell PAM what it asks about, so a face could approve its own successor.

        A local rule may have polkit ask an administrator instead, so it gets nobody's face.
        """
        if self._proving[account.uid] or (service in SERVICES[Use.POLKIT] and +self._proving):
            raise UnavailableError(Obstacle.PASSWORD_NEEDED)

    async def while_present(self, caller: Caller, work: Coroutine[Any, Any, T]) -> T:
        async def departure() -> NoReturn:
            await self._bus.departure(caller.peer)
            raise UnavailableError(Obstacle.CANCELLED, "the caller left")

        return await first_of(work, departure())
