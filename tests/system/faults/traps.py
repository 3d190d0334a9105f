"""What the processes of a venue share, as files in its folder. Light: each of them imports it.

A trap names a stage, a victim and a signal. Whoever reaches the stage sends the signal, and goes
on only once it has taken effect.
"""

import os
import signal
from contextlib import suppress

from tests.support.processes import status, wait_for


def announce(folder, role, pid):
    (folder / f"{role}.pid").write_text(str(pid))


def pid_of(folder, role):
    return int((folder / f"{role}.pid").read_text())


def lay(folder, stage, victim, number):
    (folder / "sprung").unlink(missing_ok=True)
    (folder / f"trap-{stage}").write_text(f"{victim} {number:d}")


def reach(folder, stage):
    try:
        victim, number = (folder / f"trap-{stage}").read_text().split()
    except FileNotFoundError:
        return
    pid = pid_of(folder, victim)
    (folder / f"trap-{stage}").write_text(str(pid))
    (folder / f"trap-{stage}").rename(folder / "sprung")
    os.kill(pid, int(number))
    if pid != os.getpid():
        wait_for(lambda: status(pid).get("State", "T").startswith("T"))


def victim_of(folder):
    return int((folder / "sprung").read_text())


def thaw(pid):
    with suppress(ProcessLookupError):
        os.kill(pid, signal.SIGCONT)


def picture(folder):
    """What the screen shows over the desktop. A display drops the windows of a dead client."""
    shown = b""
    for window in folder.glob("window-*"):
        with suppress(FileNotFoundError):
            if status(window.name.partition("-")[2]):
                shown += window.read_bytes() or b"blank"
    return shown
