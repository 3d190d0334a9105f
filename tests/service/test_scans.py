"""Verifying and enrolling over the bus, and each way in which they can fail."""

import asyncio
import json
import time
from itertools import pairwise

import pytest

from shadeface.bus.connection import BusError
from shadeface.bus.interface import AGENT
from shadeface.camera import CameraError
from shadeface.errors import ShadefaceError
from shadeface.obstacles import Obstacle
from shadeface.policy.attempts import MAX_MISSES
from shadeface.tasks import alongside
from tests.support.buses import eventually
from tests.support.project import ME

ACCEPTED = ("accepted", "match")


@pytest.mark.parametrize(("reason", "outcome"), [("match", "accepted"), ("flat", "refused")])
async def test_a_verdict_stops_the_screen_and_the_camera(rig, reason, outcome):
    rig.enrol()
    async with rig.running(reason):
        assert await rig.verify() == (outcome, reason)
        assert rig.painter.changes
        assert not rig.painter.showing
        assert not rig.camera.is_on
        assert await rig.call("Status", ME.name) == ["ticking", True, 1, reason, False, False]


@pytest.mark.parametrize("evidence", ["match", True, {"accepted": True}, {}], ids=repr)
async def test_a_worker_cannot_simply_say_yes(strict_rig, evidence):
    strict_rig.enrol()
    async with strict_rig.running(evidence):
        assert await strict_rig.verify() == ("unavailable", "fault")


async def test_a_worker_that_dies_mid_scan_is_a_fault(rig):
    rig.enrol()
    async with rig.running("crash"):
        assert await rig.verify() == ("unavailable", "fault")
        assert not rig.painter.showing
        assert not rig.camera.is_on


async def test_a_camera_that_stops_mid_scan_ends_it(rig):
    rig.enrol()
    async with rig.running(None):
        rig.camera.unplugged = lambda: rig.painter.showing
        assert await rig.verify() == ("unavailable", "camera-unplugged")
        assert not rig.painter.showing


async def test_a_busy_camera_causes_no_flash(rig):
    rig.enrol()
    async with rig.running():
        rig.camera.failure = CameraError(Obstacle.CAMERA_BUSY)
        assert await rig.verify() == ("unavailable", "camera-busy")
        assert rig.painter.changes == []
        rig.camera.failure = None
        assert await rig.verify() == ACCEPTED


async def test_an_agent_that_shows_nothing_causes_no_miss(rig, monkeypatch):
    async def broken(_screen, _locked):
        raise ShadefaceError("no display")

    rig.enrol()
    async with rig.running("stranger"):
        with monkeypatch.context() as patch:
            patch.setattr(rig.painter, "prepare", broken)
            for _ in range(MAX_MISSES):
                assert await rig.verify() == ("unavailable", "no-agent")
        assert not rig.attempts.is_paused(ME)
        assert await rig.verify() == ("refused", "stranger")


async def test_only_a_sound_look_from_this_camera_is_used(rig):
    async with rig.running():
        assert await rig.verify() == ("unavailable", "not-enrolled")
        rig.enrol(camera="another")
        assert await rig.verify() == ("unavailable", "other-camera")
        (rig.folder / f"{ME.uid}.looks").write_text("{")
        assert await rig.verify() == ("unavailable", "fault")
        assert rig.painter.changes == []
        rig.store.remove_all(ME)
        rig.enrol()
        assert await rig.verify() == ACCEPTED


async def test_a_caller_that_leaves_cancels_its_scan(rig, caplog):
    caplog.set_level("INFO")
    rig.enrol()
    async with rig.running(None):
        caller = await rig.connect()
        async with alongside(rig.verify(bus=caller)):
            await eventually(lambda: rig.painter.showing)
            assert await rig.verify() == ("unavailable", "busy")
            await caller.close()
            await eventually(lambda: "the caller left" in caplog.text)
        await eventually(lambda: not rig.camera.is_on)
        (appeared, _), *_, (removed, step) = rig.painter.changes
        assert step is None
        assert removed - appeared < 1  # the challenge lasts 1.7 s
        assert await rig.verify() == ("refused", "ended-early")


async def test_scans_back_to_back_stay_within_the_flash_limit(rig):
    rig.enrol()
    async with rig.running():
        assert [await rig.verify() for _ in range(4)] == [ACCEPTED] * 4
    assert rig.painter.most_changes_in_a_second() <= 6


@pytest.mark.parametrize("shift", [0, -0.5, 5, float("nan")])
async def test_an_agent_cannot_move_the_clock(rig, shift):
    async def show(_peer, *_request):
        return [time.monotonic() + shift]

    async def screens(_peer, _locked):
        return [["eDP-1"]]

    async def hide(_peer):
        pass

    rig.enrol()
    async with rig.running(agent=False):
        agent = await rig.connect()
        agent.serve(AGENT, {"Screens": screens, "Show": show, "Hide": hide})
        await rig.call("RegisterAgent", bus=agent)
        assert await rig.verify() == (ACCEPTED if shift == 0 else ("unavailable", "no-agent"))


async def test_enrolling_films_each_pose_from_before_its_start_to_its_end(rig):
    rig.password_given.put_nowait(True)
    async with rig.running():
        await rig.call("Enroll", ME.name, "glasses", 2, "")
        ((listed,),) = await rig.call("List", ME.name)
    assert listed[:2] == ["glasses", "ticking"]
    poses = json.loads(rig.store.looks(ME)[0].template)
    assert len(poses) == 2
    for times in poses:
        assert -0.15 <= times[0] < 0
        assert times[-1] >= 2.6
        assert all(a < b for a, b in pairwise(times))
    assert rig.painter.most_changes_in_a_second() <= 6


async def test_a_refused_or_abandoned_enrolment_keeps_the_old_look(rig):
    rig.enrol()
    for _ in range(2):
        rig.password_given.put_nowait(True)
    async with rig.running("flat"):
        with pytest.raises(BusError, match=r"enrolment refused \(flat\)"):
            await rig.call("Enroll", ME.name, "usual", 1, "")
        caller = await rig.connect()
        async with alongside(rig.call("Enroll", ME.name, "usual", 1, "", bus=caller)):
            await eventually(lambda: rig.painter.showing)
            await caller.close()
        await eventually(lambda: not rig.camera.is_on)
        await asyncio.sleep(0.05)
    assert [look.template for look in rig.store.looks(ME)] == [b"template"]


@pytest.mark.parametrize(
    ("look", "poses", "cause"), [("a", 0, "poses"), ("a", 6, "poses"), ("\n", 1, "printable")]
)
async def test_a_bad_enrolment_request_causes_no_flash(rig, look, poses, cause):
    rig.password_given.put_nowait(True)
    async with rig.running():
        with pytest.raises(BusError, match=cause):
            await rig.call("Enroll", ME.name, look, poses, "")
    assert rig.painter.changes == []
