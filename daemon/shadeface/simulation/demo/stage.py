"""A private bus, screen, camera, daemon, agent and PAM stack, started and stopped together."""

import os
import pwd
import socket
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from shadeface.bus.client import Client
from shadeface.bus.connection import BusError
from shadeface.errors import ShadefaceError
from shadeface.simulation.demo.children import Children, private_folder
from shadeface.simulation.demo.layout import Layout
from shadeface.simulation.demo.pam_stack import Attempt, PamStack
from shadeface.simulation.demo.private_bus import start_bus
from shadeface.simulation.demo.tape import read_tape
from shadeface.simulation.demo.virtual_screen import start_screen
from shadeface.simulation.sitting import Sitting
from shadeface.store.looks import Account
from shadeface.vision.recording import write_recording
from shadeface.vision.template import Look
from shadeface.worker.wire import Channel, Packet


class Venue:
    """A private bus and PAM stack for a daemon and an agent. Its one user is whoever runs it."""

    def __init__(self, children: Children, layout: Layout) -> None:
        self._children = children
        self.layout = layout
        self.account = Account(pwd.getpwuid(os.geteuid()).pw_name, os.geteuid())
        self.client = Client(layout.bus_address, self.account.name)
        self.pam = PamStack(layout.pam, f"bus={layout.bus_address}", "timeout=12")
        self.bus = start_bus(children, layout)

    def start(
        self, models: Path | None, daemon_options: Sequence[str], agent_options: Sequence[str]
    ) -> None:
        options = [*daemon_options, *([f"--models={models}"] if models else [])]
        self.daemon = self._children.start_module(
            "daemon", f"{__package__}.daemon", self.layout.folder, *options
        )
        self.agent = self._children.start_module(
            "agent", "shadeface.overlay", "--bus", self.layout.bus_address, *agent_options
        )
        self.daemon.wait_until(lambda: self._has_agent() is not None)
        self.agent.wait_until(self._has_agent)

    def log_in(self, password: str = "") -> tuple[Attempt, str]:
        """One attempt through libpam, and the daemon's reason for its verdict."""
        attempt = self.pam.authenticate(self.account.name, password)
        return attempt, self.client.status().last_reason

    def _has_agent(self) -> bool | None:
        """None until there is a daemon."""
        with suppress(BusError):
            return self.client.status().agent
        return None


class Stage(Venue):
    """With a virtual screen and a simulated camera."""

    def __init__(self, children: Children, layout: Layout, models: Path | None) -> None:
        super().__init__(children, layout)
        self.display = start_screen(children, layout)
        self.camera = children.start_module("camera", f"{__package__}.camera", layout.folder)
        self.start(models, [], ["--display", self.display])
        self.camera.wait_until(lambda: self.camera.last_words() == "listening")

    def seat(self, sitting: Sitting) -> None:
        self._tell_camera({"sitting": asdict(sitting)})

    def replay(self, recording: Path) -> None:
        self._tell_camera({"replay": str(recording)})

    def enrol(self) -> None:
        """Replaces the last look."""
        try:
            self.client.enroll("demo", poses=1)
        except BusError as error:
            raise ShadefaceError(f"{error} {self.daemon.last_words()}") from error

    def keep_last_scan(self, name: str) -> Path:
        """Returns the recording's folder."""
        folder = self.layout.folder / "recordings" / name
        write_recording(folder, *read_tape(self.layout.tape)[-1])
        return folder

    def looks(self) -> list[Look]:
        stored = self.layout.store().looks(self.account)
        return [Look.from_bytes(look.template) for look in stored]

    def _tell_camera(self, request: dict[str, Any]) -> None:
        try:
            with socket.socket(socket.AF_UNIX) as connection:
                connection.connect(str(self.layout.camera_socket))
                with connection.makefile("rwb") as stream:
                    channel = Channel(stream)
                    channel.send(Packet(request))
                    channel.receive()
        except (OSError, EOFError) as error:
            raise ShadefaceError(f"the demo's camera failed: {self.camera.last_words()}") from error


@contextmanager
def open_stage(models: Path | None) -> Iterator[Stage]:
    with private_folder() as (children, layout):
        yield Stage(children, layout, models)
