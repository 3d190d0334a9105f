"""The methods of org.shadeface.Daemon1, as org.shadeface.xml documents them."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from shadeface.bus.connection import Bus, Handler
from shadeface.bus.interface import DAEMON
from shadeface.errors import ShadefaceError
from shadeface.obstacles import UnavailableError
from shadeface.policy.callers import Caller, Policy
from shadeface.service.agents import Agents
from shadeface.service.enrolment import Plan, enrol
from shadeface.service.equipment import Setup, use_first_working
from shadeface.service.parts import Parts
from shadeface.service.report import Report
from shadeface.service.scanner import Scanner
from shadeface.service.verification import Request, Verifier
from shadeface.store.looks import StoredLook
from shadeface.vision.decision import MAX_POSES

_TEST = "shadeface test"  # in the journal, in place of a PAM service
_PIECE_BYTES = 48 * 1024  # our end of the bus drops a large message unread
_log = logging.getLogger(__name__)


class _Enroller(NamedTuple):
    """The caller of Enroll, who alone is shown its progress."""

    bus: Bus
    peer: str

    def guide(self, step: int, steps: int, prompt: str) -> None:
        self.bus.notify(self.peer, DAEMON, "Guidance", step, steps, str(prompt))

    def preview(self, pixels: bytes, well_placed: bool) -> None:
        self.bus.notify(self.peer, DAEMON, "Preview", pixels, well_placed)


class Daemon:
    def __init__(self, bus: Bus, parts: Parts) -> None:
        self._bus = bus
        self._parts = parts
        self._store = parts.store
        self._policy = Policy(bus, parts.authority)
        self._agents = Agents(bus, parts.seat, parts.console)
        self._scanner = Scanner(
            parts.supervisor, parts.backlight, appearance_required=parts.appearance_required
        )
        self._verifier = Verifier(bus, parts, self._policy, self._agents, self._scanner)

    async def run(self) -> None:
        """Serve until the bus goes."""
        methods: dict[str, Handler] = {
            "Verify": self._verify,
            "Succeeded": self._succeeded,
            "Test": self._test,
            "Resume": self._resume,
            "Enroll": self._enroll,
            "List": self._list,
            "Remove": self._remove,
            "RemoveAll": self._remove_all,
            "Status": self._status,
            "RegisterAgent": self._register_agent,
        }
        self._bus.serve(DAEMON, {name: self._knowing(method) for name, method in methods.items()})
        try:
            await self._bus.own(DAEMON.name)
            await self._bus.closed()
        finally:
            self._parts.supervisor.dismiss()

    def _knowing(self, method: Handler) -> Handler:
        """Gives the method its caller, in place of the peer's name."""

        async def handler(peer: str, *values: Any) -> Sequence[Any] | None:
            return await method(await self._policy.identify(peer), *values)

        return handler

    async def _verify(self, caller: Caller, user: str, service: str, host: str) -> Sequence[str]:
        account = self._policy.account(caller, user)
        return await self._verifier.verify(Request(caller, account, service, host))

    async def _succeeded(self, caller: Caller, user: str, service: str, host: str) -> None:
        account = self._policy.account(caller, user)
        with suppress(UnavailableError):
            await self._verifier.note_success(Request(caller, account, service, host))

    async def _test(self, caller: Caller, user: str, picture: bool) -> Sequence[Any]:
        account, report = self._policy.account(caller, user), Report(wants_picture=picture)
        verdict = await self._verifier.verify(Request(caller, account, _TEST, "", report))
        if verdict.outcome == "unavailable":  # what is withheld may be a match
            report = Report()
        for start in range(0, len(report.picture), _PIECE_BYTES):
            piece = report.picture[start : start + _PIECE_BYTES]
            self._bus.notify(caller.peer, DAEMON, "Picture", piece)
        return *verdict, report.checks(), report.figures(for_root=caller.uid == 0)

    async def _resume(self, caller: Caller, user: str) -> None:
        account = await self._policy.account_to_change(caller, user)
        self._parts.attempts.clear(account)
        _log.info("resume user=%r caller=%d", account.name, caller.uid)

    async def _enroll(
        self, caller: Caller, user: str, name: str, poses: int, camera: str
    ) -> Sequence[str]:
        if not 1 <= poses <= MAX_POSES:
            raise ShadefaceError(f"a look takes 1 to {MAX_POSES} poses, not {poses}")
        account = await self._policy.account_to_change(caller, user)
        self._store.check_room(account, name)
        find = partial(self._parts.setups, account, [], self._parts.configure(), camera)

        async def use(setup: Setup) -> tuple[StoredLook, str]:
            screens = await self._agents.active_screens() if setup.colour else []
            plan, audience = Plan(name, poses, setup, screens), _Enroller(self._bus, caller.peer)
            return await enrol(self._scanner, account.uid, plan, audience)

        scan = use_first_working(find, use, resumed=False)
        attempt = f"enrol user={account.name!r} look={name!r} caller={caller.uid}"
        try:
            look, remark = await self._policy.while_present(caller, scan)
            self._store.add(account, look)
        except ShadefaceError as error:
            _log.info("%s outcome=failed: %s", attempt, error)
            raise
        _log.info("%s outcome=enrolled", attempt)
        self._parts.attempts.clear(account)  # it took the password, or root
        return [remark]

    async def _list(self, caller: Caller, user: str) -> Sequence[Any]:
        looks = self._store.looks(self._policy.account(caller, user))
        return [[[look.name, look.camera, look.enrolled, look.infrared_camera] for look in looks]]

    async def _remove(self, caller: Caller, user: str, name: str) -> None:
        account = await self._policy.account_to_change(caller, user)
        self._store.remove(account, name)
        _log.info("remove user=%r look=%r caller=%d", account.name, name, caller.uid)

    async def _remove_all(self, caller: Caller, user: str) -> None:
        account = await self._policy.account_to_change(caller, user)
        self._store.remove_all(account)
        _log.info("remove-all user=%r caller=%d", account.name, caller.uid)

    async def _status(self, caller: Caller, user: str) -> Sequence[Any]:
        account = self._policy.account(caller, user)
        looks, configuration = self._store.looks(account), self._parts.configure()
        setups = await self._parts.setups(account, looks, configuration)
        keyboards = self._parts.keyboards
        return (
            next((setup.identity for setup in setups if not setup.fault), ""),
            await self._agents.can_paint(),
            len(looks),
            self._verifier.last_reasons.get(account, ""),
            self._parts.attempts.is_paused(account),
            bool(keyboards and keyboards.has_any(account, configuration.virtual_keyboards)),
        )

    async def _register_agent(self, caller: Caller) -> None:
        self._agents.register(caller)
