"""Stripes on the real text console, from inside the daemon's systemd sandbox."""

from shlex import quote

import numpy as np
import pytest

from tests.support.picture import shows_the_step
from tests.support.processes import wait_for
from tests.support.project import ROOT
from tests.system.guest.machine import PYTHON

UNIT = "shadeface-console.service"
PATIENCE = 120
KD_TEXT, KD_GRAPHICS = 0, 1


class Terminal:
    """The seventh, which has no getty to write on it."""

    def __init__(self, guest):
        self.guest = guest

    def pixels(self):
        return np.asarray(self.guest.screendump())[:, :, ::-1]

    def write(self, text):
        self.guest.run(f"printf {quote(text)} >/dev/tty7")

    def set_mode(self, mode):
        self.guest.run(f"python3 -c 'import fcntl; fcntl.ioctl(0, 0x4B3A, {mode})' </dev/tty7")

    def scan(self):
        unit = (ROOT / "packaging/systemd/shadeface.service.in").read_text()
        unit += (
            "\n[Service]\nType=exec\nBusName=org.shadeface.Console\nTimeoutSec=300\n"
            "StandardOutput=append:/run/console.log\nExecStopPost=\nExecStart=\n"
            f"ExecStart={PYTHON} -m tests.system.guest.console_scan\n"
        )
        self.guest.run(
            f"echo {quote(unit.replace('@LIBDIR@', '/usr'))} >/run/systemd/system/{UNIT} && "
            f": >/run/console.log && systemctl daemon-reload && systemctl restart {UNIT}"
        )
        self.guest.wait_until("[ -s /run/console.log ]")
        return self.guest.run("cat /run/console.log").strip()

    def end(self, signal):
        self.guest.run(f"systemctl kill --kill-whom=main -s {signal} {UNIT}")
        self.guest.wait_until(f"systemctl is-active {UNIT} | grep -qxE 'inactive|failed'")


@pytest.fixture
def terminal(guest):
    terminal = Terminal(guest)
    guest.wait_until("[ -e /dev/fb0 ]")
    guest.run("chvt 7")
    terminal.write(r"\033c\033[?25lsome text")  # a hidden cursor does not blink
    wait_for(lambda: terminal.pixels().any(), PATIENCE)
    yield terminal
    terminal.set_mode(KD_TEXT)
    guest.attempt(
        f"systemctl stop {UNIT}; systemctl reset-failed {UNIT}; rm /run/systemd/system/{UNIT}; "
        "echo 0 >/sys/class/graphics/fbcon/rotate_all; chvt 1"
    )


def test_stripes_show_and_the_text_returns_with_what_came_meanwhile(terminal):
    terminal.write(r" and more")
    wait_for(lambda: terminal.pixels()[:, 100:].any(), PATIENCE)
    expected = terminal.pixels()
    terminal.write(r"\033c\033[?25lsome text")

    assert terminal.scan() == "showing"
    wait_for(lambda: shows_the_step(terminal.pixels()), PATIENCE)
    assert terminal.guest.run("ps -o user= $(pgrep -f 'overlay[.]console')").strip() == "nobody"
    terminal.write(" and more")
    terminal.end("TERM")
    wait_for(lambda: np.array_equal(terminal.pixels(), expected), PATIENCE)


def test_a_turned_console_is_painted_upright_and_returns_when_the_daemon_is_killed(terminal):
    terminal.guest.run("echo 1 >/sys/class/graphics/fbcon/rotate_all")
    wait_for(lambda: terminal.pixels()[:, -40:].any(), PATIENCE)  # the text's top is on the right
    assert terminal.scan() == "showing"
    wait_for(lambda: shows_the_step(np.rot90(terminal.pixels())), PATIENCE)
    terminal.end("KILL")
    wait_for(lambda: 0 < terminal.pixels().mean() < 1, PATIENCE)


def test_a_terminal_that_a_display_server_holds_is_left_alone(terminal):
    terminal.set_mode(KD_GRAPHICS)
    assert terminal.scan() == "no-agent"
