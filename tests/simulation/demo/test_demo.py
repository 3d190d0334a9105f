"""The demo command, and what it leaves behind."""

import os
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from shadeface.bus import interface
from shadeface.bus.interface import DAEMON
from shadeface.errors import ShadefaceError
from shadeface.simulation.demo.daemon import serve
from shadeface.simulation.demo.layout import Layout
from shadeface.tasks import alongside
from tests.support.buses import connected, until_owned
from tests.support.demo_output import check_demo
from tests.support.processes import descendants, status, wait_for

HELPERS = 6  # bus, screen, camera, daemon, agent and worker


class Demo:
    """A run that has got as far as starting its last helper."""

    def __init__(self, scratch, *options):
        self.process = subprocess.Popen(
            [sys.executable, "-m", "shadeface.cli.main", "demo", *options],
            cwd=scratch,
            env=os.environ | {"TMPDIR": str(scratch)},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        self.opening = "".join(self.process.stdout.readline() for _ in range(3))
        assert "Enrolling" in self.opening
        wait_for(lambda: len(descendants(self.process.pid)) >= HELPERS)
        self.helpers = descendants(self.process.pid)

    def finish(self):
        output, _ = self.process.communicate(timeout=60)
        return output

    def survivors(self):
        return [pid for pid in self.helpers if status(pid)]


@pytest.fixture
def scratch():
    with tempfile.TemporaryDirectory() as folder:  # shorter than tmp_path: sockets live here
        yield Path(folder)


@pytest.mark.parametrize("with_models", [False, True], ids=["papers alone", "models"])
def test_each_attempt_ends_for_the_right_reason(with_models, scratch, request):
    options = (
        ["--models", request.getfixturevalue("models_dir")] if with_models else ["--no-models"]
    )
    demo = Demo(scratch, *options)
    check_demo(demo.finish(), scratch / "shadeface-demo.png")
    assert demo.process.returncode == 0
    assert ("papers' methods alone" in demo.opening) != with_models
    assert demo.survivors() == []
    assert [path.name for path in scratch.iterdir()] == ["shadeface-demo.png"]


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL], ids=repr)
def test_an_interrupted_demo_leaves_no_process(ending, scratch):
    demo = Demo(scratch, "--no-models")
    demo.process.send_signal(ending)
    assert "Traceback" not in demo.finish()
    wait_for(lambda: not demo.survivors())
    assert ending == signal.SIGKILL or list(scratch.iterdir()) == []


async def test_its_daemon_refuses_the_system_bus(place, bus_address, tmp_path, monkeypatch):
    """A private bus plays the system's part."""
    link = Layout(tmp_path)
    link.bus_socket.symlink_to(place.layout.bus_socket)
    with monkeypatch.context() as patch:
        patch.setattr(interface, "SYSTEM_SOCKET", place.layout.bus_socket)
        for layout in (place.layout, link):
            with pytest.raises(ShadefaceError, match="system bus"):
                await serve(layout, None)
    async with connected(bus_address) as bus, alongside(serve(place.layout, None)) as daemon:
        await until_owned(bus, DAEMON.name)
        assert not daemon.done()
