"""sudo and polkit need two bare taps of Ctrl on a keyboard that no program can type on."""

import asyncio
import logging
from contextlib import asynccontextmanager

import pytest

from shadeface.configuration import Configuration
from shadeface.policy import gesture
from shadeface.policy.gesture import DoubleTap
from shadeface.policy.keyboards import Move, Stroke
from tests.support.buses import eventually
from tests.support.fake_keyboards import CLICK, CTRL, ENTER, LETTER, MOUSE, RIGHT_CTRL
from tests.support.project import ME, NOBODY, needs_root

ACCEPTED = ("accepted", "match")
_MOVES = {
    "v": Move.CTRL_DOWN,
    "^": Move.CTRL_UP,
    "h": Move.KEY_HELD,
    "u": Move.KEY_UP,
    "p": Move.POINTER,
}


@pytest.mark.parametrize(
    ("strokes", "counts"),
    [
        ("v^v^", True),
        ("v.^..v.^", True),
        ("huv^v^", True),  # Enter is still down as sudo starts
        ("pv^v^", True),
        ("v^.......v^v^", True),
        ("v^", False),
        ("v^v", False),
        ("^v^", False),
        ("vv^^", False),  # both Ctrl keys at once
        ("hv^v^", False),  # with Shift held
        ("vp^vp^", False),  # two Ctrl+clicks
        ("v.....^v^", False),
        ("v^.......v^", False),
    ],
)
def test_what_counts_as_two_taps(strokes, counts):
    """v and ^ are Ctrl going down and up, and each character takes 0.1 s."""
    taps = DoubleTap()
    moves = [Stroke(_MOVES[key], at / 10) for at, key in enumerate(strokes) if key != "."]
    assert any(taps.is_completed_by(move) for move in moves) == counts


@pytest.fixture(autouse=True)
def no_pause_between_requests(monkeypatch):
    monkeypatch.setattr(gesture, "DEAF_SECONDS", 0)


@asynccontextmanager
async def sudo(rig, **request):
    async with rig.asking(service="sudo", **request) as verdict:
        await eventually(lambda: rig.camera.is_on or verdict.done())
        yield verdict


async def test_the_camera_wakes_but_nothing_flashes_until_the_taps(rig):
    keyboard = rig.inputs.plug()
    rig.enrol()
    async with rig.running(), sudo(rig) as verdict:
        await asyncio.sleep(0.6)
        assert rig.camera.is_on
        assert rig.painter.changes == []
        keyboard.send(-ENTER, CTRL, -CTRL, RIGHT_CTRL, -RIGHT_CTRL)
        assert await verdict == ACCEPTED


async def test_without_taps_the_wait_ends_and_is_no_miss(rig, monkeypatch):
    monkeypatch.setattr(gesture, "WAIT_SECONDS", 0.4)
    keyboard, mouse = rig.inputs.plug(), rig.inputs.plug("mouse", keys=MOUSE)
    rig.enrol()
    async with rig.running(), sudo(rig) as verdict:
        for device, code in [(keyboard, CTRL), (mouse, CLICK), (keyboard, -CTRL)] * 2:
            device.send(code)
            await asyncio.sleep(0.02)
        assert await verdict == ("unavailable", "no-gesture")
    assert rig.painter.changes == []
    assert not (rig.folder.parent / "attempts").exists()


async def test_another_key_cancels_the_wait_and_is_not_logged(rig, caplog):
    caplog.set_level(logging.INFO)
    keyboard = rig.inputs.plug()
    rig.enrol()
    async with rig.running(), sudo(rig) as verdict:
        keyboard.send(CTRL, LETTER, -LETTER, -CTRL, CTRL, -CTRL, CTRL, -CTRL)
        assert await verdict == ("unavailable", "cancelled")
    assert rig.painter.changes == []
    (line,) = [
        record.message for record in caplog.records if record.name.startswith("shadeface.service")
    ]
    assert line.rpartition("=")[0] == (
        f"verify user={ME.name!r} service='sudo' outcome=unavailable reason=cancelled seconds"
    )


async def test_a_key_cancels_the_scan_too(rig):
    keyboard = rig.inputs.plug()
    rig.enrol()
    async with rig.running(evidence=None), sudo(rig) as verdict:
        keyboard.tap_twice()
        await rig.until_lit()
        keyboard.send(LETTER)
        assert await verdict == ("unavailable", "cancelled")
        assert not rig.painter.showing
        assert not rig.camera.is_on


async def test_two_requests_void_the_gesture_for_a_while(rig, monkeypatch):
    monkeypatch.setattr(gesture, "VOID_SECONDS", 1.5)
    keyboard = rig.inputs.plug()
    rig.enrol()
    void = ("unavailable", "two-requests")
    async with rig.running():
        async with sudo(rig) as first:
            assert await rig.verify(service="polkit-1") == void
            assert await first == void
        assert await rig.verify(service="sudo") == void
        await asyncio.sleep(1.5)
        async with sudo(rig) as verdict:
            keyboard.tap_twice()
            assert await verdict == ACCEPTED


async def test_a_request_cannot_catch_the_taps_meant_for_one_that_was_killed(rig, monkeypatch):
    monkeypatch.setattr(gesture, "DEAF_SECONDS", 1.5)
    keyboard = rig.inputs.plug()
    rig.enrol()
    async with rig.running():
        victim = await rig.connect()
        async with sudo(rig, bus=victim):
            await victim.close()
        await eventually(lambda: not rig.camera.is_on)
        async with sudo(rig) as verdict:
            keyboard.tap_twice()
            await asyncio.sleep(1.5)
            assert rig.painter.changes == []
            keyboard.tap_twice()
            assert await verdict == ACCEPTED


@needs_root
@pytest.mark.parametrize("forgeable", [{"bus": "virtual"}, {"mode": 0o666}], ids=repr)
async def test_a_keyboard_that_programs_can_type_on_counts_only_if_named(rig, forgeable):
    keyboard = rig.inputs.plug("remapper", **forgeable)
    rig.enrol(NOBODY)
    async with rig.running():
        assert await rig.verify(NOBODY, service="sudo") == ("unavailable", "no-keyboard")
        assert not (await rig.call("Status", NOBODY.name))[5]
        rig.configuration = Configuration(virtual_keyboards=("remapper",))
        assert (await rig.call("Status", NOBODY.name))[5]
        async with sudo(rig, account=NOBODY) as verdict:
            keyboard.tap_twice()
            assert await verdict == ACCEPTED


async def test_a_virtual_keyboard_beside_a_real_one_is_not_heard(rig):
    real, virtual = rig.inputs.plug(), rig.inputs.plug("uinput", bus="virtual")
    rig.enrol()
    async with rig.running(), sudo(rig) as verdict:
        virtual.tap_twice()
        await asyncio.sleep(0.6)
        assert rig.painter.changes == []
        real.tap_twice()
        assert await verdict == ACCEPTED
