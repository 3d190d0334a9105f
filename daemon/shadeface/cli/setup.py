"""Get the models, enrol your face, prove one scan, and only then turn face log-in on.

The screen flashes. Running it again keeps your look, and what is on.
The exit status is 1 if it stopped short, or a use that you chose was left off.
"""

import argparse
import time
from collections.abc import Callable
from pathlib import Path

from shadeface import models
from shadeface.cli import choosing, enable
from shadeface.cli.asking import agrees, say
from shadeface.cli.enroll import POSES
from shadeface.cli.main import main
from shadeface.cli.running import (
    account_of,
    add_daemon_arguments,
    add_root_argument,
    client_for,
    require_root,
)
from shadeface.errors import ShadefaceError
from shadeface.host import SYSTEM_ROOT, gnome, howdy
from shadeface.host.desktop import Desktop, agent_command, find_desktop
from shadeface.host.pam_files import PamFiles
from shadeface.host.programs import run_program
from shadeface.host.state import configuration_of
from shadeface.uses import Use

_AGENT_SECONDS = 10
_EXTENSION_SECONDS = 1
_DECLINED, _INTERRUPTED = 1, 130


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--yes", action="store_true", help="ask nothing, and accept the flashing")
    parser.add_argument(
        "--use",
        action="append",
        choices=enable.NAMES,
        metavar="USE",
        help=f"one of {', '.join(Use)}; may be repeated (default: ask, or with --yes lock-screen)",
    )
    parser.add_argument("--again", action="store_true", help="enrol even if you have a look")
    parser.add_argument("--camera", default="", help="as `shadeface cameras` names it")
    parser.add_argument("--poses", type=int, choices=POSES, help="as for `shadeface enroll`")
    parser.add_argument(
        "--models-from", type=Path, metavar="DIR", help="copy the models, and download nothing"
    )
    parser.add_argument(
        "--howdy",
        choices=["off", "keep"],
        help="what to do with Howdy, if it is on (default: ask, or with --yes keep)",
    )
    add_daemon_arguments(parser)
    add_root_argument(parser)


def run(args: argparse.Namespace) -> int:
    require_root(args)
    setup = _Setup(args)
    say(
        f"Setting up face log-in for {setup.user.pw_name}. It works by flashing stripes on the "
        "screen. Your password keeps working, and nothing is turned on until a scan succeeds."
    )
    try:
        setup.prepare()
        setup.enrol()
        setup.prove()
    except ShadefaceError as error:
        print()
        say(f"Setup stopped, and turned nothing on: {error}")
        return 1
    return 0 if setup.turn_on() else 1


class _Setup:
    def __init__(self, args: argparse.Namespace) -> None:
        self._args = args
        self._root: Path = args.root
        self._ask = not args.yes
        self.user = account_of(args)
        self._configuration = configuration_of(self._root)
        self._desktop = find_desktop(self._root, self.user)
        self._client = client_for(args)
        self._files = PamFiles(self._root)
        self._still_to_do: list[str] = []

    def prepare(self) -> None:
        _heading(1, "Getting ready")
        models.install(self._root / models.SYSTEM_FOLDER.relative_to("/"), self._args.models_from)
        say("in place", "Models:  ")
        if self._root == SYSTEM_ROOT:
            run_program(["systemctl", "enable", "--now", "shadeface.service"])
        status = self._client.status()
        say("running", "Daemon:  ")
        if camera := self._args.camera or status.camera:
            say(camera, "Camera:  ")
        elif not status.looks:
            raise ShadefaceError("no camera can be used. `shadeface cameras` says why.")
        elif not self._args.again:
            raise ShadefaceError(
                "the camera that enrolled your face cannot be used now. `shadeface cameras` says "
                "why, and with --again, setup enrols you on another."
            )
        if self.user.pw_name not in self._configuration.infrared_only_users:
            self._prepare_desktop()
            if not status.agent:
                self._start_agent()
            say("ready to show the stripes", "Screen:  ")

    def enrol(self) -> None:
        _heading(2, "Enrolling your face")
        status = self._client.status()
        if status.paused:
            self._client.resume()
        if status.looks and not self._args.again:
            say("You are enrolled already, and that is kept. With --again, setup enrols anew.")
            return
        options = [f"--camera={self._args.camera}", *([] if self._ask else ["--yes"])]
        if self._args.poses:
            options.append(f"--poses={self._args.poses}")
        while outcome := self._run("enroll", *options):
            if outcome == _DECLINED or not self._tries_again():
                raise ShadefaceError("no face was enrolled.")

    def prove(self) -> None:
        _heading(3, "Proving that it recognises you")
        if self._ask and not agrees("The screen will flash for a second. Ready?", default=True):
            raise ShadefaceError("no scan was made.")
        while self._run("test"):
            if not self._tries_again():
                raise ShadefaceError(
                    "the scan failed. Try in dimmer light, closer to the screen, or enrol anew "
                    "with `sudo shadeface setup --again`."
                )
            if self._client.status().paused:
                self._client.resume()

    def turn_on(self) -> bool:
        _heading(4, "Turning it on")
        choice = choosing.Choice(self._files, self._configuration, self.user, self._desktop)
        has_keyboard = self._client.status().keyboard
        named = [Use(name) for name in self._args.use or ()]
        uses = named or (choice.ask(has_keyboard) if self._ask else choice.default())
        on = enable.turn_on(self._root, self.user, uses, ask=self._ask)
        if not on:
            say("You are enrolled. `sudo shadeface enable` turns a use on later.")
            return False
        self._offer_howdy_off()
        if self._ask and has_keyboard and Use.SUDO in on:
            self._try_gesture()

        print("\nDone.")
        if Use.LOG_IN in named and Use.LOG_IN in on:
            say(enable.KEYRING, "- ")
        for line in [*choice.how_to_use(on, has_keyboard), *self._still_to_do]:
            say(line, "- ")
        say("If anything fails, type your password, then run `shadeface doctor`.", "- ")
        return {*uses} <= {*on}

    def _prepare_desktop(self) -> None:
        desktop = self._desktop
        if desktop and not desktop.has_autostart:
            self._still_to_do.append(
                f"Have your window manager run {agent_command(self._root)} when it starts."
            )
        if desktop and desktop.needs_extension and (step := _enable_extension(desktop)):
            self._still_to_do.append(step)

    def _start_agent(self) -> None:
        where = f"Run setup at the machine, on {self.user.pw_name}'s desktop or a text console."
        if self.user.pw_uid == 0:
            where += " To set it up for another user, add --user NAME."
        if self._desktop is None:
            raise ShadefaceError(f"the screen cannot be lit. {where}")
        command = agent_command(self._root)
        self._desktop.start(command)
        seconds = _AGENT_SECONDS * self._configuration.patience
        if not _soon(lambda: self._client.status().agent, seconds):
            raise ShadefaceError(
                f"the agent cannot light the screen. {where} Running {command} shows why."
            )

    def _offer_howdy_off(self) -> None:
        if not howdy.is_on(self._files):
            return
        print()
        say("Howdy is on too. It accepts a photograph, and would be asked before shadeface.")
        if self._args.howdy or not self._ask:
            agreed = self._args.howdy == "off"
        else:
            agreed = agrees("Turn Howdy off?", default=True)
        if not agreed:
            self._still_to_do.append(f"Howdy is still on. `{howdy.TURN_OFF}` turns it off.")
            return
        try:
            howdy.turn_off(self._files)
            say(f"Howdy is off. `{howdy.TURN_ON}` turns it on again.")
        except ShadefaceError as error:
            self._still_to_do.append(f"Howdy is still on: {error}.")

    def _try_gesture(self) -> None:
        if self._root != SYSTEM_ROOT:  # the test goes through the running system's PAM
            return
        print()
        if agrees("Try the gesture for sudo now? The screen will flash.", default=True):
            while self._run("test", "--service=sudo"):
                if not self._tries_again():
                    self._still_to_do.append(
                        "The gesture has not worked yet. `shadeface test --service sudo` tries it."
                    )
                    return

    def _tries_again(self) -> bool:
        return self._ask and agrees("Try again?", default=True)

    def _run(self, *command: str) -> int:
        bus = [] if self._args.bus is None else [f"--bus={self._args.bus}"]
        status = main([*command, f"--user={self.user.pw_name}", *bus])
        if status == _INTERRUPTED:
            raise KeyboardInterrupt
        return status


def _enable_extension(desktop: Desktop) -> str:
    """Returns what is left for the user to do."""
    try:
        gnome.enable(desktop)
        if gnome.are_extensions_barred(desktop):
            return (
                "GNOME's extensions are all switched off, and its lock screen needs ours. "
                f"Run `{gnome.ALLOW_EXTENSIONS}`, then log out and in again."
            )
        if _soon(lambda: gnome.is_loaded(desktop), _EXTENSION_SECONDS):
            return ""
    except ShadefaceError as error:
        return f"Log in again, and run `gnome-extensions enable {gnome.EXTENSION}` ({error})."
    return "Log out and in again: only then does GNOME load what lights its lock screen."


def _heading(number: int, title: str) -> None:
    print(f"\n[{number}/4] {title}", flush=True)


def _soon(condition: Callable[[], bool], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while not (met := condition()) and time.monotonic() < deadline:
        time.sleep(0.1)
    return met
