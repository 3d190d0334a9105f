"""The methods of org.shadeface.Daemon1, as org.shadeface.xml documents them."""

import logging
import reprlib
import time
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NoReturn, TypeVar

from shadeface.camera import Camera
from shadeface.camera.resume import ResumeWatch
from shadeface.configuration import INFRARED_ONLY_WARNING, Configuration, ConfigurationError
from shadeface.errors import ShadefaceError
from shadeface.reasons import Reason
from shadeface.service.agents import Agents
from shadeface.service.backlight import Backlight
from shadeface.service.bus import Bus, Handler
from shadeface.service.console import Console
from shadeface.service.equipment import Setup, setups_to_enrol, setups_to_verify, use_first_working
from shadeface.service.interface import DAEMON
from shadeface.service.lockers import Pacing
from shadeface.service.obstacles import Obstacle, UnavailableError
from shadeface.service.policy import Authority, Caller, Policy
from shadeface.service.scanner import Scanner
from shadeface.service.screens import enrolled_screen
from shadeface.service.seat import Seat
from shadeface.service.store import Account, Store, StoredLook, StoreError
from shadeface.service.supervisor import Supervisor
from shadeface.service.tasks import first_of
from shadeface.vision.decision import MAX_POSES

T = TypeVar("T")
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Parts:
    """What an entry point chooses. Nothing here can be set from a file or over the bus."""

    store: Store
    seat: Seat
    authority: Authority
    find_cameras: Callable[[Configuration], Awaitable[Sequence[Camera]]]  # the preferred first
    supervisor: Supervisor
    appearance_required: bool
    read_configuration: Callable[[], Configuration] = Configuration
    console: Console | None = None
    backlight: Backlight | None = None


class Daemon:
    def __init__(self, bus: Bus, parts: Parts) -> None:
        self._bus = bus
        self._parts = parts
        self._store = parts.store
        self._policy = Policy(bus, parts.authority)
        self._agents = Agents(bus, parts.seat, parts.console)
        self._pacing = Pacing(bus, parts.seat)
        self._scanner = Scanner(
            parts.supervisor, parts.backlight, appearance_required=parts.appearance_required
        )
        self._resume = ResumeWatch()
        self._last_reasons: dict[Account, str] = {}

    async def run(self) -> None:
        """Serve until the bus goes."""
        methods: dict[str, Handler] = {
            "Verify": self._verify,
            "Enroll": self._enroll,
            "List": self._list,
            "Remove": self._remove,
            "RemoveAll": self._remove_all,
            "Status": self._status,
            "RegisterAgent": self._register_agent,
        }
        self._bus.serve(DAEMON, {name: self._admitting(method) for name, method in methods.items()})
        try:
            await self._bus.own(DAEMON.name)
            await self._bus.closed()
        finally:
            self._parts.supervisor.dismiss()

    def _admitting(self, method: Handler) -> Handler:
        async def handler(peer: str, *values: Any) -> Sequence[Any] | None:
            async with self._policy.admit(peer) as caller:
                return await method(caller, *values)

        return handler

    async def _verify(self, caller: Caller, user: str, service: str, host: str) -> Sequence[str]:
        account = self._policy.account(caller, user)
        began, cause = time.monotonic(), ""
        reason: Reason | Obstacle
        try:
            self._policy.check_scan(account, service, host)
            reason = await self._scan(caller, account, service)
            self._policy.check_scan(
                account, service, host
            )  # polkit may have begun asking meanwhile
            outcome = "accepted" if reason is Reason.MATCH else "refused"
        except UnavailableError as error:
            outcome, reason, cause = "unavailable", error.obstacle, f": {error.cause}"
        self._last_reasons[account] = reason.value
        _log.info(
            "verify user=%r service=%s outcome=%s reason=%s seconds=%.2f%s",
            *(account.name, reprlib.repr(service), outcome, reason),
            *(time.monotonic() - began, cause.removesuffix(": ")),
        )
        return outcome, reason.value, reason.advice

    async def _scan(self, caller: Caller, account: Account, service: str) -> Reason:
        try:
            looks = self._store.looks(account)
            configuration = self._parts.read_configuration() if looks else None
        except (StoreError, ConfigurationError) as error:
            raise UnavailableError(Obstacle.FAULT, str(error)) from error
        if configuration is None:
            raise UnavailableError(Obstacle.NOT_ENROLLED)

        async def verify(setup: Setup) -> Reason:
            screen = None
            if setup.colour is None:
                _log.warning("infrared only, user=%r. %s", account.name, INFRARED_ONLY_WARNING)
            else:
                screen = enrolled_screen(setup.screen, await self._agents.active_screens(service))
            scan = partial(self._scanner.verify, account.uid, setup, screen)
            return await self._pacing.run(service, caller.peer, scan)

        scan = use_first_working(
            lambda: self._setups(account, looks, configuration),
            verify,
            resumed=self._resume.has_resumed(),
        )
        return await self._while_present(caller, scan)

    async def _enroll(
        self, caller: Caller, user: str, name: str, poses: int, camera: str
    ) -> Sequence[str]:
        if not 1 <= poses <= MAX_POSES:
            raise ShadefaceError(f"a look takes 1 to {MAX_POSES} poses, not {poses}")
        account = await self._account_to_change(caller, user)
        self._store.check_room(account, name)
        configuration = self._parts.read_configuration()

        async def find() -> list[Setup]:
            return await self._setups(account, [], configuration, camera)

        async def enrol(setup: Setup) -> tuple[StoredLook, str]:
            screen = None
            if setup.colour:
                screens = await self._agents.active_screens()
                screen = await self._scanner.find_screen(account.uid, setup.colour, screens)
            learnt = await self._scanner.enrol(account.uid, setup, screen, poses)
            return learnt.as_look(name, setup, screen), learnt.remark

        scan = use_first_working(find, enrol, resumed=False)
        look, remark = await self._while_present(caller, scan)
        self._store.add(account, look)
        _log.info("enrol user=%r look=%r caller=%d", account.name, name, caller.uid)
        return [remark]

    async def _list(self, caller: Caller, user: str) -> Sequence[Any]:
        looks = self._store.looks(self._policy.account(caller, user))
        return [[[look.name, look.camera, look.enrolled, look.infrared_camera] for look in looks]]

    async def _remove(self, caller: Caller, user: str, name: str) -> None:
        account = await self._account_to_change(caller, user)
        self._store.remove(account, name)
        _log.info("remove user=%r look=%r caller=%d", account.name, name, caller.uid)

    async def _remove_all(self, caller: Caller, user: str) -> None:
        account = await self._account_to_change(caller, user)
        self._store.remove_all(account)
        _log.info("remove-all user=%r caller=%d", account.name, caller.uid)

    async def _status(self, caller: Caller, user: str) -> Sequence[Any]:
        account = self._policy.account(caller, user)
        looks = self._store.looks(account)
        setups = await self._setups(account, looks, self._parts.read_configuration())
        return (
            next((setup.identity for setup in setups if not setup.fault), ""),
            await self._agents.can_paint(),
            len(looks),
            self._last_reasons.get(account, ""),
        )

    async def _register_agent(self, caller: Caller) -> None:
        self._agents.register(caller)

    async def _setups(
        self,
        account: Account,
        looks: Sequence[StoredLook],
        configuration: Configuration,
        wanted: str = "",
    ) -> list[Setup]:
        """To verify `looks`; or, when there are none, to enrol."""
        cameras = await self._parts.find_cameras(configuration)
        infrared_only = account.name in configuration.infrared_only_users
        if looks:
            return setups_to_verify(cameras, looks, infrared_only=infrared_only)
        return setups_to_enrol(cameras, wanted, infrared_only=infrared_only)

    async def _account_to_change(self, caller: Caller, user: str) -> Account:
        return await self._while_present(caller, self._policy.account_to_change(caller, user))

    async def _while_present(self, caller: Caller, work: Coroutine[Any, Any, T]) -> T:
        async def departure() -> NoReturn:
            await self._bus.departure(caller.peer)
            _log.info("cancelled: the caller left, uid=%d", caller.uid)
            raise ShadefaceError("the caller left")

        return await first_of(work, departure())
