"""A machine's PAM files as libpam finds them, or as they would be after some edits."""

from collections.abc import Mapping
from pathlib import Path
from typing import Self

from shadeface.host.pam_rules import Rule, parse
from shadeface.host.texts import read_text

FOLDER = "etc/pam.d"
_VENDOR_FOLDERS = ("usr/lib/pam.d", "usr/etc/pam.d")
_BACKUPS = ("~", ".bak", ".orig", "-old", "-new", "-dist", ".rpmnew", ".rpmsave", ".pacnew")

# New texts by their names in FOLDER. None deletes the file.
Edits = Mapping[str, str | None]


class PamFiles:
    def __init__(self, root: Path, edits: Edits | None = None) -> None:
        self.root = root
        self.folder = root / FOLDER
        self.edits = dict(edits or {})

    def edited(self, edits: Edits) -> Self:
        return type(self)(self.root, {**self.edits, **edits})

    def names(self) -> list[str]:
        """Of every service, the vendor's included."""
        folders = (self.root / folder for folder in (FOLDER, *_VENDOR_FOLDERS))
        paths = (path for folder in folders for path in folder.glob("[!.]*") if not path.is_dir())
        return sorted({path.name for path in paths if not path.name.endswith(_BACKUPS)})

    def own_text(self, name: str) -> str | None:
        """The administrator's file, which hides the vendor's."""
        if name in self.edits:
            return self.edits[name]
        path = self.folder / name
        if path.is_symlink() and (target := path.readlink()).is_absolute():
            path = self.root / target.relative_to("/")
        return read_text(path)

    def vendor_file(self, name: str) -> str | None:
        paths = (f"{folder}/{name}" for folder in _VENDOR_FOLDERS)
        return next((f"/{path}" for path in paths if (self.root / path).is_file()), None)

    def stack(self, service: str) -> list[Rule]:
        return self._rules(service, ()) or self._rules("other", ())

    def expand(self, rule: Rule, within: tuple[str, ...] = ()) -> list[Rule]:
        """What a jump counts: each rule of an include, but a substack as one."""
        if rule.control == "include":
            return self._rules(rule.module, within)
        if rule.control == "substack":
            return [rule._replace(substack=self._rules(rule.module, within))]
        return [rule]

    def _rules(self, name: str, within: tuple[str, ...]) -> list[Rule]:
        if name in within:
            return []
        rules = parse(self._text(name) or "")
        return [inner for rule in rules for inner in self.expand(rule, (*within, name))]

    def _text(self, name: str) -> str | None:
        name = name.removeprefix(f"/{FOLDER}/")
        if name.startswith("/"):
            return read_text(self.root / name.lstrip("/"))
        if (own := self.own_text(name)) is not None:
            return own
        vendor = self.vendor_file(name)
        return vendor and self._text(vendor)
