"""A user's graphical session. Whatever touches it runs as that user, never as root."""

import os
import re
import shlex
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from pwd import struct_passwd
from typing import Any

from shadeface.errors import ShadefaceError
from shadeface.host.programs import run_program
from shadeface.host.texts import read_text
from shadeface.overlay.greeter import DISPLAY_VARIABLES, displays_of_user

_VARIABLES = {
    *DISPLAY_VARIABLES,
    *("DBUS_SESSION_BUS_ADDRESS", "XDG_RUNTIME_DIR", "XDG_CONFIG_HOME", "XDG_CURRENT_DESKTOP"),
}
_AUTOSTART_FOLDERS = ("etc/xdg/autostart", "usr/local/etc/xdg/autostart")
_WITH_AUTOSTART = {
    *("gnome", "kde", "xfce", "mate", "x-cinnamon", "lxqt", "lxde", "budgie", "cosmic"),
}


@dataclass(frozen=True)
class Desktop:
    user: struct_passwd
    variables: dict[str, str]

    @property
    def names(self) -> set[str]:
        return {*self.variables.get("XDG_CURRENT_DESKTOP", "").lower().split(":")}

    @property
    def is_wayland(self) -> bool:
        return "WAYLAND_DISPLAY" in self.variables

    @property
    def needs_extension(self) -> bool:
        return self.is_wayland and "gnome" in self.names

    @property
    def can_light_lock_screen(self) -> bool:
        return not self.is_wayland or bool(self.names & {"gnome", "kde", "hyprland"})

    @property
    def has_autostart(self) -> bool:
        return bool(self.names & _WITH_AUTOSTART)

    def run(self, *command: str) -> str:
        return run_program(command, **self._as_user())

    def start(self, command: str) -> None:
        """It outlives this process and its terminal."""
        nothing = subprocess.DEVNULL
        try:
            subprocess.Popen(
                shlex.split(command),
                stdin=nothing,
                stdout=nothing,
                stderr=nothing,
                start_new_session=True,
                **self._as_user(),
            )
        except OSError as error:
            raise ShadefaceError(f"cannot run {command}: {error.strerror}") from error

    def _as_user(self) -> dict[str, Any]:
        name, _, uid, gid, _, home, _ = self.user
        basics = {"HOME": home, "USER": name, "PATH": os.environ.get("PATH", os.defpath)}
        options = {"env": basics | self.variables, "cwd": "/"}
        if os.geteuid() != 0:
            return options
        return options | {"user": uid, "group": gid, "extra_groups": os.getgrouplist(name, gid)}


def find_desktop(root: Path, user: struct_passwd) -> Desktop | None:
    """sudo clears the environment, but the shell that ran it still has the session's."""
    found = displays_of_user(user.pw_uid, _VARIABLES, root / "proc")
    ancestors = list(_ancestors(root / "proc"))

    def distance(pid: int) -> tuple[int, bool, int]:
        generation = ancestors.index(pid) if pid in ancestors else len(ancestors)
        return generation, "XDG_CURRENT_DESKTOP" not in found[pid], pid

    return Desktop(user, found[min(found, key=distance)]) if found else None


def agent_command(root: Path) -> str:
    for folder in _AUTOSTART_FOLDERS:
        entry = read_text(root / folder / "shadeface-agent.desktop") or ""
        if line := re.search(r"(?m)^Exec=(.*\S)", entry):
            return line[1]
    raise ShadefaceError("the overlay agent is not installed: install shadeface again")


def _ancestors(processes: Path) -> Iterator[int]:
    pid = os.getpid()
    with suppress(IndexError):
        while pid:
            yield pid
            status = read_text(processes / f"{pid}/status") or ""
            pid = int(re.findall(r"(?m)^PPid:\s*(\d+)", status)[0])
