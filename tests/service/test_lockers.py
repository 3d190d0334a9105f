"""When lock screens and greeters may start a scan."""

import subprocess
import time

import pytest

from shadeface.camera import CameraError
from shadeface.obstacles import Obstacle, UnavailableError
from shadeface.policy import lockers
from shadeface.policy.seat import Session
from shadeface.reasons import Reason


class Bench:
    """The bus, and a clock that only the test moves."""

    def __init__(self, monkeypatch):
        self.now = lockers.seconds_since_boot()
        self.pid, self.session_age = None, 0
        self.pacing = lockers.Pacing(self)
        monkeypatch.setattr(lockers, "seconds_since_boot", lambda: self.now)

    async def pid_of(self, _peer):
        return self.pid

    async def ask(self, service, result=Reason.NO_FACE, after=2):
        async def scan():
            if isinstance(result, Exception):
                raise result
            return result

        self.now += after
        try:
            active = Session("1", 0, began=time.time() - self.session_age)
            return await self.pacing.run(service, ":1.1", active, scan)
        except (UnavailableError, CameraError) as error:
            return error.obstacle


@pytest.fixture
def bench(monkeypatch):
    return Bench(monkeypatch)


async def test_plasma_waits_until_its_locker_is_some_seconds_old(bench):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as locker:
        bench.pid, bench.now = locker.pid, time.clock_gettime(time.CLOCK_BOOTTIME)
        assert await bench.ask("kde-fingerprint", after=0) is Obstacle.JUST_LOCKED
        assert await bench.ask("kde", after=0) is Reason.NO_FACE  # the user pressed Enter
        assert await bench.ask("kde-fingerprint", after=6) is Reason.NO_FACE


async def test_lightdm_waits_until_its_greeter_is_some_seconds_old(bench):
    bench.session_age = 4
    assert await bench.ask("lightdm") is Obstacle.JUST_LOCKED
    bench.session_age = 6
    assert await bench.ask("lightdm") is Reason.NO_FACE


async def test_a_looping_locker_gets_three_scans_and_no_more_until_it_pauses(bench):
    answers = [await bench.ask("hyprlock") for _ in range(100)]
    assert answers == [Reason.NO_FACE] * 3 + [Obstacle.RESTING] * 97
    assert await bench.ask("hyprlock", after=lockers.QUIET_SECONDS + 1) is Reason.NO_FACE


@pytest.mark.parametrize("result", [Reason.MATCH, CameraError(Obstacle.CAMERA_BUSY)], ids=repr)
async def test_matches_and_scans_that_never_flashed_are_not_a_loop(bench, result):
    assert Obstacle.RESTING not in [await bench.ask("i3lock", result) for _ in range(10)]


async def test_the_daemon_judges_the_callers_own_process(rig, monkeypatch):
    rig.enrol()
    async with rig.running():
        monkeypatch.setattr(lockers, "SETTLING_SECONDS", 1e6)
        assert await rig.verify(service="kde-fingerprint") == ("unavailable", "just-locked")
        assert rig.painter.changes == []
        monkeypatch.setattr(lockers, "SETTLING_SECONDS", 0.1)
        assert await rig.verify(service="kde-fingerprint") == ("accepted", "match")


async def test_only_xsecurelock_may_call_itself_localhost(rig):
    rig.enrol()
    async with rig.running():
        for service, host in [("sshd", "localhost"), ("xsecurelock", "elsewhere")]:
            assert await rig.verify(service=service, host=host) == ("unavailable", "remote")
        assert await rig.verify(service="xsecurelock", host="localhost") == ("accepted", "match")
