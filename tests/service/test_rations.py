"""Each caller's share of the daemon."""

import asyncio
from contextlib import AsyncExitStack, asynccontextmanager

import pytest

from shadeface.bus.connection import LIMITS_EXCEEDED, BusError
from shadeface.bus.interface import DAEMON
from shadeface.policy import rations
from shadeface.tasks import alongside
from tests.support.buses import connected, eventually
from tests.support.project import ME, NOBODY, needs_root


@asynccontextmanager
async def rationed_server(address):
    """Remove waits for the event that is given, with the list of those that have begun."""
    release, begun = asyncio.Event(), []

    async def hold(peer, *_values):
        begun.append(peer)
        await release.wait()

    async with connected(address) as server:
        server.gate = rations.Rations(server.uid_of)
        server.serve(DAEMON, dict.fromkeys(DAEMON.methods, hold))
        await server.own(DAEMON.name)
        yield release, begun


def remove(bus, look=""):
    return bus.call(DAEMON.name, DAEMON, "Remove", "", look)


async def assert_refused(call, cause):
    with pytest.raises(BusError, match=cause) as caught:
        await call
    assert caught.value.name == LIMITS_EXCEEDED


@needs_root
async def test_a_connection_and_a_user_each_have_a_share(bus_address):
    async with rationed_server(bus_address) as (release, begun), AsyncExitStack() as stack:
        first, second, third, other = [
            await stack.enter_async_context(connected(bus_address, account))
            for account in (NOBODY, NOBODY, NOBODY, ME)
        ]
        calls = []

        async def hold(bus, count):
            for _ in range(count):
                calls.append(await stack.enter_async_context(alongside(remove(bus))))
            await eventually(lambda: len(begun) == len(calls))

        await hold(first, rations.MAX_OPEN_CALLS_PER_CONNECTION)
        await assert_refused(remove(first), "too many")
        await hold(second, rations.MAX_OPEN_CALLS - len(calls))
        for _ in range(2):  # as a newcomer, and once its user is known
            await assert_refused(remove(third), "too many")
        await hold(other, 1)
        release.set()
        await asyncio.gather(*calls)
        await asyncio.gather(remove(first), remove(third))


@pytest.mark.parametrize("size", [rations.MAX_CALL_BYTES, 3_000_000])
async def test_a_large_call_is_refused_with_the_limit(size, bus_address):
    async with rationed_server(bus_address) as (release, begun), connected(bus_address) as bus:
        release.set()
        await assert_refused(remove(bus, "x" * size), "4096 bytes at most")
        await remove(bus, "x" * 3000)
    assert len(begun) == 1


@needs_root
async def test_a_user_waits_after_a_burst_and_root_does_not(bus_address, monkeypatch):
    monkeypatch.setattr(rations, "CALLS_PER_SECOND", 0.001)
    monkeypatch.setattr(rations, "CALLS_IN_A_BURST", 3)
    async with (
        rationed_server(bus_address) as (release, begun),
        connected(bus_address, NOBODY) as user,
        connected(bus_address) as root,
    ):
        release.set()
        for _ in range(3):
            await remove(user)
        async with alongside(remove(user)) as fourth:
            for _ in range(20):
                await remove(root)
            assert not fourth.done()
    assert len(begun) == 23


async def test_every_call_of_a_pipeline_is_answered(bus_address):
    async with rationed_server(bus_address) as (release, begun), connected(bus_address) as bus:
        release.set()
        answers = await asyncio.gather(*(remove(bus) for _ in range(1000)), return_exceptions=True)
        assert answers.count([]) == len(begun) > 0
        assert {answer.name for answer in answers if answer != []} == {LIMITS_EXCEEDED}
        assert await remove(bus) == []
