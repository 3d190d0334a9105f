"""A daemon, agent, camera and PAM stack on a private bus, with a mock logind and polkit.

The bus sets no limit of its own, so it has those of the system bus.
"""

import asyncio
import os
import sys
from asyncio.subprocess import PIPE, STDOUT
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from shadeface.bus.interface import DAEMON
from shadeface.policy.callers import POLKIT_NAME
from shadeface.policy.gesture import PROMPT
from shadeface.policy.seat import LOGIND
from shadeface.simulation.demo.children import private_folder
from shadeface.simulation.demo.pam_stack import SERVICE, PamStack
from shadeface.simulation.demo.private_bus import start_bus
from shadeface.store.looks import StoredLook
from shadeface.tasks import alongside
from tests.support.buses import PACKAGED_POLICY, connected
from tests.support.fake_keyboards import FakeInputs
from tests.support.mock_services import serve_logind, serve_polkit
from tests.support.processes import status
from tests.support.project import NOBODY, ROOT
from tests.system.faults import traps

OWNER = NOBODY
LOCKER = "cosmic-greeter"  # it asks for the face before the password, with no gesture
HANG_SECONDS = 45
_MOCKS_POLICY = f"""<policy user="root">
  <allow own="{LOGIND}"/><allow send_destination="{LOGIND}"/>
  <allow own="{POLKIT_NAME}"/><allow send_destination="{POLKIT_NAME}"/>
</policy>"""


class Attempt(NamedTuple):
    said: list[str]

    @property
    def admitted(self):
        return self.said[-1:] == ["admitted"]

    @property
    def by_face(self):
        return self.admitted and "Password: " not in self.said


async def until(condition, what):
    try:
        async with asyncio.timeout(HANG_SECONDS):
            while not condition():
                await asyncio.sleep(0.02)
    except TimeoutError:
        raise AssertionError(f"waited in vain until {what}") from None


class Venue:
    def __init__(self, children, layout, patience, hasty):
        self.children, self.layout, self.folder = children, layout, layout.folder
        self.address = layout.bus_address
        self.folder.chmod(0o711)
        self.pam = PamStack(layout.pam, f"bus={self.address}", f"timeout={6 * patience}")
        (self.folder / "shadeface.toml").write_text(f"patience = {patience}\n")
        for service in ("sudo", LOCKER):
            (layout.pam / service).symlink_to(SERVICE)
        self.inputs = FakeInputs(self.folder / "inputs")
        self.keyboard = self.inputs.plug()
        os.set_blocking(self.keyboard.descriptor, False)
        layout.store().add(OWNER, StoredLook("usual", "simulated", 0, b"first"))
        self.broker = start_bus(children, layout, PACKAGED_POLICY + _MOCKS_POLICY)
        self.running = {}
        haste = ["hasty"] if hasty else []
        self._arguments = {
            "camera": [self.folder, "0.005" if hasty else "0.05"],
            "daemon": [self.folder, *haste],
            "agent": [self.folder, self.address, str(OWNER.uid), *haste],
        }

    def start_script(self, script, *arguments):
        command = [sys.executable, "-m", f"{__package__}.{script}", *arguments]
        name = f"{script}-{len(list(self.folder.glob('*.log')))}"
        return self.children.start(name, ["env", f"PYTHONPATH={ROOT}", *command])

    async def start(self, role):
        registrations = self._registrations()
        child = self.running[role] = self.start_script(role, *self._arguments[role])
        if role == "camera":
            await until(lambda: "ready" in child.log.read_text(), "the camera is ready")
        elif "agent" in self.running:
            least = registrations if role == "daemon" else 0
            await until(lambda: self._registrations() > least, "the agent has registered")

    def _registrations(self):
        agent = self.running.get("agent")
        return agent.log.read_text().count("registered with") if agent else 0

    @property
    def journal(self):
        return self.running["daemon"].log.read_text()

    def template(self):
        (look,) = self.layout.store().looks(OWNER)
        return look.template

    async def until_dark(self):
        await until(lambda: not traps.picture(self.folder), "the screen is uncovered")

    async def until_camera_off(self):
        await until(lambda: not (self.folder / "camera-on").exists(), "the camera is off")

    async def call(self, method, *values):
        return await self.bus.call(DAEMON.name, DAEMON, method, *values)

    async def log_in(self, service="sudo", password=None):
        """The owner taps when asked to, and types the password when asked for that."""
        with suppress(BlockingIOError):  # unlike a keyboard, a pipe keeps what nobody read
            os.read(self.keyboard.descriptor, 1 << 16)
        uid = 0 if service == "sudo" else OWNER.uid
        script = [sys.executable, "-IS", Path(__file__).with_name("caller.py"), self.layout.pam]
        question = [service, OWNER.name, password or self.pam.password, str(uid)]
        said = []
        async with self._caller(*script, *question) as caller, AsyncExitStack() as tapping:
            async for line in caller.stdout:
                said.append(line.decode().rstrip("\n"))
                if said[-1] == PROMPT:
                    traps.reach(self.folder, "gesture")
                    await tapping.enter_async_context(alongside(self._keep_tapping()))
        return Attempt(said)

    async def assert_face_admits(self, service="sudo"):
        """Nothing lengthens the module's wait for a sign of life, so that alone is tried again."""
        line = f"verify user={OWNER.name!r}"
        heard = self.journal.count(line)
        for _ in range(3):
            attempt = await self.log_in(service)
            assert attempt.admitted, attempt
            if attempt.by_face or self.journal.count(line) > heard:
                break
        assert attempt.by_face, attempt

    async def enrol(self):
        """Whether the caller was told of success."""
        async with self._caller(
            *("setpriv", f"--reuid={OWNER.uid}", "dbus-send", f"--bus={self.address}"),
            *("--print-reply", f"--reply-timeout={2000 * HANG_SECONDS}", f"--dest={DAEMON.name}"),
            *(DAEMON.path, f"{DAEMON.name}.Enroll"),
            *(f"string:{OWNER.name}", "string:usual", "uint32:1", "string:"),
        ) as caller:
            return (await caller.stdout.read()).startswith(b"method return")

    @asynccontextmanager
    async def _caller(self, *command):
        caller = await asyncio.create_subprocess_exec(*command, stdout=PIPE, stderr=STDOUT)
        traps.announce(self.folder, "caller", caller.pid)
        try:
            yield caller
        except BaseException:
            with suppress(ProcessLookupError):
                caller.kill()
            raise
        finally:
            await caller.wait()

    async def _keep_tapping(self):
        """The daemon ignores taps for a while after a request that was abandoned."""
        while True:
            self.keyboard.tap_twice()
            await asyncio.sleep(0.7)

    async def serve_mocks(self, bus):
        def asked_seat():
            if (self.folder / "matched").exists():
                traps.reach(self.folder, "verdict")

        def has_session(pid):
            return int(status(pid).get("Uid", "-1").split()[0]) in (0, OWNER.uid)

        await serve_logind(bus, OWNER.uid, has_session=has_session, asked_seat=asked_seat)
        await serve_polkit(bus, lambda: traps.reach(self.folder, "password"))


@asynccontextmanager
async def open_venue(patience=5, hasty=False):
    """`patience` lengthens the time-outs, for a slow machine."""
    with private_folder() as (children, layout):
        venue = Venue(children, layout, patience, hasty)
        try:
            async with connected(venue.address) as mocks, connected(venue.address) as venue.bus:
                await venue.serve_mocks(mocks)
                for role in ("camera", "daemon", "agent"):
                    await venue.start(role)
                yield venue
        except Exception as error:
            for child in venue.running.values():
                error.add_note(f"{child.name}:\n{child.log.read_text()[-1500:]}")
            raise
        finally:
            venue.inputs.close()
            await asyncio.to_thread(children.close)  # other venues' mocks share this loop
