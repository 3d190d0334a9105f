"""A stand-in for the daemon, which has the agent hold one picture still for a screenshot."""

import asyncio
import json
from contextlib import suppress
from dataclasses import replace

from shadeface.bus.connection import Bus, BusError
from shadeface.bus.interface import AGENT, DAEMON
from shadeface.light.challenge import Challenge
from tests.support.picture import STEP
from tests.system.desktops.sandbox import PATIENCE


class Director:
    def __init__(self, runner, address):
        self._run = lambda work: runner.run(asyncio.wait_for(work, PATIENCE))
        self._agents = asyncio.Queue()
        self._agent = None
        self._bus = self._run(Bus.connect(address))
        methods = {"RegisterAgent": DAEMON.methods["RegisterAgent"]}
        self._bus.serve(replace(DAEMON, methods=methods), {"RegisterAgent": self._agents.put})
        self._run(self._bus.own(DAEMON.name))

    def screens(self, locked=False):
        return self._call("Screens", locked)[0]

    def show(self, screen, locked=False):
        request = "Show", json.dumps(Challenge((STEP,), 30).to_json()), screen, locked
        for _ in range(3):
            with suppress(BusError):  # the agent gives up on a compositor that is starved
                return self._call(*request)
        return self._call(*request)

    def hide(self):
        self._call("Hide")

    def leave(self):
        self._run(self._bus.close())

    def _call(self, method, *values):
        self._agent = self._agent or self._run(self._agents.get())
        return self._run(self._bus.call(self._agent, AGENT, method, *values))
