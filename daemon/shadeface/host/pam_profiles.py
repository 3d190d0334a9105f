"""Debian's way of wiring PAM: profiles that pam-auth-update merges into common-auth."""

import os
import shutil
import tempfile
from pathlib import Path

from shadeface.host import SYSTEM_ROOT
from shadeface.host.pam_files import FOLDER, Edits, PamFiles
from shadeface.host.pam_rules import FACE
from shadeface.host.programs import run_program

SHARED_FILE = "common-auth"
PROFILES = ("shadeface", "shadeface-succeeded")
_TOOL = Path("/usr/sbin/pam-auth-update")
_PROFILE_FOLDER, _STATE_FOLDER = "usr/share/pam-configs", "var/lib/pam"
_FORGETFUL_DEBCONF = """\
Config: answers
Templates: questions

Name: answers
Driver: File
Filename: {folder}/answers

Name: questions
Driver: File
Filename: {folder}/questions
"""


def is_managed(root: Path) -> bool:
    return _TOOL.exists() and all((root / f).is_dir() for f in (_PROFILE_FOLDER, _STATE_FOLDER))


def is_in_shared_file(files: PamFiles) -> bool:
    has_file = files.own_text(SHARED_FILE) is not None
    return has_file and any(rule.name == FACE for rule in files.stack(SHARED_FILE))


def switch(root: Path, *, on: bool) -> None:
    """Where the common files were edited by hand, it succeeds and changes nothing."""
    command = [_TOOL, "--enable" if on else "--disable", *PROFILES]
    environment = os.environ | {"DEBIAN_FRONTEND": "noninteractive"}
    if root == SYSTEM_ROOT:
        run_program(command, env=environment)
        return
    with tempfile.TemporaryDirectory() as folder:
        settings = Path(folder, "debconf.conf")
        settings.write_text(_FORGETFUL_DEBCONF.format(folder=folder))
        run_program([*command, "--root", root], env=environment | {"DEBCONF_SYSTEMRC": settings})


def rehearse(files: PamFiles) -> Edits | None:
    """What enabling would write, tried on a copy; None if disabling would not undo just that."""
    profiles = (files.root / _PROFILE_FOLDER / profile for profile in PROFILES)
    if not (is_managed(files.root) and all(profile.exists() for profile in profiles)):
        return None
    with tempfile.TemporaryDirectory() as folder:
        copy = PamFiles(Path(folder))
        for part in (FOLDER, _PROFILE_FOLDER, _STATE_FOLDER):
            shutil.copytree(files.root / part, copy.root / part, ignore_dangling_symlinks=True)
        before = _common_texts(copy)
        switch(copy.root, on=True)
        enabled = _common_texts(copy)
        if not is_in_shared_file(files):
            switch(copy.root, on=False)
            if _common_texts(copy) != before:
                return None
    return enabled


def _common_texts(files: PamFiles) -> Edits:
    return {name: files.own_text(name) for name in files.names() if name.startswith("common-")}
