"""Finding a display from outside its session.

SDDM and LightDM have no autostart, and a hook in their settings would stop the greeter if it
failed. So the agent starts beside the greeter, and reads where the greeter's display is.
"""

import asyncio
import os
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

DISPLAY_VARIABLES = ("DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY")
_POLL_SECONDS = 0.5


async def greeter_environment() -> dict[str, str]:
    """Waits for a process of this user that has a display."""
    while not (found := displays_of_user(os.getuid(), DISPLAY_VARIABLES)):
        await asyncio.sleep(_POLL_SECONDS)
    return found[max(found)]  # an older one may be left from the last greeter


def displays_of_user(
    uid: int, wanted: Collection[str], processes: Path = Path("/proc")
) -> dict[int, dict[str, str]]:
    """The wanted variables of each process that has a display on this machine, by its pid."""
    found = {}
    for process in processes.glob("[0-9]*"):
        with suppress(OSError):  # it has ended, or keeps its environment private
            if process.stat().st_uid == uid:
                entries = os.fsdecode((process / "environ").read_bytes()).split("\0")
                pairs = (entry.partition("=") for entry in entries)
                variables = {name: value for name, _, value in pairs if name in wanted and value}
                if "WAYLAND_DISPLAY" in variables or variables.get("DISPLAY", "").startswith(":"):
                    found[int(process.name)] = variables
    return found
