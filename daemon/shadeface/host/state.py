"""Which uses are on: those that the configuration names, and for which PAM asks the daemon."""

import re
from collections.abc import Collection
from pathlib import Path

from shadeface.configuration import SYSTEM_FILE, Configuration, read_configuration
from shadeface.host.pam_files import PamFiles
from shadeface.host.pam_rules import face_in
from shadeface.host.texts import read_text, replace_text
from shadeface.uses import SERVICES, Use


def configuration_file(root: Path) -> Path:
    return root / SYSTEM_FILE.relative_to("/")


def configuration_of(root: Path) -> Configuration:
    return read_configuration(configuration_file(root))


def is_wired(files: PamFiles, use: Use) -> bool:
    return any(face_in(files.stack(service)) for service in SERVICES[use])


def uses_on(files: PamFiles, configuration: Configuration) -> list[Use]:
    return [use for use in Use if use in configuration.uses and is_wired(files, use)]


def write_uses(root: Path, uses: Collection[Use]) -> None:
    """Keeps the administrator's comments and other keys."""
    import tomlkit

    configuration_of(root)  # a file with a mistake is left for its author to mend
    path = configuration_file(root)
    old = read_text(path) or ""
    text = old.removeprefix("\ufeff")
    if "uses" not in tomlkit.parse(text):  # it goes beside its explanation
        text = re.sub(r"(?m)^#uses = [^\r\n]*", "uses = []", text, count=1)
    document = tomlkit.parse(text)
    document["uses"] = [use.value for use in Use if use in uses]
    if (new := tomlkit.dumps(document)) != old:
        replace_text(path, new)
