"""Each desktop, started headless, with a way to see its pixels (H x W x 3, BGR) and to lock it."""

from pathlib import Path

import cv2
import numpy as np

from shadeface.simulation.demo.virtual_screen import HEIGHT, WIDTH, map_pixels, start_screen
from tests.support.processes import wait_for
from tests.system.desktops.sandbox import EXTENSION, PASSWORD, PATIENCE


class X11:
    def __init__(self, sandbox, place):
        self.sandbox = sandbox
        sandbox.environment["DISPLAY"] = start_screen(place.children, place.layout)
        self.pixels = map_pixels(place.layout.framebuffer)
        self._locker = None

    def screenshot(self):
        return self.pixels.copy()

    def lock(self, locker):
        before = self.screenshot()
        if locker == "i3lock":
            self._locker = self.sandbox.start(locker, locker, "--nofork", "--color=203040")
        elif locker == "xsecurelock":
            self._locker = self.sandbox.start(locker, locker, XSECURELOCK_SAVER="saver_blank")
        else:
            (self.sandbox.home / ".xscreensaver").write_text("mode: blank\nfade: False\n")
            self._locker = self.sandbox.start(locker, locker, "--no-splash")
            self._until_says("locking", "xscreensaver-command", "--lock")
        wait_for(lambda: (self.screenshot() != before).any(axis=2).mean() > 0.9, PATIENCE)

    def is_locked(self):
        if self._locker.name == "xscreensaver":  # it keeps running
            return b"screen locked" in self.sandbox.run("xscreensaver-command", "--time")
        return self._locker.process.poll() is None

    def type(self, text):
        self.sandbox.run("xdotool", "type", "--delay=150", text.replace("\n", "\r"))

    def press_enter(self):
        self.wiggle()  # brings up the prompt
        self.type("\n")

    def wiggle(self):
        for place in ("300", "310", "320"):
            self.sandbox.run("xdotool", "mousemove", place, "20", "sleep", "0.1")

    def _until_says(self, words, *command):
        wait_for(lambda: words.encode() in self.sandbox.run(*command, check=False), PATIENCE)


class Plasma(X11):
    """KWin on Wayland, shown in a window that fills the X screen."""

    def __init__(self, sandbox, place):
        super().__init__(sandbox, place)
        sandbox.start_session_bus()
        self._kwin = sandbox.start(
            "kwin",
            *("kwin_wayland", "--x11-display", sandbox.environment["DISPLAY"], "--socket=kwin"),
            *(f"--width={WIDTH}", f"--height={HEIGHT}", "--no-kactivities"),
            KWIN_COMPOSE="Q",
            XDG_MENU_PREFIX="plasma-",  # as in a session; without it, KWin finds no desktop file
            QT_QUICK_BACKEND="software",
        )
        sandbox.environment["WAYLAND_DISPLAY"] = "kwin"
        wait_for(lambda: "boolean" in self._screen_saver("GetActive"), PATIENCE)

    def lock(self):
        self._screen_saver("Lock")
        wait_for(lambda: self.is_locked() and self.screenshot().mean() > 20, PATIENCE)

    def bring_up_the_prompt(self):
        def shows_the_white_field():
            self.wiggle()
            return (self.screenshot() > 240).all(axis=2).mean() > 0.015

        wait_for(shows_the_white_field, PATIENCE)

    def is_locked(self):
        return "boolean true" in self._screen_saver("GetActive")

    def _screen_saver(self, method):
        name = "org.freedesktop.ScreenSaver"
        return self.sandbox.call(name, "/ScreenSaver", f"{name}.{method}")


class Gnome(X11):
    """GNOME Shell on Wayland, shown in a window that fills the X screen. GDM is a mock."""

    def __init__(self, sandbox, place, mode="user", extension=True):
        super().__init__(sandbox, place)
        sandbox.start_session_bus()
        self._gdm = sandbox.start("gdm", "python3", "-c", _read("mock_gdm.py"))
        self._gdm.wait_until(lambda: self._gdm.last_words() == "ready")
        settings = sandbox.home / ".config/glib-2.0/settings"
        sandbox.run("mkdir", "-p", settings)
        sandbox.run("touch", settings / "keyfile")  # so that it is the user's
        (settings / "keyfile").write_text(
            f"[org/gnome/shell]\nenabled-extensions={[EXTENSION] * extension}\n"
            "welcome-dialog-last-shown-version='999'\n"
            f"[org/gnome/desktop/interface]\nenable-animations={str(not extension).lower()}\n"
        )
        self._shell_process = sandbox.start(
            "gnome-shell",
            *("gnome-shell", "--wayland", "--nested", "--no-x11", "--sm-disable"),
            *("--wayland-display=gnome", f"--mode={mode}"),
            GSETTINGS_BACKEND="keyfile",
            LIBGL_ALWAYS_SOFTWARE="1",
            MUTTER_DEBUG_DUMMY_MODE_SPECS=f"{WIDTH}x{HEIGHT}",
            XDG_SESSION_ID="c1",
        )
        sandbox.environment["WAYLAND_DISPLAY"] = "gnome"
        wait_for(self.has_extension if extension else self._has_started, PATIENCE)

    def has_extension(self):
        name = "org.shadeface.Painter1"
        return self.sandbox.call(name, "/org/shadeface/Painter1", f"{name}.Screens")

    def leave_overview(self):
        """A session starts there, and it shows every window small."""
        self._shell("Set", "variant:boolean:false")
        wait_for(lambda: "boolean false" in self._shell("Get"), PATIENCE)

    def _has_started(self):
        return "GNOME Shell started" in self._shell_process.log.read_text(errors="replace")

    def _shell(self, method, *value):
        return self.sandbox.call(
            *("org.gnome.Shell", "/org/gnome/Shell", f"org.freedesktop.DBus.Properties.{method}"),
            *("string:org.gnome.Shell", "string:OverviewActive", *value),
        )

    def lock(self):
        self._prompts_before = self._prompts()
        self._screen_saver("Lock")
        wait_for(self.is_locked, PATIENCE)

    def give_password(self):
        wait_for(lambda: self._prompts() > self._prompts_before, PATIENCE)
        self.type(f"{PASSWORD}\n")

    def _prompts(self):
        return self._gdm.log.read_text().count("asked")

    def is_locked(self):
        return "boolean true" in self._screen_saver("GetActive")

    def _screen_saver(self, method):
        name = "org.gnome.ScreenSaver"
        return self.sandbox.call(
            "org.gnome.Shell.ScreenShield", "/org/gnome/ScreenSaver", f"{name}.{method}"
        )


class Sway:
    """Its second screen stands on its side, at a scale of 1.5."""

    SCREENS = ("HEADLESS-1", "HEADLESS-2")

    def __init__(self, sandbox):
        self.sandbox = sandbox
        (sandbox.home / "sway.conf").write_text(
            f"xwayland disable\nswaybg_command -\noutput * mode {WIDTH}x{HEIGHT}\n"
            "output HEADLESS-2 transform 90 scale 1.5\n"
        )
        sandbox.start(
            *("sway", "sway", "--config", sandbox.home / "sway.conf"),
            WLR_BACKENDS="headless",
            WLR_HEADLESS_OUTPUTS="2",
            WLR_RENDERER="pixman",
            WLR_LIBINPUT_NO_DEVICES="1",
        )
        sandbox.environment["WAYLAND_DISPLAY"] = "wayland-1"
        wait_for(lambda: sandbox.run("grim", "-o", self.SCREENS[1], "-", check=False), PATIENCE)

    def screenshot(self, screen=SCREENS[0]):
        picture = self.sandbox.run("grim", "-o", screen, "-t", "ppm", "-")
        return cv2.imdecode(np.frombuffer(picture, np.uint8), cv2.IMREAD_COLOR)

    def lock(self):
        self._locker = self.sandbox.start("swaylock", "swaylock", "--color=203040")
        wait_for(
            lambda: (self.screenshot() == (0x40, 0x30, 0x20)).all(axis=2).mean() > 0.5, PATIENCE
        )

    def is_locked(self):
        return self._locker.process.poll() is None

    def type(self, text):
        self.sandbox.run("wtype", "-s", "500", text)  # the new keyboard takes a moment to be seen

    def press_enter(self):
        self.type("\n")


def _read(name):
    return Path(__file__).with_name(name).read_text()
