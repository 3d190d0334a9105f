"""The daemon as it is installed, on a private bus with mocks of logind and polkit."""

import asyncio
import mmap
import subprocess
import sys
from contextlib import asynccontextmanager
from pathlib import Path
from xml.etree import ElementTree

import pytest

from shadeface.bus.connection import BusError, Variant
from shadeface.bus.interface import AGENT, DAEMON, Interface, Signature
from shadeface.policy.callers import POLKIT, POLKIT_NAME
from shadeface.policy.seat import LOGIND, SEAT_PATH, properties
from shadeface.store.key import plain_key
from shadeface.store.looks import StoredLook
from tests.support.buses import connected, until_owned
from tests.support.project import ME, NOBODY, ROOT, needs_root

SESSION_PATH = "/org/freedesktop/login1/session/_32"


@pytest.fixture
def daemon(place, bus_address, models_dir):
    state = place.layout.folder
    (state / "models").symlink_to(models_dir)
    plain_key(place.layout.key)
    options = ["--bus", bus_address, "--state", state, "--key", place.layout.key]
    return place.children.start_module("daemon", "shadeface.service", *options)


@asynccontextmanager
async def client(address, account=ME):
    async with connected(address, account) as bus:
        await until_owned(bus, DAEMON.name)
        yield lambda *request: bus.call(DAEMON.name, DAEMON, *request)


def test_it_refuses_to_run_without_the_models(bus_address, tmp_path):
    command = [sys.executable, "-m", "shadeface.service", "--bus", bus_address, "--state", tmp_path]
    result = subprocess.run(command, capture_output=True, text=True, timeout=30)
    assert result.returncode == 2
    (complaint,) = result.stderr.splitlines()
    assert "shadeface models" in complaint


@needs_root
async def test_locked_accounts_come_from_the_machines_own_records(daemon, bus_address):
    async with client(bus_address) as call:
        assert (await call("Verify", NOBODY.name, "sudo", ""))[:2] == [
            "unavailable",
            "account-shut",
        ]


async def test_it_opens_looks_with_the_key_that_it_is_given_and_stays_small(
    daemon, place, bus_address
):
    place.layout.store().add(ME, StoredLook("usual", "simulated", 0, bytes(150_000)))
    async with client(bus_address) as call:
        camera, _, looks, *_ = await call("Status", ME.name)
    assert (camera, looks) == ("", 1)
    pages = int(Path(f"/proc/{daemon.process.pid}/statm").read_text().split()[1])
    assert pages * mmap.PAGESIZE <= 35_000_000
    libraries = Path(f"/proc/{daemon.process.pid}/maps").read_text()
    assert "libc" in libraries
    assert "numpy" not in libraries
    assert "cv2" not in libraries


async def test_it_serves_what_the_xml_documents(daemon, bus_address):
    def arguments(node):
        interface = node.find(f"interface[@name='{DAEMON.name}']")
        return {method.get("name"): [arg.attrib for arg in method] for method in interface}

    introspectable = Interface(
        "org.freedesktop.DBus.Introspectable", DAEMON.path, {"Introspect": Signature("", "s")}
    )
    async with connected(bus_address) as bus:
        await until_owned(bus, DAEMON.name)
        (served,) = await bus.call(DAEMON.name, introspectable, "Introspect")
    documented = ElementTree.parse(ROOT / "daemon/shadeface/bus/org.shadeface.xml")
    assert arguments(ElementTree.fromstring(served)) == arguments(documented)


async def test_the_seat_comes_from_logind(daemon, bus_address):
    seat = {}
    session = {
        "Id": Variant("s", "2"),
        "Remote": Variant("b", False),
        "Class": Variant("s", "user"),
        "Service": Variant("s", "login"),
        "Timestamp": Variant("t", 0),
    }

    def serving(kind, values):
        async def get_all(_peer, interface):
            return [values if interface == f"{LOGIND}.{kind}" else {}]

        async def get(peer, interface, name):
            return [(await get_all(peer, interface))[0][name]]

        return {"Get": get, "GetAll": get_all}

    async def screens(_peer, _locked):
        return [["eDP-1"]]

    async def has_agent():
        return (await call("Status", ME.name))[1]

    async with (
        client(bus_address) as call,
        connected(bus_address) as logind,
        connected(bus_address) as agent,
    ):
        agent.serve(AGENT, dict.fromkeys(AGENT.methods, screens))
        await agent.call(DAEMON.name, DAEMON, "RegisterAgent")
        assert not await has_agent()
        logind.serve(properties(SEAT_PATH), serving("Seat", seat))
        logind.serve(properties(SESSION_PATH), serving("Session", session))
        await logind.own(LOGIND)
        seat["ActiveSession"] = Variant("(so)", ["", "/"])
        assert not await has_agent()
        seat["ActiveSession"] = Variant("(so)", ["2", SESSION_PATH])
        for uid in (ME.uid + 1, ME.uid):
            session["User"] = Variant("(uo)", [uid, "/user"])
            assert await has_agent() == (uid == ME.uid)


@needs_root
async def test_the_authority_is_polkit(daemon, bus_address):
    answers, asked = asyncio.Queue(), []

    async def check(_peer, subject, action, _details, flags, _cancellation):
        asked.append((subject[0], await polkit.uid_of(subject[1]["name"].value), action, flags))
        return [[answers.get_nowait(), True, {}]]

    async with client(bus_address, NOBODY) as call, connected(bus_address) as polkit:
        with pytest.raises(BusError, match="polkit did not answer"):
            await call("RemoveAll", NOBODY.name)
        polkit.serve(POLKIT, {"CheckAuthorization": check})
        await polkit.own(POLKIT_NAME)
        answers.put_nowait(False)
        with pytest.raises(BusError, match="needs your password"):
            await call("RemoveAll", NOBODY.name)
        answers.put_nowait(True)
        await call("RemoveAll", NOBODY.name)
    action = ElementTree.parse(ROOT / "packaging/polkit/org.shadeface.policy").find("action")
    assert asked == [("system-bus-name", NOBODY.uid, action.get("id"), 1)] * 2
