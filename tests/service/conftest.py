"""The real daemon and agent in the test's own loop, among scripted surroundings."""

import asyncio
import json
import sys
import time
from contextlib import AsyncExitStack, asynccontextmanager
from types import SimpleNamespace

import pytest

from shadeface.bus.interface import DAEMON
from shadeface.camera import PACKED_BGR, Camera, RawFrame, resume
from shadeface.configuration import Configuration
from shadeface.overlay.agent import Agent
from shadeface.policy import keyboards
from shadeface.policy.attempts import Attempts
from shadeface.policy.seat import Session
from shadeface.reasons import Reason
from shadeface.service import enrolment, scanner
from shadeface.service.daemon import Daemon
from shadeface.service.parts import Parts
from shadeface.service.supervisor import Supervisor
from shadeface.store.looks import Store, StoredLook
from shadeface.tasks import alongside
from tests.support.buses import connected, eventually, until_owned
from tests.support.fake_keyboards import FakeInputs
from tests.support.painters import NotingPainter
from tests.support.project import ME, ROOT


class TickingCamera(Camera):
    identity = "ticking"

    def __init__(self):
        self.is_on = False
        self.failure = None
        self.unplugged = lambda: False

    @asynccontextmanager
    async def stream(self, patient):
        if self.failure:
            raise self.failure
        self.is_on = True
        try:
            yield self._frames()
        finally:
            self.is_on = False

    async def _frames(self):
        while not self.unplugged():
            yield RawFrame(time.monotonic(), 1, 1, PACKED_BGR, b"bgr")
            await asyncio.sleep(1 / 30)


class Rig:
    """Also the daemon's seat and authority."""

    def __init__(self, address, folder):
        self.address = address
        self.folder = folder
        self.store = Store(folder, bytes(32))
        self.camera = TickingCamera()
        self.cameras = [self.camera]
        self.configuration = Configuration()
        self.painter = NotingPainter()
        self.seated = ME.uid
        self.caller_session = ...  # the active one
        self.account_is_open = True
        self.attempts = Attempts(folder.parent / "attempts")
        self.inputs = FakeInputs(folder.parent / "inputs")
        self.backlight = None
        self.password_given = asyncio.Queue()

    async def active(self):
        return None if self.seated is None else Session("1", self.seated)

    async def session_of(self, _pid):
        return await self.active() if self.caller_session is ... else self.caller_session

    def is_on_foreground_console(self, _pid):
        return False

    async def allows_change(self, _caller):
        return await self.password_given.get()

    async def find_cameras(self, _configuration):
        return self.cameras

    def enrol(self, account=ME, camera=TickingCamera.identity):
        self.store.add(account, StoredLook("usual", camera, 0, b"template"))

    @asynccontextmanager
    async def running(self, evidence="match", agent=True, **answers):
        worker = [sys.executable, str(ROOT / "tests/support/scripted_worker.py")]
        supervisor = Supervisor([*worker, json.dumps(evidence), json.dumps(answers)])
        parts = Parts(
            *(self.store, self.attempts, self, self, self.find_cameras, supervisor),
            appearance_required=True,
            read_configuration=lambda: self.configuration,
            is_open=lambda _user: self.account_is_open,
            backlight=self.backlight,
            keyboards=self.inputs.keyboards,
            trial_service="test",
        )
        async with AsyncExitStack() as self._stack:
            await self._stack.enter_async_context(
                alongside(Daemon(await self.connect(), parts).run())
            )
            self.bus = await self.connect()
            await until_owned(self.bus, DAEMON.name)
            if agent:
                await self._stack.enter_async_context(
                    alongside(Agent(await self.connect(), self.painter).run())
                )
                while self.seated == ME.uid and not (await self.call("Status", ME.name))[1]:
                    await asyncio.sleep(0.01)
            yield self

    async def connect(self, account=ME):
        return await self._stack.enter_async_context(connected(self.address, account))

    async def call(self, method, *values, bus=None):
        return await (bus or self.bus).call(DAEMON.name, DAEMON, method, *values)

    async def verify(self, account=ME, host="", bus=None, service="test"):
        outcome, reason, _ = await self.call("Verify", account.name, service, host, bus=bus)
        return outcome, reason

    def asking(self, **request):
        return alongside(self.verify(**request))

    async def until_lit(self):
        await eventually(lambda: self.painter.showing)


@pytest.fixture
def strict_rig(bus_address, tmp_path, monkeypatch):
    """With the real rules of evidence."""
    monkeypatch.setattr(resume, "seconds_slept", lambda: 0)
    monkeypatch.setattr(keyboards, "_keys_held", lambda _descriptor: 0)  # a pipe has no ioctl
    monkeypatch.setattr(enrolment, "MOVING_SECONDS", 0)
    monkeypatch.setattr(enrolment, "READING_SECONDS", 0)
    rig = Rig(bus_address, tmp_path / "looks")
    yield rig
    rig.inputs.close()


@pytest.fixture
def rig(strict_rig, monkeypatch):
    """Where the evidence is simply the name of the reason to decide on."""
    monkeypatch.setattr(scanner, "Evidence", SimpleNamespace(from_json=Reason))
    monkeypatch.setattr(scanner, "decide", lambda reason, appearance_required: reason)
    return strict_rig
