import asyncio
import signal
from dataclasses import replace

import pytest

from shadeface.bus.connection import FAILED, UNKNOWN_METHOD, Bus, BusError
from shadeface.bus.interface import Interface, Signature
from shadeface.simulation.demo.private_bus import start_bus
from shadeface.tasks import alongside
from tests.support.buses import connected

ECHO = Interface("test.Echo", "/test", {"Echo": Signature("s", "s")})


async def echo(_peer, text):
    if text == "crash":
        raise KeyError("a secret")
    return [text]


async def serve_echo(bus):
    bus.serve(ECHO, {"Echo": echo})
    await bus.own(ECHO.name)


async def test_a_full_socket_does_not_drop_the_connection(place):
    broker = start_bus(place.children, place.layout)
    address = place.layout.bus_address
    async with connected(address) as server, connected(address) as client:
        await serve_echo(server)
        broker.process.send_signal(signal.SIGSTOP)  # nobody reads, so the socket fills
        calls = asyncio.gather(*(client.uid_of(ECHO.name) for _ in range(2000)))
        await asyncio.sleep(0.2)
        broker.process.send_signal(signal.SIGCONT)
        assert len(await calls) == 2000
        assert await client.call(ECHO.name, ECHO, "Echo", "still here") == ["still here"]


async def test_a_crash_in_a_handler_tells_the_caller_nothing(bus_address):
    async with connected(bus_address) as bus:
        await serve_echo(bus)
        with pytest.raises(BusError, match="internal error") as caught:
            await bus.call(ECHO.name, ECHO, "Echo", "crash")
        assert caught.value.name == FAILED
        assert "secret" not in str(caught.value)
        assert await bus.call(ECHO.name, ECHO, "Echo", "fine") == ["fine"]


async def test_wrong_types_are_refused_in_both_directions(bus_address):
    async with connected(bus_address) as bus:
        await serve_echo(bus)
        with pytest.raises(BusError) as caught:
            await bus.call(
                ECHO.name, replace(ECHO, methods={"Echo": Signature("u", "s")}), "Echo", 1
            )
        assert caught.value.name == UNKNOWN_METHOD
        with pytest.raises(BusError, match="wrong types"):
            await bus.call(
                ECHO.name, replace(ECHO, methods={"Echo": Signature("s", "d")}), "Echo", ""
            )


async def test_handlers_must_match_the_interface(bus_address):
    async with connected(bus_address) as bus:
        with pytest.raises(ValueError, match="do not match"):
            bus.serve(ECHO, {"Echo": echo, "Extra": echo})


async def test_a_name_has_one_owner_and_its_departure_is_seen(bus_address):
    async with connected(bus_address) as first, connected(bus_address) as second:
        await first.own(ECHO.name)
        with pytest.raises(BusError, match="already running"):
            await second.own(ECHO.name)
        async with alongside(second.departure(ECHO.name)) as departure:
            await asyncio.sleep(0.05)
            assert not departure.done()
            await first.close()
            await departure
        await second.departure(ECHO.name)  # one that is already gone


async def test_a_missing_bus_is_named(tmp_path):
    with pytest.raises(BusError, match=r"cannot reach the bus at .*absent"):
        await Bus.connect(f"unix:path={tmp_path}/absent")
