"""A guest used as a person would: by its keyboard, its first console, and a camera above that."""

import re
from contextlib import contextmanager
from shlex import quote

from shadeface.simulation.demo.children import private_folder
from tests.system.guest import lit_camera, studio
from tests.system.guest.machine import PYTHON, boot

USER, PASSWORD = "alice", "open sesame"
STRETCH = 6
CONFIGURATION = f"patience = 20\nstretch = {STRETCH}\n"
SHELL = r":~\$\Z"
PASSWORD_PROMPT = r"[Pp]assword( for \w+)?:\Z"
_FRAME_RATE = 30 // STRETCH
_PATIENCE = 150  # on the guest's clock
# The guest's clock counts instructions, so a busy host and slow floating point do not make it late.
_OWN_CLOCK = ["-icount", "shift=0"]
_READ_SCREEN = "fold -bw $(od -An -tu1 -j1 -N1 /dev/vcsa1) /dev/vcs1 | sed 's/ *$//'"


class Laptop:
    def __init__(self, guest, sitter):
        self.guest, self.run, self.seat = guest, guest.run, sitter.seat

    def prepare(self):
        self.run(
            f"useradd -m -s /bin/bash -G sudo {USER} && "
            f"echo {USER}:{quote(PASSWORD)} | chpasswd && "
            "sed -i 's/^LOGIN_TIMEOUT.*/LOGIN_TIMEOUT 0/' /etc/login.defs && "
            "echo 127.0.1.1 $(hostname) >>/etc/hosts && modprobe -a vhci-hcd uvcvideo && "
            "systemd-run -qG -u usb-camera -p CPUSchedulingPolicy=fifo -p CPUSchedulingPriority=1 "
            f"{PYTHON} -m {lit_camera.__name__} {_FRAME_RATE}"
        )
        self.guest.wait_until("[ -e /dev/video1 ] && udevadm settle")

    def screen(self):
        return self.run(_READ_SCREEN).strip()

    def wait_for(self, pattern):
        """Returns the console's text once it matches."""
        deadline = self._clock() + _PATIENCE
        while not re.search(pattern, text := self.screen()):
            assert self._clock() < deadline, f"no {pattern!r} in:\n{text}\n{self.journal()}"
            self.run("sleep 1")
        return text

    def enter(self, line):
        self.guest.type(line + "\n")

    def start_log_in(self):
        """From a fresh prompt, whatever the last test left."""
        self.run(
            f"systemctl stop getty@tty1; loginctl terminate-user {USER}; rm -rf /run/sudo/ts; "
            r"printf '\033c' >/dev/tty1; systemctl reset-failed getty@tty1; "
            "systemctl start getty@tty1"
        )
        self.wait_for(r"login:\Z")
        self.enter(USER)

    def give_password(self):
        """Returns what the console showed at the prompt."""
        text = self.wait_for(f"{SHELL}|{PASSWORD_PROMPT}")
        assert re.search(PASSWORD_PROMPT, text), f"no password was asked for:\n{text}"
        self.enter(PASSWORD)
        self.wait_for(rf"\A(?!{re.escape(text)}\Z)")
        return text

    def start_sudo(self, command):
        self.run("rm -rf /run/sudo/ts")
        self.enter("clear")
        self.wait_for(rf"\A\S+{SHELL}")
        self.enter(f"sudo {command}; echo status $?")
        self.wait_for(r"status \$\?")

    def outcome(self):
        """The status of what `start_sudo` began, and the console's text."""
        text = self.wait_for(r"status \d+\n")
        return int(re.search(r"status (\d+)\n", text)[1]), text

    def wait_for_shell(self):
        """Returns what the console shows then. A password prompt in its place is a failure."""
        text = self.wait_for(f"{SHELL}|{PASSWORD_PROMPT}")
        assert re.search(SHELL, text), f"{text}\n{self.journal()}"
        return text

    def tap_ctrl_twice(self):
        self.wait_for("Tap Ctrl twice")
        self.guest.sendkey("ctrl")
        self.guest.sendkey("ctrl")

    def journal(self):
        return self.run("journalctl --sync; journalctl -o cat -n 40 -u shadeface -u usb-camera")

    def last_verdict(self):
        return re.findall(r"verify .* service='(\S+)' outcome=\S+ reason=(\S+)", self.journal())[-1]

    def _clock(self):
        return float(self.run("cat /proc/uptime").split()[0])


@contextmanager
def open_laptop():
    with private_folder() as (children, layout):
        guest = boot(children, layout.folder, *_OWN_CLOCK, *studio.qemu_arguments(layout.folder))
        sitter = studio.Studio(STRETCH)
        with sitter.serving(layout.folder):
            laptop = Laptop(guest, sitter)
            laptop.prepare()
            yield laptop
