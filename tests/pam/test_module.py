"""The PAM module against scripted daemons."""

import asyncio
import signal
import subprocess
from contextlib import asynccontextmanager
from dataclasses import replace

import pam
import pytest

from shadeface.bus.connection import BusError
from shadeface.bus.interface import DAEMON, SYSTEM_BUS, Signature
from shadeface.simulation.demo.pam_stack import MODULE, SERVICE, PamStack
from shadeface.simulation.demo.private_bus import start_bus
from tests.support.buses import connected
from tests.support.pam_clients import CLIENTS
from tests.support.project import ROOT

ACCEPTED = ("accepted", "match", "Welcome.")
PROMPT = "Password: "


@asynccontextmanager
async def scripted_daemon(address, reply, signature="sss", progress=(), successes=None):
    """`reply` is the values to give, their future, an error to raise, or None for silence."""
    asked = []

    async def succeeded(_peer, *question):
        if successes is not None:
            successes.append(question)

    async def verify(peer, *question):
        asked.append(question)
        for values in progress:
            bus.notify(peer, DAEMON, "Progress", *values)
        if isinstance(reply, asyncio.Future):
            return await reply
        if isinstance(reply, Exception):
            raise reply
        return reply or await asyncio.Future()

    async with connected(address) as bus:
        methods = {"Verify": Signature("sss", signature), "Succeeded": DAEMON.methods["Succeeded"]}
        bus.serve(replace(DAEMON, methods=methods), {"Verify": verify, "Succeeded": succeeded})
        await bus.own(DAEMON.name)
        yield asked


@pytest.fixture
def stack(tmp_path, bus_address):
    return PamStack(tmp_path, f"bus={bus_address}")


@pytest.mark.parametrize("client", CLIENTS)
async def test_a_positive_reply_admits_without_a_password(client, stack, bus_address):
    async with scripted_daemon(bus_address, ACCEPTED) as asked:
        assert await asyncio.to_thread(client, stack, "alice")
    assert asked == [("alice", SERVICE, "")]


@pytest.mark.parametrize("client", CLIENTS)
@pytest.mark.parametrize(
    ("reply", "signature"),
    [
        (("refused", "stranger", "No."), "sss"),
        (("refused", "match", "accepted"), "sss"),
        (("unavailable", "no-camera", ""), "sss"),
        (("", "", ""), "sss"),
        (("accepted ", "match", ""), "sss"),
        (("accepted",), "s"),
        ((*ACCEPTED, ""), "ssss"),
        ((True,), "b"),
        (BusError("accepted"), "sss"),
    ],
    ids=repr,
)
async def test_any_other_reply_leads_to_the_password(client, reply, signature, stack, bus_address):
    async with scripted_daemon(bus_address, reply, signature) as asked:
        assert not await asyncio.to_thread(client, stack, "alice", "wrong")
        assert await asyncio.to_thread(client, stack, "alice", stack.password)
    assert len(asked) == 2


@pytest.mark.parametrize(
    ("outcome", "code"),
    [("accepted", pam.PAM_SUCCESS), ("refused", pam.PAM_AUTH_ERR), ("unavailable", 9)],
)
async def test_alone_in_a_stack_it_gives_a_definite_code(outcome, code, stack, bus_address):
    (stack.folder / SERVICE).write_text(
        f"auth required [{MODULE}] bus={bus_address}\naccount required pam_permit.so\n"
    )
    authenticator = pam.PamAuthenticator()
    authenticator.pam_start = stack.start
    async with scripted_daemon(bus_address, (outcome, "", "")):
        await asyncio.to_thread(authenticator.authenticate, "alice", "", SERVICE)
    assert authenticator.code == code  # 9 is PAM_AUTHINFO_UNAVAIL


@pytest.mark.parametrize(
    ("message", "shown"), [("100%s %n", ["100%s %n"]), ("x" * 5000, ["x" * 255]), ("", [])], ids=len
)
async def test_the_message_is_shown_as_text(message, shown, stack, bus_address):
    async with scripted_daemon(bus_address, ("refused", "stranger", message)):
        attempt = await asyncio.to_thread(stack.authenticate, "alice")
    assert attempt.messages == [*shown, PROMPT]


@pytest.mark.parametrize("argument", ["timeout=5", "timeout=0", "timeout=1x", "timeout=-1", "x"])
async def test_only_good_arguments_admit(argument, tmp_path, bus_address):
    stack = PamStack(tmp_path, f"bus={bus_address}", argument)
    async with scripted_daemon(bus_address, ACCEPTED):
        attempt = await asyncio.to_thread(stack.authenticate, "alice")
    assert attempt.admitted == (argument == "timeout=5")


async def test_a_name_that_is_not_utf8_leads_to_the_password(stack, bus_address):
    async with scripted_daemon(bus_address, ACCEPTED):
        assert not (await asyncio.to_thread(stack.authenticate, b"\xff")).admitted
        assert (await asyncio.to_thread(stack.authenticate, b"\xff", stack.password)).admitted


async def test_a_silent_daemon_meets_the_deadline(tmp_path, bus_address):
    stack = PamStack(tmp_path, f"bus={bus_address}", "timeout=1")
    async with scripted_daemon(bus_address, None):
        attempt = await asyncio.to_thread(stack.authenticate, "alice", stack.password)
    assert (attempt.admitted, attempt.messages) == (True, [PROMPT])
    assert 1 <= attempt.seconds < 2


def test_a_frozen_bus_meets_the_deadline(place):
    bus = start_bus(place.children, place.layout)
    stack = PamStack(place.layout.pam, f"bus={place.layout.bus_address}")
    bus.process.send_signal(signal.SIGSTOP)
    attempt = stack.authenticate("alice", stack.password)
    bus.process.send_signal(signal.SIGCONT)
    assert (attempt.admitted, attempt.messages) == (True, [PROMPT])
    assert attempt.seconds < 2


async def test_the_environment_cannot_redirect_it(tmp_path, bus_address, monkeypatch):
    """Built with a private socket as its fixed one, so that the machine's bus is left alone."""

    def built_for(address, name):
        module = tmp_path / f"{name}.so"
        flags = f"CPPFLAGS=-DSYSTEM_BUS_ADDRESS='\"{address}\"'"
        make = ["make", "-C", ROOT / "pam_shadeface", f"MODULE={module}", flags]
        subprocess.run(make, check=True, capture_output=True)
        return PamStack(tmp_path / name, module=module)

    fixed_here = built_for(bus_address, "here")
    fixed_elsewhere = built_for(f"unix:path={tmp_path}/absent", "elsewhere")
    monkeypatch.setenv("DBUS_SYSTEM_BUS_ADDRESS", bus_address)
    monkeypatch.setenv("SYSTEMD_BUS_TIMEOUT", "1us")
    async with scripted_daemon(bus_address, ACCEPTED):
        assert (await asyncio.to_thread(fixed_here.authenticate, "alice")).admitted
        assert not (await asyncio.to_thread(fixed_elsewhere.authenticate, "alice")).admitted
    assert SYSTEM_BUS.encode() in MODULE.read_bytes()


def test_only_the_pam_functions_are_exported():
    symbols = subprocess.check_output(["nm", "-D", "--defined-only", "-j", MODULE], text=True)
    assert symbols.split() == ["pam_sm_authenticate", "pam_sm_setcred"]


def test_it_stays_loaded_after_pam_end():
    assert "NODELETE" in subprocess.check_output(["readelf", "-d", MODULE], text=True)
