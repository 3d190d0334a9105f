"""Five misses pause face log-in."""

import pytest

from shadeface.camera import CameraError
from shadeface.obstacles import Obstacle
from shadeface.policy.attempts import MAX_MISSES, MAX_UNJUDGED, Attempts
from shadeface.policy.seat import Session
from shadeface.reasons import Reason
from tests.support.buses import eventually
from tests.support.project import ME, NOBODY, needs_root

PAUSED = ("unavailable", "paused")
ACCEPTED = ("accepted", "match")


def scan(attempts, reason, times=1, account=ME):
    for _ in range(times):
        attempts.charge(account)
        attempts.settle(account, reason)


@pytest.mark.parametrize("reason", sorted(set(Reason) - {Reason.MATCH, Reason.NO_FACE}))
def test_the_limit_for_each_reason(reason, tmp_path):
    missed = reason in (Reason.STRANGER, Reason.FLAT, Reason.WRONG_LIGHT)
    attempts = Attempts(tmp_path / "attempts")
    scan(attempts, reason, (MAX_MISSES if missed else MAX_UNJUDGED) - 1)
    assert not attempts.is_paused(ME)
    scan(attempts, reason)
    assert attempts.is_paused(ME)
    assert not attempts.is_paused(NOBODY)


def test_an_empty_chair_neither_counts_nor_clears(rig):
    scan(rig.attempts, Reason.STRANGER, MAX_MISSES - 1)
    scan(rig.attempts, Reason.NO_FACE, 2 * MAX_UNJUDGED)
    assert not rig.attempts.is_paused(ME)
    scan(rig.attempts, Reason.STRANGER)
    assert rig.attempts.is_paused(ME)


def test_a_match_clears_both_counts(rig):
    for _ in range(2):
        scan(rig.attempts, Reason.FLAT, MAX_MISSES - 1)
        scan(rig.attempts, Reason.TOO_FAR, MAX_UNJUDGED - 1)
        scan(rig.attempts, Reason.MATCH)
    assert not rig.attempts.is_paused(ME)


def test_a_damaged_count_pauses_until_it_is_cleared(tmp_path):
    (tmp_path / f"{ME.uid}.json").write_text('{"misses": -9')
    assert Attempts(tmp_path).is_paused(ME)
    Attempts(tmp_path).clear(ME)
    assert not Attempts(tmp_path).is_paused(ME)


async def test_the_pause_is_announced_and_outlives_the_daemon(rig):
    rig.enrol()
    scan(rig.attempts, Reason.STRANGER, MAX_MISSES - 1)
    async with rig.running("stranger"):
        _, reason, message = await rig.call("Verify", ME.name, "test", "")
        assert reason == "stranger"
        assert Obstacle.PAUSED.advice in message
    rig.painter.changes.clear()
    async with rig.running():
        assert await rig.verify() == PAUSED
        assert (await rig.call("Status", ME.name))[4]
        assert rig.painter.changes == []
        await rig.call("Succeeded", ME.name, "sudo", "")
        assert await rig.verify() == ACCEPTED


async def test_leaving_during_the_stripes_is_a_miss(rig):
    rig.enrol()
    scan(rig.attempts, Reason.STRANGER, MAX_MISSES - 1)
    async with rig.running(evidence=None):
        caller = await rig.connect()
        async with rig.asking(bus=caller):
            await rig.until_lit()
            await caller.close()
        await eventually(lambda: not rig.camera.is_on)
        assert await rig.verify() == PAUSED


async def test_a_camera_that_fails_before_the_stripes_is_no_miss(rig):
    rig.enrol()
    scan(rig.attempts, Reason.STRANGER, MAX_MISSES - 1)
    async with rig.running():
        rig.camera.failure = CameraError(Obstacle.CAMERA_BUSY)
        assert await rig.verify() == ("unavailable", "camera-busy")
        rig.camera.failure = None
        assert await rig.verify() == ACCEPTED


async def test_no_scan_is_judged_that_cannot_be_counted(rig, tmp_path):
    rig.enrol()
    rig.attempts = Attempts(tmp_path / "missing/attempts")
    async with rig.running():
        assert await rig.verify() == ("unavailable", "fault")
        (tmp_path / "missing").mkdir()
        assert await rig.verify() == ACCEPTED


@needs_root
async def test_only_root_or_a_locker_at_the_seat_can_clear_it(rig):
    async def clears(service, bus):
        if not rig.attempts.is_paused(NOBODY):
            scan(rig.attempts, Reason.STRANGER, MAX_MISSES, NOBODY)
        await rig.call("Succeeded", NOBODY.name, service, "", bus=bus)
        return not rig.attempts.is_paused(NOBODY)

    rig.seated = NOBODY.uid
    async with rig.running(agent=False):
        user = await rig.connect(NOBODY)
        assert await clears("sudo", rig.bus)
        assert not await clears("sshd", rig.bus)
        assert await clears("i3lock", user)
        assert not await clears("sudo", user)
        rig.caller_session = Session("ssh", NOBODY.uid, remote=True)
        assert not await clears("i3lock", user)
