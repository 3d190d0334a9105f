"""What the agent needs of a display."""

import asyncio
import time
from collections.abc import Callable
from typing import Protocol

from shadeface.errors import ShadefaceError
from shadeface.light.challenge import Step


class DisplayError(ShadefaceError):
    """A display that cannot be reached or painted."""


class Painter(Protocol):
    """Covers one whole screen and takes no input. A fault is a DisplayError."""

    async def screens(self, locked: bool) -> list[str]:
        """The connectors' names; none if `locked` and the locker would hide the overlay."""

    async def prepare(self, screen: str, locked: bool) -> None:
        """Do everything slow. No stripe shows until the first `paint`."""

    def paint(self, step: Step) -> None:
        """Replace the whole picture at once, without waiting for the display."""

    def remove(self) -> None:
        """Give the screen back. Never fails, whatever came before."""

    async def lost(self) -> None:
        """Returns when the display has gone."""


async def sleep_until(moment: float) -> None:
    if (left := moment - time.monotonic()) > 0:
        await asyncio.sleep(left)


async def read_while(descriptor: int, read: Callable[[], bool]) -> None:
    """Call `read` now and whenever the descriptor has data, until it returns False."""
    loop, readable = asyncio.get_running_loop(), asyncio.Event()
    loop.add_reader(descriptor, readable.set)
    try:
        while read():
            readable.clear()
            await readable.wait()
    finally:
        loop.remove_reader(descriptor)
