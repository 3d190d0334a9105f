"""org.shadeface.Agent1: offer a painter to the daemon, whenever there is a daemon."""

import logging

from shadeface.bus.connection import ACCESS_DENIED, Bus, BusError
from shadeface.bus.interface import AGENT, DAEMON
from shadeface.overlay.painter import Painter
from shadeface.overlay.player import Player, parse_challenge
from shadeface.tasks import first_of

_log = logging.getLogger(__name__)


class Agent:
    def __init__(self, bus: Bus, painter: Painter) -> None:
        self._bus = bus
        self._painter = painter
        self._player = Player(painter)
        self._daemon = ""

    async def run(self) -> None:
        """Serve until the bus or the display goes."""
        self._bus.serve(AGENT, {"Screens": self._screens, "Show": self._show, "Hide": self._hide})
        try:
            await first_of(self._follow_daemon(), self._bus.closed(), self._painter.lost())
        finally:
            await self._player.stop()

    async def _follow_daemon(self) -> None:
        async for owner in self._bus.owners(DAEMON.name):
            self._daemon = owner
            await self._player.stop()
            if owner:
                try:
                    await self._bus.call(owner, DAEMON, "RegisterAgent")
                    _log.info("registered with the daemon")
                except BusError as error:
                    _log.warning("cannot register: %s", error)

    async def _screens(self, peer: str, locked: bool) -> tuple[list[str]]:
        self._check(peer)
        return (await self._painter.screens(locked),)

    async def _show(self, peer: str, text: str, screen: str, locked: bool) -> tuple[float]:
        self._check(peer)
        return (await self._player.start(parse_challenge(text), screen, locked),)

    async def _hide(self, peer: str) -> None:
        self._check(peer)
        await self._player.stop()

    def _check(self, peer: str) -> None:
        if peer != self._daemon:
            raise BusError("only the daemon may use this screen", ACCESS_DENIED)
