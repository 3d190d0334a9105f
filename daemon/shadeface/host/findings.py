"""What `shadeface doctor` reports."""

from enum import StrEnum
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


def ok(check: str, detail: str) -> Finding:
    return Finding(check, State.OK, detail)


def warning(check: str, detail: str, mend: str = "") -> Finding:
    return Finding(check, State.WARNING, detail, mend)


def fault(check: str, detail: str, mend: str) -> Finding:
    return Finding(check, State.FAULT, detail, mend)


def skipped(check: str, detail: str) -> Finding:
    return Finding(check, State.SKIPPED, detail)
