"""Replies and signals in another's name, sent to the PAM module and to the daemon."""

import asyncio
from dataclasses import replace

import pytest
from dbus_next import Message, MessageType

from shadeface.bus.connection import Variant
from shadeface.bus.interface import BROKER, DAEMON
from shadeface.policy.callers import POLKIT, POLKIT_NAME, Caller, Polkit
from shadeface.policy.seat import LOGIND, SEAT_PATH, LogindSeat, properties
from shadeface.simulation.demo.pam_stack import PamStack
from shadeface.simulation.demo.private_bus import OWNER_POLICY, start_bus
from shadeface.tasks import alongside
from tests.support.buses import PACKAGED_POLICY, connected
from tests.support.project import ME, NOBODY, needs_root

pytestmark = needs_root

ACCEPTED, REFUSED = ["accepted", "match", ""], ["refused", "stranger", ""]
# As a careless file from another package would leave the bus.
ANY_REPLY = """<policy context="default">
  <allow send_type="method_return" send_requested_reply="false"/>
  <allow receive_type="method_return" receive_requested_reply="false"/>
</policy>"""


@pytest.fixture(params=["", ANY_REPLY], ids=["usual-bus", "careless-bus"])
def any_bus(request, place):
    place.layout.folder.chmod(0o711)
    start_bus(place.children, place.layout, OWNER_POLICY + PACKAGED_POLICY + request.param)
    return place.layout.bus_address


def replies(victim, sender, signature, values):
    """To every call that the victim can have made. The interface is the one that policy allows."""
    return [
        Message(
            victim,
            interface=DAEMON.name,
            message_type=MessageType.METHOD_RETURN,
            reply_serial=serial,
            sender=sender,
            signature=signature,
            body=values,
        )
        for serial in range(1, 20)
    ]


def signal(victim, sender, interface, name, *values):
    message = Message.new_signal(
        interface.path, interface.name, name, interface.signals[name], list(values)
    )
    message.destination, message.sender = victim, sender
    return message


def on_the_wire(message):
    """With its sender, a field that dbus-next leaves out."""
    message.serial = 1000
    data, sender = message._marshall(), message.sender.encode()
    end = 16 + -(-int.from_bytes(data[12:16], "little") // 8) * 8
    fields = data[16:end] + b"\7\1s\0" + len(sender).to_bytes(4, "little") + sender + b"\0"
    padded = fields + bytes(-len(fields) % 8)
    return bytes(data[:12] + len(fields).to_bytes(4, "little") + padded + data[end:])


async def forge(address, messages):
    """Returns once the bus has dealt with them all."""
    async with connected(address, NOBODY) as forger:
        for message in messages:
            forger._transport.write(on_the_wire(message))
        await forger.owner_of(BROKER.name)


@pytest.mark.parametrize("forged", ["reply", "signal"])
async def test_the_module_believes_only_the_daemon(forged, any_bus, tmp_path):
    async def verify(peer, *_question):
        owner = await daemon.owner_of(DAEMON.name)
        if verdict is REFUSED and forged == "reply":
            await forge(any_bus, replies(peer, owner, "sss", ACCEPTED))
        if forged == "signal":
            await forge(any_bus, [signal(peer, owner, DAEMON, "Progress", "tapped", "False.", 1)])
        daemon.notify(peer, DAEMON, "Progress", "waking", "True.", 1)
        return verdict

    stack = PamStack(tmp_path, f"bus={any_bus}", "timeout=30")
    async with connected(any_bus) as daemon:
        methods = {"Verify": DAEMON.methods["Verify"]}
        daemon.serve(replace(DAEMON, methods=methods), {"Verify": verify})
        await daemon.own(DAEMON.name)
        for verdict in (REFUSED, ACCEPTED):
            attempt = await asyncio.to_thread(stack.authenticate, "alice")
            assert attempt.admitted == (verdict is ACCEPTED)
            assert "False." not in attempt.messages
    assert attempt.messages == ["True."]


@pytest.mark.parametrize("allowed", [False, True])
async def test_only_polkit_answers_for_polkit(allowed, bus_address):
    async def check(peer, *_question):
        lie = [[not allowed, False, {}]]
        owner = await polkit.owner_of(POLKIT_NAME)
        await forge(bus_address, replies(peer, owner, "(bba{ss})", lie))
        return [[allowed, False, {}]]

    async with connected(bus_address) as daemon, connected(bus_address) as polkit:
        await daemon.own(DAEMON.name)
        polkit.serve(POLKIT, {"CheckAuthorization": check})
        await polkit.own(POLKIT_NAME)
        assert await Polkit(daemon).allows_change(Caller(":1.99", NOBODY.uid)) == allowed


@pytest.mark.parametrize("seated", [False, True])
async def test_only_logind_says_who_is_at_the_seat(seated, bus_address, monkeypatch):
    def active(anyone):
        return [Variant("(so)", ["1" if anyone else "", SEAT_PATH])]

    async def get(peer, *_question):
        owner = await logind.owner_of(LOGIND)
        await forge(bus_address, replies(peer, owner, "v", active(not seated)))
        return active(seated)

    async def get_all(*_question):
        session = {key: Variant("s", "1") for key in ("Id", "Class", "Service")}
        session |= {"User": Variant("(uo)", [7, "/"]), "Remote": Variant("b", False)}
        return [session | {"Timestamp": Variant("t", 0)}]

    monkeypatch.setattr("shadeface.policy.seat._SECONDS", 30)
    async with connected(bus_address) as daemon, connected(bus_address) as logind:
        await daemon.own(DAEMON.name)
        logind.serve(properties(SEAT_PATH), {"Get": get, "GetAll": get_all})
        await logind.own(LOGIND)
        assert bool(await LogindSeat(daemon).active()) == seated


@pytest.mark.parametrize(("sender", "uid"), [(":1.99", ME.uid), (BROKER.name, 1234)])
async def test_only_the_broker_says_who_a_caller_is(sender, uid, bus_address):
    """Nobody could be quicker than the broker, so this reply is put straight into the stream."""
    async with connected(bus_address) as daemon:
        await daemon.own(DAEMON.name)
        async with alongside(daemon.uid_of(DAEMON.name)) as answer:
            await asyncio.sleep(0)
            for reply in replies(DAEMON.name, sender, "u", [1234]):
                daemon.data_received(on_the_wire(reply))
            assert await answer == uid


async def test_only_the_broker_says_who_owns_a_name(any_bus):
    async with connected(any_bus) as watcher, connected(any_bus) as daemon:
        await watcher.own("test.Watcher")
        owners = watcher.owners(DAEMON.name)
        assert await anext(owners) == ""
        lie = signal(
            "test.Watcher", BROKER.name, BROKER, "NameOwnerChanged", DAEMON.name, "", ":1.9"
        )
        await forge(any_bus, [lie])
        await daemon.own(DAEMON.name)
        assert await anext(owners) == await daemon.owner_of(DAEMON.name)
        await owners.aclose()
