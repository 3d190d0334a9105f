"""What `shadeface doctor` reports."""

from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

SETUP = "sudo shadeface setup"


class State(StrEnum):
    OK = "ok"
    WARNING = "warning"  # it works, but less well
    FAULT = "fault"
    SKIPPED = "skipped"


class Finding(NamedTuple):
    check: str
    state: State
    detail: str
    mend: str = ""  # a command


def reinstall(root: Path) -> str:
    is_packaged = (root / "var/lib/dpkg/info/shadeface.list").exists()
    return "sudo apt reinstall ./shadeface_*.deb" if is_packaged else "sudo make install"


def ok(check: str, detail: str) -> Finding:
    return Finding(check, State.OK, detail)


def warning(check: str, detail: str, mend: str = "") -> Finding:
    return Finding(check, State.WARNING, detail, mend)


def fault(check: str, detail: str, mend: str) -> Finding:
    return Finding(check, State.FAULT, detail, mend)


def skipped(check: str, detail: str) -> Finding:
    return Finding(check, State.SKIPPED, detail)
