"""Setup's questions on what to use a face for, and its advice on each answer."""

from collections.abc import Collection, Iterator
from pwd import struct_passwd

from shadeface.cli.asking import agrees, say
from shadeface.cli.enable import KEYRING, why_no_log_in
from shadeface.configuration import Configuration
from shadeface.host.desktop import Desktop
from shadeface.host.pam_files import PamFiles
from shadeface.host.state import uses_on
from shadeface.uses import SERVICES, Use

_QUESTIONS = {
    Use.LOCK_SCREEN: "Unlock the screen by face?",
    Use.LOG_IN: "Log in by face?",
    Use.SUDO: "Use your face for sudo, after two taps of Ctrl?",
    Use.POLKIT: "And for the desktop's administrator dialogs (polkit), with the same taps?",
}
_COMMANDS = (Use.SUDO, Use.POLKIT)
_NO_KEYBOARD = "no physical keyboard was found for the two taps of Ctrl"
_NO_LOCK_SCREEN = "this desktop lets nothing show above its lock screen"


class Choice:
    def __init__(
        self,
        files: PamFiles,
        configuration: Configuration,
        user: struct_passwd,
        desktop: Desktop | None,
    ) -> None:
        self._files = files
        self._user = user
        self._desktop = desktop
        self._on = uses_on(files, configuration)
        self._lock_screen_is_dark = (
            desktop is not None
            and not desktop.can_light_lock_screen
            and user.pw_name not in configuration.infrared_only_users
        )

    def default(self) -> list[Use]:
        return self._on or [Use.LOCK_SCREEN]

    def ask(self, has_keyboard: bool) -> list[Use]:
        chosen = list(self._on)
        if chosen:
            say(f"Already on: {', '.join(chosen)}. `sudo shadeface disable` turns a use off.")
        installed = {*self._files.names()}
        for use in Use:
            if use in self._on or installed.isdisjoint(SERVICES[use]):
                continue
            if cause := self._obstacle(use, has_keyboard):
                say(f"{use} is not offered: {cause}.")
                continue
            if use is Use.LOG_IN:
                print()
                say(KEYRING)
            if agrees(_QUESTIONS[use], default=use is not Use.LOG_IN and not self._on):
                chosen.append(use)
        print()
        return chosen

    def how_to_use(self, on: Collection[Use], has_keyboard: bool) -> Iterator[str]:
        names = self._desktop.names if self._desktop else set()
        if Use.LOCK_SCREEN in on:
            if self._lock_screen_is_dark:
                yield f"The lock screen will need your password: {_NO_LOCK_SCREEN}."
            elif "gnome" in names:
                yield "To unlock, press a key and look at the screen."
            else:
                yield "To unlock, press Enter with no password, and look at the screen."
            if "hyprland" in names:
                yield "Hyprland first needs the layer rule in docs/desktops.md."
        if Use.LOG_IN in on:
            yield "To log in, give your name and look at the screen. On SDDM, press Enter too."
        if commands := " and ".join(use for use in _COMMANDS if use in on):
            yield (
                f"For {commands}, tap Ctrl twice and look at the screen."
                if has_keyboard
                else f"For {commands} you will need your password: {_NO_KEYBOARD}."
            )

    def _obstacle(self, use: Use, has_keyboard: bool) -> str:
        if use is Use.LOG_IN:
            return why_no_log_in(self._files, self._user)
        if use is Use.LOCK_SCREEN:
            return _NO_LOCK_SCREEN if self._lock_screen_is_dark else ""
        return "" if has_keyboard else _NO_KEYBOARD
