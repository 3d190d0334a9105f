"""libpam, the module, the daemon, its worker and the agent, among simulated surroundings."""

import asyncio
import os
import pwd
import random
import select
import shlex
import signal
import socket
import sys
import time
from contextlib import contextmanager
from dataclasses import asdict
from typing import NamedTuple
from xml.sax.saxutils import escape

import pam

from bench.data import MODELS, ROOT
from bench.speed import usage
from bench.speed.daemon import TRACE
from shadeface.bus.client import Client
from shadeface.bus.connection import Bus
from shadeface.bus.interface import DAEMON
from shadeface.simulation.demo.children import private_folder
from shadeface.simulation.demo.pam_stack import MODULE, PamStack
from shadeface.simulation.demo.private_bus import OWNER_POLICY, start_bus
from shadeface.simulation.demo.virtual_screen import start_screen
from shadeface.store.looks import Account
from shadeface.worker.wire import Channel, Packet

CAMERA = "usb:0bda:5520/0.0"
CONFIGURATION = ""  # the defaults
REST_SECONDS = 1.05  # sooner than this, a challenge would wait for the flash limit
_LOCKER = "i3lock"
_FACE = "auth [success=ok default=ignore] [{module}] bus={bus}\n"
# As if the password were typed at once: the second line runs, and no count of misses builds up.
_SUCCEEDED = "auth required pam_permit.so\nauth [default=ignore] [{module}] succeeded bus={bus}\n"


class Unlock(NamedTuple):
    began: float
    ended: float
    cpu: float  # of libpam and the module, the daemon, the worker and the agent
    reason: str
    trace: list[tuple[str, float]]

    @property
    def seconds(self):
        return self.ended - self.began

    def values(self, event):
        return [value for name, value in self.trace if name == event]


class Rig:
    """The bus starts the daemon when it is first called."""

    def __init__(self, children, layout, mode):
        self._children, self.layout = children, layout
        self._random = random.Random(0)
        self.account = Account(pwd.getpwuid(os.geteuid()).pw_name, os.geteuid())
        self.client = Client(layout.bus_address, self.account.name)
        self.store = layout.store()
        self._trace = (layout.folder / TRACE).open("a+")
        self._stack = PamStack(layout.pam)
        self._write_service(mode)
        start_bus(
            children, layout, f"<servicedir>{escape(str(layout.folder))}</servicedir>{OWNER_POLICY}"
        )
        display = start_screen(children, layout)
        helpers = [
            children.start(name, _bench_module(name, layout.folder))
            for name in ("camera", "system")
        ]
        self.agent = children.start_module(
            "agent", "shadeface.overlay", "--bus", layout.bus_address, "--display", display
        )
        for helper in helpers:
            helper.wait_until(lambda helper=helper: helper.last_words() == "listening")
        self.agent.wait_until(lambda: self.client.status().agent)

    def seat(self, sitting, wake_seconds=0):
        phase = self._random.random()
        request = {"sitting": asdict(sitting), "wake_seconds": wake_seconds, "phase": phase}
        with socket.socket(socket.AF_UNIX) as connection:
            connection.connect(str(self.layout.camera_socket))
            with connection.makefile("rwb") as stream:
                Channel(stream).send(Packet(request))
                Channel(stream).receive()

    def unlock(self):
        """An empty Enter at a locker, through both of the module's lines."""
        time.sleep(REST_SECONDS)
        self.take_trace()
        before = {pid: usage.cpu_seconds(pid) for pid in self.processes()}
        began, ended, cpu = self.authenticate(_FACE + _SUCCEEDED)
        time.sleep(0.1)  # what is done after the answer costs too
        cpu += sum(usage.cpu_seconds(pid) - before.get(pid, 0) for pid in self.processes())
        unlock = Unlock(began, ended, cpu, self.client.status().last_reason, self.take_trace())
        if not unlock.values("frame"):
            raise RuntimeError(f"there was no scan: {unlock.reason}")
        return unlock._replace(cpu=cpu - sum(unlock.values("simulator-cpu")))

    def authenticate(self, lines=_FACE):
        """When pam_authenticate began and ended, and the CPU that it took in this process."""
        stack = lines.format(module=MODULE, bus=self.layout.bus_address)
        (self.layout.pam / _LOCKER).write_text(stack)
        authenticator, marks = pam.PamAuthenticator(), []

        def timed(*arguments, call=authenticator.pam_authenticate):
            cpu, began = time.thread_time(), time.monotonic()
            result = call(*arguments)
            marks.extend([began, time.monotonic(), time.thread_time() - cpu])
            return result

        authenticator.pam_start, authenticator.pam_authenticate = self._stack.start, timed
        authenticator.authenticate(self.account.name, "", _LOCKER)
        return marks

    def take_trace(self):
        self._trace.seek(0)
        events = [line.split() for line in self._trace]
        self._trace.truncate(0)
        return [(name, float(value)) for name, value in events]

    def daemon(self):
        """Its process's id, or None if it is not running."""

        async def ask():
            bus = await Bus.connect(self.layout.bus_address)
            owner = await bus.owner_of(DAEMON.name)
            pid = await bus.pid_of(owner) if owner else None
            await bus.close()
            return pid

        return asyncio.run(ask())

    def processes(self):
        daemon = self.daemon()
        return [self.agent.process.pid, *([daemon, *usage.children_of(daemon)] if daemon else [])]

    def stop_daemon(self):
        if daemon := self.daemon():
            _stop(daemon)

    def stop_worker(self):
        for worker in usage.children_of(self.daemon()):
            _stop(worker)

    def close(self):
        self.stop_daemon()
        self._trace.close()

    def _write_service(self, mode):
        folder = self.layout.folder
        (folder / "models").symlink_to(MODELS)
        (folder / "shadeface.toml").write_text(CONFIGURATION)
        options = {
            "bus": self.layout.bus_address,
            "state": folder,
            "key": self.layout.key,
            "configuration": folder / "shadeface.toml",
        }
        arguments = (f"--{name}={value}" for name, value in options.items())
        command = shlex.join(map(str, _bench_module("daemon", folder, mode, *arguments)))
        service = f"[D-BUS Service]\nName={DAEMON.name}\nExec={command}\n"
        (folder / f"{DAEMON.name}.service").write_text(service)


def _bench_module(name, *arguments):
    return [
        "/usr/bin/env",
        f"--chdir={ROOT}",
        sys.executable,
        "-m",
        f"{__package__}.{name}",
        *arguments,
    ]


def _stop(pid):
    with os.fdopen(os.pidfd_open(pid)) as process:
        signal.pidfd_send_signal(process.fileno(), signal.SIGTERM)
        select.select([process], [], [])


@contextmanager
def open_rig(mode="vga"):
    with private_folder() as (children, layout):
        rig = Rig(children, layout, mode)
        try:
            yield rig
        finally:
            rig.close()
