"""The challenge's pixels on each real desktop, by screenshot."""

import os
import signal
import sys
import time

import pytest

from shadeface.simulation.demo.virtual_screen import HEIGHT, WIDTH
from tests.support.picture import shows_the_step
from tests.support.processes import descendants, wait_for
from tests.system.desktops.desktops import X11, Gnome, Plasma, Sway
from tests.system.desktops.sandbox import PASSWORD, PATIENCE


def check_painting(director, screenshot, locked=False):
    assert not shows_the_step(screenshot())
    director.show(director.screens(locked)[0], locked)
    wait_for(lambda: shows_the_step(screenshot()), 25)
    director.hide()
    wait_for(lambda: not shows_the_step(screenshot()), 25)


@pytest.mark.parametrize("locker", ["i3lock", "xsecurelock", "xscreensaver"])
def test_x11_unlocked_and_above_a_locker(locker, sandbox, place, director):
    desktop = X11(sandbox, place)
    sandbox.start_agent()
    check_painting(director, desktop.screenshot)
    desktop.lock(locker)
    check_painting(director, desktop.screenshot, locked=True)
    assert desktop.is_locked()


@pytest.mark.parametrize("locker", [None, "i3lock", "xsecurelock", "xscreensaver"])
def test_x11_paints_one_of_two_screens(locker, sandbox, place, director):
    desktop = X11(sandbox, place)
    split = 400
    sandbox.run("xrandr", "--setmonitor", "eDP-1", f"{split}/0x{HEIGHT}/0+0+0", "screen")
    sandbox.run("xrandr", "--setmonitor", "DP-1", f"{WIDTH - split}/0x300/0+{split}+60", "none")
    areas = {"eDP-1": (slice(None), slice(split)), "DP-1": (slice(60, None), slice(split, None))}
    sandbox.start_agent()
    if locker:
        desktop.lock(locker)
    assert sorted(director.screens(bool(locker))) == sorted(areas)
    check_one_at_a_time(director, list(areas), lambda name: desktop.screenshot()[areas[name]])


def check_one_at_a_time(director, names, screenshot):
    for name, other in (names, reversed(names)):
        director.show(name)
        wait_for(lambda name=name: shows_the_step(screenshot(name)), 25)
        assert (screenshot(other) == 255).all(axis=2).mean() < 0.02
        director.hide()
        wait_for(lambda name=name: not shows_the_step(screenshot(name)), 25)


@pytest.mark.parametrize("pywayland", ["Debian's", "the project's"])
def test_sway_paints_one_of_two_screens_at_any_scale_and_turn(pywayland, sandbox, place, director):
    desktop = Sway(sandbox)
    if pywayland == "Debian's":
        sandbox.start_agent()
    else:
        command = [sys.executable, "-m", "shadeface.overlay", "--bus", place.layout.bus_address]
        place.children.start(
            "agent", ["env", f"WAYLAND_DISPLAY={sandbox.home}/wayland-1", *command]
        )
    assert sorted(director.screens()) == list(Sway.SCREENS)
    height, width, _ = desktop.screenshot(Sway.SCREENS[1]).shape
    assert height > width
    check_one_at_a_time(director, Sway.SCREENS, desktop.screenshot)
    assert director.screens(locked=True) == []


def test_plasma_unlocked_and_above_its_lock_screen(sandbox, place, director):
    desktop = Plasma(sandbox, place)
    sandbox.start_agent()
    check_painting(director, desktop.screenshot)
    desktop.lock()
    check_painting(director, desktop.screenshot, locked=True)
    assert desktop.is_locked()


def test_plasma_keeps_the_overlay_on_top_while_the_mouse_moves(sandbox, place, director):
    desktop = Plasma(sandbox, place)
    sandbox.start_agent()
    desktop.lock()
    moves = ("mousemove 300 20 sleep 0.02 mousemove 320 20 sleep 0.02 " * 2000).split()
    sandbox.start("mouse", "xdotool", *moves)

    def stays():
        director.show(director.screens(True)[0], True)
        time.sleep(1)
        shown = shows_the_step(desktop.screenshot())
        director.hide()
        return shown

    wait_for(stays, 60)  # on a starved machine, the mouse may pause


@pytest.mark.parametrize("locker", ["i3lock", "Plasma"])
def test_a_password_is_taken_under_the_overlay(locker, sandbox, place, director):
    if locker == "Plasma":
        desktop = Plasma(sandbox, place)
        desktop.lock()
        desktop.bring_up_the_prompt()
    else:
        desktop = X11(sandbox, place)
        desktop.lock(locker)
    sandbox.start_agent()
    director.show(director.screens(True)[0], True)
    wait_for(lambda: shows_the_step(desktop.screenshot()), 25)
    time.sleep(1)  # on Plasma, for the pointer to count as resting
    desktop.type(f"{PASSWORD}\n")
    wait_for(lambda: not desktop.is_locked(), 25)  # sooner than the overlay ends


def test_plasma_gives_other_python_programs_no_right_to_its_lock_screen(sandbox, place, director):
    Plasma(sandbox, place)
    sandbox.start_agent(python="python3")
    assert director.screens()
    assert director.screens(locked=True) == []


def test_gnome_unlocked_and_above_its_lock_screen(sandbox, place, director):
    desktop = Gnome(sandbox, place)
    agent = sandbox.start_agent()
    check_painting(director, desktop.screenshot)
    desktop.lock()
    check_painting(director, desktop.screenshot, locked=True)

    director.show(director.screens()[0])
    wait_for(lambda: shows_the_step(desktop.screenshot()), 25)
    os.kill(descendants(agent.process.pid)[0], signal.SIGKILL)
    wait_for(lambda: not shows_the_step(desktop.screenshot()), PATIENCE)
    assert desktop.is_locked()


def test_gnome_before_its_extension_has_loaded(sandbox, place, director):
    desktop = Gnome(sandbox, place, extension=False)
    desktop.leave_overview()
    sandbox.start_agent()
    for _ in range(2):
        check_painting(director, desktop.screenshot)
    assert director.screens(locked=True) == []


def test_gnome_as_the_greeter(sandbox, place, director):
    desktop = Gnome(sandbox, place, mode="gdm")
    sandbox.start_agent()
    check_painting(director, desktop.screenshot, locked=True)
