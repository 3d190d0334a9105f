"""The packaged bus policy, alone on a bus that otherwise forbids everything."""

import pytest

from shadeface.bus.connection import ACCESS_DENIED, BusError
from shadeface.bus.interface import AGENT, DAEMON
from shadeface.simulation.demo.private_bus import start_bus
from tests.support.buses import PACKAGED_POLICY, connected
from tests.support.project import NOBODY, needs_root


@needs_root
async def test_only_root_may_be_the_daemon_or_call_an_agent(place):
    peers = []

    async def note(peer, *_):
        peers.append(peer)

    place.layout.folder.chmod(0o711)
    start_bus(place.children, place.layout, PACKAGED_POLICY)
    address = place.layout.bus_address
    async with (
        connected(address) as root,
        connected(address, NOBODY) as agent,
        connected(address, NOBODY) as other,
    ):
        with pytest.raises(BusError, match="cannot own"):
            await other.own(DAEMON.name)
        await root.own(DAEMON.name)

        root.serve(DAEMON, dict.fromkeys(DAEMON.methods, note))
        agent.serve(AGENT, dict.fromkeys(AGENT.methods, note))
        await agent.call(DAEMON.name, DAEMON, "RegisterAgent")
        await root.call(peers[0], AGENT, "Hide")
        with pytest.raises(BusError) as caught:
            await other.call(peers[0], AGENT, "Hide")
    assert caught.value.name == ACCESS_DENIED
    assert len(peers) == 2
