"""Which screen is painted, and what happens when none can be."""

from types import SimpleNamespace

import pytest

from shadeface.light.challenge import Challenge, Step
from shadeface.obstacles import UnavailableError
from shadeface.policy.occasions import Occasion
from shadeface.policy.seat import Session
from shadeface.service import scanner
from shadeface.service.agents import Agents
from shadeface.service.screens import Screen, enrolled_screen
from tests.support.project import ME

ACCEPTED = ("accepted", "match")


@pytest.mark.parametrize(
    ("enrolled", "present", "chosen"),
    [
        ("DP-2", ["eDP-1", "DP-1", "DP-2"], "DP-2"),
        ("HDMI-A-1", ["DP-1", "HDMI-1"], "HDMI-1"),
        ("eDP-1", ["DisplayPort-0", "eDP"], "eDP"),
        ("DP-1", ["eDP", "DisplayPort-0"], "DisplayPort-0"),
        ("", ["DP-1", "eDP-1"], "eDP-1"),
        ("DP-1", [""], ""),
    ],
)
def test_the_enrolled_screen_is_known_under_another_name(enrolled, present, chosen):
    assert enrolled_screen(enrolled, [Screen(name, None, None) for name in present]).name == chosen


async def test_enrolment_keeps_the_screen_that_lights_the_face_best(rig, monkeypatch):
    monkeypatch.setattr(scanner, "draw_challenge", lambda _: Challenge((Step(0, ()),), 0.1))
    rig.painter.names = ["eDP-1", "DP-1", "DP-2"]
    rig.password_given.put_nowait(True)
    async with rig.running(glows=[{"glow": 0.05}, {"glow": 0.3}, {"refused": "no-face"}]):
        await rig.call("Enroll", ME.name, "usual", 1, "")
        assert await rig.verify() == ACCEPTED
    assert rig.painter.prepared == [*rig.painter.names, "DP-1", "DP-1", "DP-1"]


async def test_a_locker_that_would_hide_the_stripes_gets_no_scan(rig):
    rig.enrol()
    rig.painter.shows_above_lockers = False
    async with rig.running():
        rig.camera.failure = AssertionError("the camera was woken")
        assert await rig.verify(service="swaylock") == ("unavailable", "no-agent")
        rig.camera.failure = None
        assert await rig.verify() == ACCEPTED


@pytest.mark.parametrize(
    ("showing", "active", "occasion", "expected"),
    [
        (True, Session("1", ME.uid), Occasion.COMMAND, True),
        (True, None, Occasion.LOG_IN, True),
        (True, None, Occasion.TRIAL, False),
        (False, None, Occasion.LOG_IN, False),
    ],
)
async def test_the_console_serves_a_session_or_its_log_in_prompt(
    showing, active, occasion, expected
):
    console = SimpleNamespace(is_showing=lambda: showing)
    screens = Agents(None, None, console).screens_of(active, occasion)
    if expected:
        assert [screen.display for screen in await screens] == [console]
    else:
        with pytest.raises(UnavailableError):
            await screens
