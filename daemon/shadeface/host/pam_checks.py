"""The doctor's checks of PAM, and of what else takes part in a log-in."""

from collections.abc import Iterator
from pwd import struct_passwd

from shadeface.configuration import Configuration
from shadeface.host import gnome, howdy
from shadeface.host.findings import SETUP, Finding, fault, ok, reinstall, warning
from shadeface.host.homes import home_lock
from shadeface.host.pam_files import PamFiles
from shadeface.host.pam_rules import FACE, evaded_checks, face_in, reports_success, walk
from shadeface.host.state import uses_on
from shadeface.host.wiring import services_for
from shadeface.uses import Use

_MODULE_FOLDERS = ("lib*/security", "lib/*/security", "usr/lib*/security", "usr/lib/*/security")


def check_pam(files: PamFiles, configuration: Configuration) -> list[Finding]:
    if not (uses := uses_on(files, configuration)):
        return [fault("pam", "Face log-in is not on for anything.", SETUP)]
    return list(_wiring_faults(files, configuration, uses)) or [
        ok("pam", f"on for {', '.join(uses)}")
    ]


def _wiring_faults(
    files: PamFiles, configuration: Configuration, uses: list[Use]
) -> Iterator[Finding]:
    again = f"sudo shadeface enable {' '.join(uses)}"
    stacks = {name: files.stack(name) for name in services_for(files, uses, configuration)}
    faces = {name: face for name, stack in stacks.items() if (face := face_in(stack))}
    if any(not _is_installed(files, face.module) for face in faces.values()):
        yield fault("pam", f"{FACE}.so is missing.", reinstall(files.root))
    for name in faces:
        if evaded := evaded_checks(stacks[name]):
            yield fault("pam", f"In {name}, a face gets round {evaded[0].name}.", again)
    if deaf := ", ".join(name for name in faces if not reports_success(stacks[name])):
        yield fault("pam", f"In {deaf}, the password does not end a pause.", again)
    for name in faces:
        if sum(rule.is_face for rule in walk(stacks[name])) > 1:
            yield fault("pam", f"{name} scans twice.", f"sudo shadeface disable && {again}")
    if left_out := ", ".join(name for name in stacks if name not in faces):
        yield warning("pam", f"No face is asked for by {left_out}.", again)


def _is_installed(files: PamFiles, module: str) -> bool:
    if module.startswith(("/", "[")):
        return (files.root / module.strip("[]").lstrip("/")).exists()
    return any(any(files.root.glob(f"{folder}/{module}")) for folder in _MODULE_FOLDERS)


def check_log_in(
    files: PamFiles, configuration: Configuration, user: struct_passwd
) -> Iterator[Finding]:
    if Use.LOG_IN not in uses_on(files, configuration):
        return
    if lock := home_lock(files, user):
        detail = f"A face cannot open this user's home folder, which {lock} keeps shut."
        yield fault("log-in", detail, "sudo shadeface disable log-in")
    elif "gdm-password" in files.names() and not gnome.is_on_for_greeter(files.root):
        yield fault("log-in", "GDM does not load the extension.", "sudo shadeface enable log-in")
    else:
        yield ok("log-in", "the home folder opens without the password")


def check_howdy(files: PamFiles) -> Finding:
    if howdy.is_on(files):
        return fault("howdy", "Howdy is on too, and accepts a photograph.", howdy.TURN_OFF)
    return ok("howdy", "not in use")
