"""The backlight, on a copy of its files in sysfs."""

import asyncio
import time

import pytest

from shadeface.light.challenge import Band, Challenge, Step
from shadeface.light.safety import FlashLedger
from shadeface.service.backlight import Backlight
from shadeface.service.screens import Screen
from shadeface.tasks import alongside
from tests.support.buses import eventually


class Panel:
    def __init__(self, folder):
        self._folder = folder
        for name, kind in [("acpi_video0", "firmware"), ("aux_backlight", "raw")]:
            (folder / "class" / name).mkdir(parents=True)
            for key, value in {"type": kind, "max_brightness": 1000, "brightness": 200}.items():
                (folder / "class" / name / key).write_text(f"{value}\n")
        self._file = folder / "class/acpi_video0/brightness"

    @property
    def level(self):
        return int(self._file.read_text())

    @level.setter
    def level(self, value):
        self._file.write_text(str(value))

    def backlight(self):
        return Backlight(self._folder / "class", self._folder / "note")


@pytest.fixture
def panel(tmp_path):
    return Panel(tmp_path)


def screen(name="eDP-1"):
    return Screen(name, None, FlashLedger())


@pytest.mark.parametrize(
    ("name", "before", "during"),
    [
        ("eDP-1", 100, 400),
        ("eDP-1", 500, 1000),
        ("eDP-1", 20, 20),  # as dim as in the dark
        ("eDP-1", 800, 800),
        ("DP-1", 100, 100),
    ],
)
async def test_only_a_dim_built_in_panel_is_raised(panel, name, before, during):
    panel.level = before
    async with panel.backlight().raised(screen(name)) as brighter:
        assert (panel.level, brighter) == (during, during > before)
    assert panel.level == before


async def test_a_machine_without_one_is_left_alone(tmp_path):
    async with Backlight(tmp_path / "absent", tmp_path / "note").raised(screen()) as brighter:
        assert not brighter


async def test_it_is_put_back_after_a_cancel_or_by_another_process(panel):
    async def scan():
        async with panel.backlight().raised(screen()):
            await asyncio.Future()

    async with alongside(scan()):
        await eventually(lambda: panel.level == 800)
    assert panel.level == 200
    async with alongside(scan()):
        await eventually(lambda: panel.level == 800)
        panel.backlight().put_back()
        assert panel.level == 200


async def test_a_level_that_the_user_chose_meanwhile_stays(panel):
    async with panel.backlight().raised(screen()):
        panel.level = 50
    assert panel.level == 50


async def test_it_waits_for_a_screen_that_has_used_up_its_flashes(panel):
    tired, now = screen(), time.monotonic()
    steps = tuple(Step(n / 100, (Band(0, 0, 1, 1),) * (n % 2)) for n in range(5))
    tired.ledger.record(Challenge(steps, 0.05), now - 0.8, now - 0.75)
    async with panel.backlight().raised(tired):
        assert time.monotonic() >= now + 0.2


@pytest.mark.parametrize(("reason", "levels"), [("too-bright", [200, 800]), ("no-face", [200])])
async def test_only_a_room_that_is_too_bright_gets_a_second_brighter_scan(
    rig, panel, reason, levels
):
    seen = []

    async def prepare(*_):
        seen.append(panel.level)

    rig.enrol()
    rig.backlight, rig.painter.prepare = panel.backlight(), prepare
    async with rig.running(reason):
        assert await rig.verify() == ("refused", reason)
    assert (seen, panel.level) == (levels, 200)
