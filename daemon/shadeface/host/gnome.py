"""Turning on the GNOME Shell extension, for a user and for GDM."""

import ast
from pathlib import Path

from shadeface.errors import ShadefaceError
from shadeface.host import SYSTEM_ROOT
from shadeface.host.desktop import Desktop
from shadeface.host.programs import run_program
from shadeface.host.texts import read_text, replace_text

EXTENSION = "shadeface@shadeface.org"
_SCHEMA, _PAINTER = "org.gnome.shell", "org.shadeface.Painter1"
ALLOW_EXTENSIONS = f"gsettings set {_SCHEMA} disable-user-extensions false"
_GREETER_FILE = "95-shadeface"
# Debian's GDM ignores the usual folder. Each has its command that compiles the settings.
_GREETER_FOLDERS = {
    "usr/share/gdm/dconf": ("/usr/share/gdm/generate-config",),
    "etc/dconf/db/gdm.d": ("dconf", "update"),
}


def is_loaded(desktop: Desktop) -> bool:
    answer = desktop.run(
        *("gdbus", "call", "--session", "--dest=org.freedesktop.DBus"),
        *("--object-path=/org/freedesktop/DBus", "--method=org.freedesktop.DBus.NameHasOwner"),
        _PAINTER,
    )
    return "true" in answer


def is_enabled(desktop: Desktop) -> bool:
    return EXTENSION in {*_listed(desktop, "enabled")} - {*_listed(desktop, "disabled")}


def are_extensions_barred(desktop: Desktop) -> bool:
    return "true" in desktop.run("gsettings", "get", _SCHEMA, "disable-user-extensions")


def enable(desktop: Desktop) -> None:
    """`gnome-extensions enable` refuses one that was installed after the Shell started."""
    for key, wanted in (("enabled", True), ("disabled", False)):
        if (EXTENSION in (names := _listed(desktop, key))) != wanted:
            names = [*names, EXTENSION] if wanted else [n for n in names if n != EXTENSION]
            desktop.run("gsettings", "set", _SCHEMA, f"{key}-extensions", repr(names))
    if not is_enabled(desktop):  # gsettings succeeds even when dconf cannot be reached
        raise ShadefaceError("GNOME's settings could not be changed")


def greeter_file(root: Path) -> Path | None:
    """Where GDM would read our setting; None if there is no such place."""
    folders = (root / folder for folder in _GREETER_FOLDERS)
    return next((folder / _GREETER_FILE for folder in folders if folder.is_dir()), None)


def is_on_for_greeter(root: Path) -> bool:
    path = greeter_file(root)
    return path is not None and any(EXTENSION in text for text in _greeter_lists(path.parent))


def switch_greeter(root: Path, *, on: bool) -> None:
    path = greeter_file(root)
    if path is None or (is_on_for_greeter(root) if on else not path.exists()):
        return
    if on and _greeter_lists(path.parent):
        raise ShadefaceError(
            f"GDM has its own list of extensions in {path.parent}: add {EXTENSION} to it"
        )
    replace_text(path, f"[org/gnome/shell]\nenabled-extensions=['{EXTENSION}']\n" if on else None)
    if root == SYSTEM_ROOT:
        run_program(_GREETER_FOLDERS[str(path.parent.relative_to(root))])


def _greeter_lists(folder: Path) -> list[str]:
    lines = (line for path in folder.iterdir() for line in (read_text(path) or "").splitlines())
    return [line for line in lines if line.startswith("enabled-extensions")]


def _listed(desktop: Desktop, key: str) -> list[str]:
    text = desktop.run("gsettings", "get", _SCHEMA, f"{key}-extensions")
    return list(ast.literal_eval(text.removeprefix("@as ")))
