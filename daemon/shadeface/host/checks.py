"""Everything that `shadeface doctor` checks, causes before their effects."""

from collections.abc import Collection, Iterator
from pathlib import Path
from pwd import struct_passwd

from shadeface import models
from shadeface.bus.client import Client, NotSetUpError, Status
from shadeface.bus.connection import ACCESS_DENIED, FAILED, BusError
from shadeface.configuration import INFRARED_ONLY_WARNING, Configuration, ConfigurationError
from shadeface.errors import ModelError, ShadefaceError
from shadeface.host import gnome
from shadeface.host.attempt import explain
from shadeface.host.camera_checks import check_cameras
from shadeface.host.desktop import Desktop, agent_command, find_desktop
from shadeface.host.findings import SETUP, Finding, fault, ok, reinstall, skipped, warning
from shadeface.host.pam_checks import check_howdy, check_log_in, check_pam
from shadeface.host.pam_files import PamFiles
from shadeface.host.state import configuration_file, configuration_of, uses_on
from shadeface.uses import Use

_START = "sudo systemctl unmask shadeface && sudo systemctl restart shadeface"


def examine(root: Path, user: struct_passwd, client: Client) -> Iterator[Finding]:
    files, edit = PamFiles(root), f"sudoedit {configuration_file(root)}"
    try:
        configuration = configuration_of(root)
        yield ok("configuration", "valid")
    except ConfigurationError as error:
        configuration = Configuration()
        yield fault("configuration", str(error), edit)
    uses = uses_on(files, configuration)
    status, daemon = _ask_daemon(client)

    yield _check_models(root)
    yield daemon
    yield from check_cameras(root, configuration, status)
    desktop = find_desktop(root, user)
    if user.pw_name in configuration.infrared_only_users:
        yield warning("infrared only", INFRARED_ONLY_WARNING)
    else:
        yield _check_agent(root, status, desktop)
        yield _check_lock_screen(desktop, uses)
    if status:
        yield _check_keyboard(status, uses, edit)
        yield ok("looks", f"{status.looks} enrolled") if status.looks else _NOT_ENROLLED
        yield _PAUSED if status.paused else ok("attempts", f"last: {explain(status.last_reason)}")
    else:
        yield from (
            skipped(check, "needs the daemon") for check in ("keyboard", "looks", "attempts")
        )
    yield from check_pam(files, configuration)
    yield from check_log_in(files, configuration, user)
    yield check_howdy(files)


_NOT_ENROLLED = fault("looks", "No face is enrolled.", SETUP)
_PAUSED = fault(
    "attempts", "Paused after too many tries. Your password resumes it, as does setup.", SETUP
)


def _ask_daemon(client: Client) -> tuple[Status | None, Finding]:
    try:
        return client.status(), ok("daemon", "running")
    except NotSetUpError:
        return None, skipped("daemon", "needs the models")
    except BusError as error:
        if error.name == ACCESS_DENIED:
            raise
        cause = error.__cause__
        if isinstance(cause, BusError) and cause.name != FAILED:
            detail = "It does not start. `journalctl -u shadeface` says why."
            return None, fault("daemon", detail, _START)
        return None, fault("daemon", str(error), "journalctl -u shadeface -u shadeface-key")


def _check_models(root: Path) -> Finding:
    try:
        models.verify_all(root / models.SYSTEM_FOLDER.relative_to("/"))
    except ModelError as error:
        if isinstance(error.__cause__, PermissionError):
            return skipped("models", "only root can read them")
        if error.__cause__:
            return fault("models", "They are not installed.", SETUP)
        return fault("models", str(error), "sudo shadeface models")
    return ok("models", "their hashes are right")


def _check_agent(root: Path, status: Status | None, desktop: Desktop | None) -> Finding:
    if status is None:
        return skipped("agent", "needs the daemon")
    if status.agent:
        return ok("agent", "the screen in front can be lit")
    if desktop is None:
        return warning("agent", "This user is at no desktop, nor is a text console in front.")
    try:
        return fault("agent", "None is running on this desktop.", f"{agent_command(root)} &")
    except ShadefaceError as error:
        return fault("agent", str(error), reinstall(root))


def _check_lock_screen(desktop: Desktop | None, uses: Collection[Use]) -> Finding:
    check = "lock-screen"
    report = fault if Use.LOCK_SCREEN in uses else warning
    if desktop is None:
        return skipped(check, "this user is at no desktop")
    if not desktop.can_light_lock_screen:
        detail = "This desktop lets nothing show above its lock screen, so that needs the password."
        return warning(check, detail)
    if "hyprland" in desktop.names:
        return warning(check, "It works only with the layer rule in docs/desktops.md.")
    try:
        if not desktop.needs_extension or gnome.is_loaded(desktop):
            return ok(check, "this desktop can show the stripes there")
        if gnome.are_extensions_barred(desktop):
            return report(check, "GNOME's extensions are all switched off.", gnome.ALLOW_EXTENSIONS)
        if gnome.is_enabled(desktop):
            return report(check, "The extension loads at your next log-in.", "gnome-session-quit")
        return report(check, "The GNOME Shell extension is off.", SETUP)
    except ShadefaceError as error:
        return skipped(check, f"GNOME could not be asked: {error}")


def _check_keyboard(status: Status, uses: Collection[Use], edit: str) -> Finding:
    if status.keyboard:
        return ok("keyboard", "two taps of Ctrl can be read")
    if Use.SUDO not in uses and Use.POLKIT not in uses:
        return skipped("keyboard", "none can be trusted, but only sudo and polkit need one")
    detail = (
        "Each one could be typed on by a program, through a key remapper or the group `input`. "
        "Leave that group, or name the keyboard in virtual_keyboards."
    )
    return fault("keyboard", detail, edit)
