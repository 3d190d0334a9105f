"""Who may ask for what."""

import asyncio

import pytest

from shadeface.bus.connection import ACCESS_DENIED, BusError
from shadeface.service.agents import MAX_AGENTS_PER_USER
from shadeface.tasks import alongside
from tests.support.project import ME, NOBODY, needs_root

ACCEPTED = ("accepted", "match")


@needs_root
@pytest.mark.parametrize(
    "request_",
    [
        ("Verify", "", ""),
        ("List",),
        ("Status",),
        ("Enroll", "a", 1, ""),
        ("Remove", "usual"),
        ("RemoveAll",),
    ],
    ids=lambda request: request[0],
)
async def test_a_user_cannot_act_for_another_even_with_a_password(rig, request_):
    method, *values = request_
    rig.enrol()
    rig.password_given.put_nowait(True)
    async with rig.running():
        with pytest.raises(BusError) as caught:
            await rig.call(method, ME.name, *values, bus=await rig.connect(NOBODY))
    assert caught.value.name == ACCESS_DENIED
    assert len(rig.store.looks(ME)) == 1
    assert rig.painter.changes == []


@needs_root
async def test_a_user_verifies_and_lists_itself_and_root_anyone(rig):
    rig.enrol(NOBODY)
    async with rig.running():
        for bus in (await rig.connect(NOBODY), rig.bus):
            assert await rig.verify(NOBODY, bus=bus) == ACCEPTED
            (looks,) = await rig.call("List", NOBODY.name, bus=bus)
            assert looks == [["usual", "ticking", 0, ""]]


@needs_root
async def test_changing_a_look_needs_the_authority_or_root(rig):
    rig.enrol(NOBODY)
    async with rig.running():
        user = await rig.connect(NOBODY)
        for method, *values in [("Enroll", "a", 1, ""), ("Remove", "usual"), ("RemoveAll",)]:
            rig.password_given.put_nowait(False)
            with pytest.raises(BusError, match="needs your password"):
                await rig.call(method, NOBODY.name, *values, bus=user)
        assert len(rig.store.looks(NOBODY)) == 1
        rig.password_given.put_nowait(True)
        await rig.call("Remove", NOBODY.name, "usual", bus=user)
        assert rig.store.looks(NOBODY) == []
        rig.enrol(NOBODY)
        await rig.call("RemoveAll", NOBODY.name)
        assert rig.store.looks(NOBODY) == []


@needs_root
async def test_a_face_cannot_approve_a_change_of_face(rig):
    rig.enrol(NOBODY)
    async with rig.running():
        user = await rig.connect(NOBODY)
        async with alongside(rig.call("RemoveAll", NOBODY.name, bus=user)) as removal:
            await asyncio.sleep(0.05)
            assert await rig.verify(NOBODY) == ("unavailable", "password-needed")
            rig.password_given.put_nowait(False)
            await asyncio.wait([removal])
        assert await rig.verify(NOBODY) == ACCEPTED


async def test_a_remote_host_is_not_served(rig):
    rig.enrol()
    async with rig.running():
        assert await rig.verify(host="elsewhere") == ("unavailable", "remote")
        assert await rig.verify() == ACCEPTED


async def test_only_the_seated_users_agent_is_given_a_challenge(rig):
    rig.enrol()
    async with rig.running():
        for rig.seated in (ME.uid + 1, None):
            assert await rig.verify() == ("unavailable", "no-agent")
        assert rig.painter.changes == []
        rig.seated = ME.uid
        assert await rig.verify() == ACCEPTED


async def test_agents_are_limited_and_forgotten_when_they_leave(rig):
    async with rig.running(agent=False):
        agents = [await rig.connect() for _ in range(MAX_AGENTS_PER_USER)]
        for agent in agents:
            await rig.call("RegisterAgent", bus=agent)
        with pytest.raises(BusError, match="too many agents"):
            await rig.call("RegisterAgent")
        for agent in agents:
            await agent.close()
        while (await rig.call("Status", ME.name))[1]:
            await asyncio.sleep(0.01)
        await rig.call("RegisterAgent")


async def test_an_unknown_user_is_named_as_text(rig):
    async with rig.running():
        with pytest.raises(BusError) as caught:
            await rig.call("List", "../\x1b")
    assert str(caught.value) == r"there is no user '../\x1b'"


async def test_a_burst_of_calls_leaves_the_daemon_serving(rig):
    rig.enrol()
    async with rig.running():
        flooders = [await rig.connect() for _ in range(20)]
        calls = [rig.call("List", ME.name, bus=bus) for bus in flooders for _ in range(100)]
        assert len(await asyncio.gather(*calls, return_exceptions=True)) == 2000
        assert await rig.verify() == ACCEPTED
