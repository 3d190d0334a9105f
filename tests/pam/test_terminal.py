"""At a terminal, typing ends the wait for a face, and is neither echoed nor lost."""

import asyncio
import os
import signal
import subprocess
import sys
import termios
import time
from contextlib import asynccontextmanager

import pytest

from shadeface.obstacles import Obstacle
from shadeface.policy.gesture import PROMPT as TAP
from shadeface.simulation.demo.pam_stack import SERVICE, PamStack
from tests.pam.test_module import ACCEPTED, PROMPT, scripted_daemon
from tests.support.buses import eventually
from tests.support.project import ROOT

AWAITING_TAPS = [("gesture", TAP, 60)]
PAM_SILENT = 0x8000  # as sudo passes it


class Terminal:
    def __init__(self, stack, piped):
        self.keyboard, self._device = os.openpty()
        self.shown = ""
        asyncio.get_running_loop().add_reader(self.keyboard, self._show)
        client = [sys.executable, ROOT / "tests/support/terminal_login.py"]
        self.process = subprocess.Popen(
            [*client, stack.folder, SERVICE, str(PAM_SILENT)],
            stdin=subprocess.PIPE if piped else self._device,
            stdout=self._device,
            stderr=self._device,
            start_new_session=True,
        )

    def _show(self):
        self.shown += os.read(self.keyboard, 4096).decode(errors="replace")

    def type(self, text):
        os.write(self.keyboard, text.encode())

    async def sees(self, text):
        await eventually(lambda: text in self.shown, 20)

    @property
    def is_as_found(self):
        wanted = termios.ECHO | termios.ICANON | termios.ISIG
        return termios.tcgetattr(self._device)[3] & wanted == wanted

    def close(self):
        asyncio.get_running_loop().remove_reader(self.keyboard)
        with self.process:
            self.process.kill()
        os.close(self.keyboard)
        os.close(self._device)


@pytest.fixture
def stack(tmp_path, bus_address):
    return PamStack(tmp_path, f"bus={bus_address}")


@pytest.fixture
def prompted(stack, bus_address):
    @asynccontextmanager
    async def start(reply=None, progress=AWAITING_TAPS, piped=False):
        async with scripted_daemon(bus_address, reply, progress=progress) as asked:
            terminal = Terminal(stack, piped)
            try:
                await eventually(lambda: asked, 20)
                await terminal.sees(progress[0][1] if progress else "")
                yield terminal
            finally:
                terminal.close()

    return start


@pytest.mark.parametrize(
    ("typed", "outcome"),
    [
        ("{}", "admitted"),
        ("{}x", "refused"),
        ("é\x7f\x7f{}x\x7f", "admitted"),
        ("wrong\x15{}", "admitted"),
        ("two words \x17\x17{}", "admitted"),
        pytest.param("{}" + "x" * 3000, "refused", id="long"),
    ],
    ids=ascii,
)
async def test_a_typed_password_is_passed_on_unseen(typed, outcome, prompted, stack):
    async with prompted() as terminal:
        terminal.type(typed.format(stack.password) + "\rls\r")
        await terminal.sees("next line: ls.")
        assert terminal.shown.split("\r\n")[:3] == [TAP, PROMPT, outcome]
        assert terminal.is_as_found


async def test_the_first_key_hangs_up(prompted, record_property):
    async with prompted() as terminal:
        began = time.monotonic()
        terminal.type("a")
        await terminal.sees(PROMPT)  # which the module writes once it has left the bus
        record_property("seconds", time.monotonic() - began)
        assert "admitted" not in terminal.shown


async def test_typing_ends_the_wait_for_a_silent_daemon(prompted, stack):
    async with prompted(progress=()) as terminal:
        await eventually(lambda: not terminal.is_as_found)
        terminal.type(f"{stack.password}\r")
        await terminal.sees("admitted")
        assert stack.password not in terminal.shown


async def test_enter_alone_leads_to_the_ordinary_prompt(prompted, stack):
    async with prompted() as terminal:
        terminal.type("\r")
        await terminal.sees(PROMPT)
        await eventually(lambda: not terminal.is_as_found)
        terminal.type(f"{stack.password}\r")
        await terminal.sees("admitted")


async def test_ctrl_c_interrupts_the_program_and_leaves_the_echo_on(prompted):
    async with prompted() as terminal:
        terminal.type("abc\x03")
        await eventually(lambda: terminal.process.poll() is not None)
        assert terminal.process.returncode == -signal.SIGINT
        assert terminal.is_as_found


async def test_a_terminal_waits_as_long_as_the_daemon_says_but_a_piped_password_does_not(prompted):
    verdict = asyncio.Future()
    async with prompted(verdict) as terminal:
        await asyncio.sleep(3.5)
        verdict.set_result(ACCEPTED)
        await terminal.sees("admitted")
        assert terminal.is_as_found
    async with prompted(piped=True) as terminal:
        await terminal.sees(PROMPT)


async def test_the_pause_is_announced_in_spite_of_sudos_silence(prompted):
    async with prompted(("unavailable", "paused", Obstacle.PAUSED.advice), ()) as terminal:
        await terminal.sees(PROMPT)
        assert Obstacle.PAUSED.advice in terminal.shown
