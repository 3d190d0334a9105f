"""Howdy, which admits a photograph and would take the camera first. It has a switch of its own."""

import re
from pathlib import Path

from shadeface.errors import ShadefaceError
from shadeface.host.pam_files import PamFiles
from shadeface.host.pam_rules import Rule, walk
from shadeface.host.texts import read_text, replace_text

TURN_OFF, TURN_ON = "sudo howdy disable 1", "sudo howdy disable 0"
_FOLDERS = (
    *("etc/howdy", "usr/local/etc/howdy"),
    *("lib/security/howdy", "usr/lib/security/howdy", "usr/lib64/security/howdy"),
)
_SWITCH = re.compile(r"^(disabled[ \t]*[=:][ \t]*)(\w+)", re.MULTILINE)


def is_on(files: PamFiles) -> bool:
    switches = [value.lower() for _, _, value in _settings(files.root)]
    is_off = bool(switches) and {*switches} <= {"true", "yes", "on", "1"}
    return not is_off and bool(_rules(files))


def turn_off(files: PamFiles) -> None:
    if any(rule.can_refuse for rule in _rules(files)):
        raise ShadefaceError("a PAM file requires Howdy, so turning it off would lock you out")
    if not (settings := _settings(files.root)):
        raise ShadefaceError(f"Howdy's settings were not found; try `{TURN_OFF}`")
    for path, text, _ in settings:
        replace_text(path, _SWITCH.sub(r"\1true", text, count=1))


def _rules(files: PamFiles) -> list[Rule]:
    """Version 3 is a module, and version 2 a script for pam_python."""
    rules = (rule for name in files.names() for rule in walk(files.stack(name)))
    return [rule for rule in rules if rule.name == "pam_howdy" or "/howdy/" in rule.arguments]


def _settings(root: Path) -> list[tuple[Path, str, str]]:
    """Each file, its text and the switch's value."""
    paths = (root / folder / "config.ini" for folder in _FOLDERS)
    texts = ((path, read_text(path) or "") for path in paths)
    return [(path, text, found[2]) for path, text in texts if (found := _SWITCH.search(text))]
