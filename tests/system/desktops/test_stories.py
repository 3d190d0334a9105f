"""Locked, lit by the real screen, and unlocked through the locker's own PAM call."""

import re
import sys
import time
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

import pytest

from shadeface.bus.client import Client
from shadeface.bus.connection import BusError
from shadeface.host import gnome
from shadeface.policy import lockers
from shadeface.simulation.demo.stage import Stage
from shadeface.simulation.demo.story import ENROLMENT, OWNER, PRINT
from shadeface.simulation.demo.virtual_screen import HEIGHT, WIDTH
from shadeface.store.looks import Account
from tests.support.processes import wait_for
from tests.system.desktops.desktops import X11, Gnome, Plasma, Sway
from tests.system.desktops.sandbox import PASSWORD, PATIENCE, USER

pytestmark = pytest.mark.usefixtures("bus_address")

CAST = Path(__file__).with_name("cast.py")
# A starved compositor paints late, and a late stripe rightly fails a scan.
TRIES = 6


class Story(Stage):
    def __init__(self, sandbox, place, models, camera_from=0):
        self.layout = layout = place.layout
        self.account = Account(USER.pw_name, USER.pw_uid)
        self.client = Client(layout.bus_address, USER.pw_name)
        self._place, self._models = place, models
        self.camera = self._cast("camera", str(camera_from), layout.folder)
        self.camera.wait_until(lambda: self.camera.last_words() == "listening")
        sandbox.start_agent()
        self.start_daemon()

    def start_daemon(self):
        options = [str(USER.pw_uid), self.layout.folder, f"--models={self._models}", "--no-tape"]
        self.daemon = self._cast("daemon", *options)
        wait_for(self._has_agent, PATIENCE)
        self._heard = 0

    def forget_failures(self):
        """The agent registers again by itself."""
        self.daemon.stop()
        print(self.daemon.log.read_text())  # the next one overwrites it
        self.start_daemon()

    def enrol(self):
        self.seat(ENROLMENT)
        for _ in range(TRIES):
            with suppress(BusError):
                return self.client.enroll("usual", poses=1)
        return super().enrol()

    def verdicts(self):
        return re.findall(r"service='(\S+)' outcome=\S+ reason=(\S+)", self.daemon.log.read_text())

    def next_verdict(self, nudge=None):
        """`nudge` is repeated, since a locker drops keys while it starts or sulks."""
        deadline, due = time.monotonic() + PATIENCE, 0
        while len(self.verdicts()) <= self._heard:
            assert time.monotonic() < deadline, "the locker did not ask"
            if nudge and time.monotonic() > due:
                nudge()
                due = time.monotonic() + 12  # longer than any scan
            time.sleep(0.02)
        self._heard += 1
        return self.verdicts()[self._heard - 1]

    def wait_for_stripes(self, desktop):
        """Or for the verdict, if this process was starved for the whole scan."""
        wait_for(
            lambda: (desktop.screenshot() == 255).all(axis=2).mean() > 0.2 or self.verdicts(),
            PATIENCE,
        )

    def until(self, reason, nudge):
        """Returns the PAM service that got this verdict."""
        for _ in range(TRIES):
            service, given = self.next_verdict(nudge)
            if given == reason:
                return service
            assert given != "match"
            self.forget_failures()
        raise AssertionError(f"no scan ended as {reason}")

    def _cast(self, role, *arguments):
        return self._place.children.start(role, [sys.executable, CAST, role, *arguments])


def wait_until_unlocked(desktop):
    wait_for(lambda: not desktop.is_locked(), PATIENCE)


@pytest.mark.parametrize("locker", ["i3lock", "xsecurelock"])
def test_x11_with_the_camera_on_the_second_screen(locker, sandbox, place, models_dir):
    desktop, half = X11(sandbox, place), WIDTH // 2
    sandbox.run("xrandr", "--setmonitor", "eDP-1", f"{half}/0x{HEIGHT}/0+0+0", "screen")
    sandbox.run("xrandr", "--setmonitor", "DP-1", f"{half}/0x{HEIGHT}/0+{half}+0", "none")
    story = Story(sandbox, place, models_dir, camera_from=half)
    story.enrol()
    assert [look.screen for look in place.layout.store().looks(story.account)] == ["DP-1"]

    desktop.lock(locker)
    story.seat(PRINT)
    story.until("flat", desktop.press_enter)
    assert desktop.is_locked()
    story.seat(OWNER)
    story.until("match", desktop.press_enter)
    wait_until_unlocked(desktop)


def test_i3lock_takes_a_password_with_no_scan_or_under_the_stripes(sandbox, place, models_dir):
    desktop = X11(sandbox, place)
    story = Story(sandbox, place, models_dir)
    story.enrol()
    story.seat(PRINT)

    desktop.lock("i3lock")
    desktop.type(f"{PASSWORD}\n")
    wait_until_unlocked(desktop)
    assert story.verdicts() == []

    desktop.lock("i3lock")
    desktop.press_enter()
    story.wait_for_stripes(desktop)
    desktop.type(f"{PASSWORD}\n")
    wait_until_unlocked(desktop)
    assert story.next_verdict()[1] != "match"


def test_plasma_as_installed_unlocks_on_an_empty_enter(sandbox, place, models_dir):
    desktop = Plasma(sandbox, place)
    story = Story(sandbox, place, models_dir)
    story.enrol()
    desktop.lock()
    story.seat(PRINT)
    story.until("flat", desktop.press_enter)
    assert desktop.is_locked()
    story.seat(OWNER)
    assert story.until("match", desktop.press_enter) == "kde"
    wait_until_unlocked(desktop)


def test_plasma_hands_free(sandbox, place, models_dir):
    sandbox.use_hands_free_plasma()
    desktop = Plasma(sandbox, place)
    story = Story(sandbox, place, models_dir)
    story.enrol()

    def lock_and_settle():
        desktop.lock()
        time.sleep(lockers.SETTLING_SECONDS)

    story.seat(PRINT)
    locked = time.monotonic()
    desktop.lock()
    desktop.bring_up_the_prompt()
    verdict = story.next_verdict()
    if time.monotonic() - locked < lockers.SETTLING_SECONDS:  # not so on a starved machine
        assert verdict == ("kde-fingerprint", "just-locked")
    desktop.type(f"{PASSWORD}\n")
    wait_until_unlocked(desktop)

    story.forget_failures()
    lock_and_settle()
    desktop.bring_up_the_prompt()
    story.wait_for_stripes(desktop)
    desktop.type(f"{PASSWORD}\n")
    wait_until_unlocked(desktop)
    assert ("kde-fingerprint", "match") not in story.verdicts()

    story.seat(OWNER)
    for _ in range(TRIES):
        story.forget_failures()
        lock_and_settle()
        if story.next_verdict(desktop.wiggle) == ("kde-fingerprint", "match"):
            return wait_until_unlocked(desktop)
        desktop.type(f"{PASSWORD}\n")
        wait_until_unlocked(desktop)
    raise AssertionError("the owner was never recognised")


def test_gnome(sandbox, place, models_dir):
    desktop = Gnome(sandbox, place)
    story = Story(sandbox, place, models_dir)
    story.enrol()

    def scan():
        """A refusal leads to the password prompt."""
        story.forget_failures()
        desktop.lock()
        reason = story.next_verdict(desktop.press_enter)[1]
        if reason != "match":
            assert desktop.is_locked()
            desktop.give_password()
        wait_until_unlocked(desktop)
        return reason

    story.seat(PRINT)
    assert scan() != "match"
    story.forget_failures()
    desktop.lock()
    desktop.press_enter()
    story.wait_for_stripes(desktop)
    desktop.type(f"{PASSWORD}\n")
    wait_until_unlocked(desktop)
    story.seat(OWNER)
    assert any(scan() == "match" for _ in range(TRIES))


def test_gnome_enrols_before_its_extension_has_loaded(sandbox, place, models_dir):
    desktop = Gnome(sandbox, place, extension=False)
    desktop.leave_overview()
    story = Story(sandbox, place, models_dir)
    story.enrol()
    (look,) = place.layout.store().looks(story.account)

    as_user = SimpleNamespace(
        run=lambda *command: sandbox.run("env", "GSETTINGS_BACKEND=keyfile", *command).decode()
    )
    assert not (gnome.is_enabled(as_user) or gnome.is_loaded(as_user))
    gnome.enable(as_user)
    assert gnome.is_enabled(as_user)
    assert not gnome.are_extensions_barred(as_user)
    wait_for(lambda: gnome.is_loaded(as_user), PATIENCE)
    assert f'"{look.screen}"' in desktop.has_extension()


def test_swaylock_gets_no_scan_and_takes_the_password(sandbox, place, models_dir):
    X11(sandbox, place)  # only to enrol on
    story = Story(sandbox, place, models_dir)
    story.enrol()
    story.seat(OWNER)
    desktop = Sway(sandbox)
    agent = sandbox.start_agent()  # the newest is the one asked
    agent.wait_until(lambda: "registered" in agent.last_words())

    desktop.lock()
    assert story.next_verdict(desktop.press_enter) == ("swaylock", "no-agent")
    assert "can paint no screen" in story.daemon.last_words()
    desktop.type(f"{PASSWORD}\n")
    wait_until_unlocked(desktop)
