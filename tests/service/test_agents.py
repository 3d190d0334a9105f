"""Agents that answer wrongly, or never."""

import asyncio
import time
from dataclasses import replace

import pytest

from shadeface.bus.connection import BusError
from shadeface.bus.interface import AGENT, Signature
from shadeface.service import agents
from tests.support.project import ME

ACCEPTED, NO_AGENT = ("accepted", "match"), ("unavailable", "no-agent")


async def register(rig, method=None, gives=None, answer=None):
    """An agent that is honest but for one method. Gives the list of the screens that it lit."""
    lit = []

    async def screens(_peer, _locked):
        return [["eDP-1"]]

    async def show(_peer, _challenge, screen, _locked):
        lit.append(screen)
        return [time.monotonic()]

    async def hide(_peer):
        pass

    async def lie(*_request):
        if isinstance(answer, Exception):
            raise answer
        return await asyncio.Future() if answer is None else [answer]

    handlers, methods = {"Screens": screens, "Show": show, "Hide": hide}, dict(AGENT.methods)
    if method:
        handlers[method] = lie
        methods[method] = Signature(methods[method].takes, gives or methods[method].gives)
    bus = await rig.connect()
    bus.serve(replace(AGENT, methods=methods), handlers)
    await rig.call("RegisterAgent", bus=bus)
    return lit


@pytest.mark.parametrize(
    ("method", "gives", "answer"),
    [
        pytest.param("Screens", "as", [], id="no-screens"),
        pytest.param("Screens", "as", ["x" * 65], id="long-name"),
        pytest.param("Screens", "as", ["eDP-1"] * 20_000, id="huge-list"),
        pytest.param("Screens", "s", "x" * 5_000_000, id="huge-text"),
        pytest.param("Screens", "as", BusError("\x1b\n" * 1000), id="unruly-error"),
        pytest.param("Screens", "as", BusError("x" * 1_000_000), id="huge-error"),
        pytest.param("Show", "s", "accepted", id="a-verdict"),
        pytest.param("Show", "d", float("inf"), id="endless-time"),
        pytest.param("Show", "d", 0.0, id="time-of-boot"),
    ],
)
async def test_a_wrong_answer_gains_nothing(rig, caplog, method, gives, answer):
    caplog.set_level("INFO")
    rig.enrol()
    async with rig.running(agent=False):
        await register(rig, method, gives, answer)
        assert await rig.verify() == NO_AGENT
        assert not rig.camera.is_on
        await register(rig)
        assert await rig.verify() == ACCEPTED
    assert all(line.isprintable() and len(line) < 600 for line in caplog.messages)


async def test_screens_beyond_the_limit_are_not_lit(rig):
    rig.enrol()
    async with rig.running(agent=False):
        names = [f"DP-{number}" for number in range(500)]
        lit = await register(rig, "Screens", "as", [*names, "eDP-1"])
        assert await rig.verify() == ACCEPTED
    assert lit == ["DP-0"]


async def test_a_silent_agent_cannot_use_up_the_calls_that_the_bus_allows(rig, monkeypatch):
    rig.enrol()
    async with rig.running(agent=False):
        await register(rig, "Screens")
        with monkeypatch.context() as patch:
            patch.setattr(agents, "_SCREENS_SECONDS", 0.005)
            for _ in range(140):
                assert not (await rig.call("Status", ME.name))[1]
        await register(rig)
        assert await rig.verify() == ACCEPTED
