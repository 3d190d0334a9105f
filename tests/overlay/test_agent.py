import asyncio
import json
from contextlib import asynccontextmanager
from dataclasses import replace

import pytest

from shadeface.bus.connection import BusError
from shadeface.bus.interface import AGENT, DAEMON
from shadeface.light.challenge import Challenge, Step
from shadeface.overlay.agent import Agent
from shadeface.tasks import alongside
from tests.support.buses import connected, eventually
from tests.support.painters import NotingPainter

LONG = json.dumps(Challenge((Step(0, ()),), 30).to_json())


@asynccontextmanager
async def running_agent(address):
    painter = NotingPainter()
    async with connected(address) as bus, alongside(Agent(bus, painter).run()):
        yield painter


@asynccontextmanager
async def daemon_with_agent(address):
    """Gives the daemon's connection, and the name of the agent that registered with it."""
    registered = asyncio.Queue()
    methods = {"RegisterAgent": DAEMON.methods["RegisterAgent"]}
    async with connected(address) as bus:
        bus.serve(replace(DAEMON, methods=methods), {"RegisterAgent": registered.put})
        await bus.own(DAEMON.name)
        yield bus, await registered.get()


async def test_the_overlay_goes_with_the_daemon_and_the_next_daemon_is_served(bus_address):
    async with running_agent(bus_address) as painter:
        for _ in range(2):
            async with daemon_with_agent(bus_address) as (daemon, agent):
                await daemon.call(agent, AGENT, "Show", LONG, "eDP-1", False)
                assert painter.showing
            await eventually(lambda: not painter.showing)


async def test_only_the_daemon_is_obeyed(bus_address):
    async with (
        running_agent(bus_address) as painter,
        daemon_with_agent(bus_address) as (daemon, agent),
        connected(bus_address) as other,
    ):
        with pytest.raises(BusError, match="only the daemon"):
            await other.call(agent, AGENT, "Show", LONG, "eDP-1", False)
        assert not painter.showing
        await daemon.call(agent, AGENT, "Show", LONG, "eDP-1", False)
        with pytest.raises(BusError, match="only the daemon"):
            await other.call(agent, AGENT, "Hide")
        assert painter.showing
        await daemon.call(agent, AGENT, "Hide")
        assert not painter.showing


@pytest.mark.parametrize(("text", "cause"), [("{", "not JSON"), ("{}", 'no "steps"')])
async def test_a_malformed_challenge_is_refused(text, cause, bus_address):
    async with running_agent(bus_address), daemon_with_agent(bus_address) as (daemon, agent):
        with pytest.raises(BusError, match=cause):
            await daemon.call(agent, AGENT, "Show", text, "eDP-1", False)
