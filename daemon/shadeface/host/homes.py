"""Home folders that only the password can open. Logging in by face would leave them shut."""

import fcntl
import os
import struct
import sys
from contextlib import suppress
from pathlib import Path
from pwd import struct_passwd
from xml.etree import ElementTree

from shadeface.host.pam_files import PamFiles
from shadeface.host.pam_rules import walk
from shadeface.host.texts import read_text
from shadeface.uses import SERVICES, Use

# From linux/fs.h.
_GET_FLAGS = 2 << 30 | struct.calcsize("l") << 16 | ord("f") << 8 | 1
_ENCRYPTED = 0x800
_HOMED_UIDS = range(60001, 60514)


def home_lock(files: PamFiles, user: struct_passwd) -> str:
    """The name of what keeps this user's home shut, or empty."""
    root, name = files.root, user.pw_name
    modules = {rule.name for service in SERVICES[Use.LOG_IN] for rule in walk(files.stack(service))}
    mounts = (line.split() for line in (read_text(root / "proc/self/mounts") or "").splitlines())
    signs = {
        "eCryptfs": os.access(root / "home/.ecryptfs" / name, os.F_OK)
        or any(mount[1:3] == [user.pw_dir, "ecryptfs"] for mount in mounts),
        "systemd-homed": user.pw_uid in _HOMED_UIDS
        or os.access(root / f"var/lib/systemd/home/{name}.identity", os.F_OK),
        "fscrypt": _flags(root / user.pw_dir.lstrip("/")) & _ENCRYPTED,
        "pam_mount": "pam_mount" in modules and _is_a_volume(root, user),
        "pam_zfs_key": "pam_zfs_key" in modules,
    }
    return next((lock for lock, seen in signs.items() if seen), "")


def _flags(folder: Path) -> int:
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
        try:
            return int.from_bytes(fcntl.ioctl(descriptor, _GET_FLAGS, bytes(8))[:4], sys.byteorder)
        finally:
            os.close(descriptor)
    return 0


def _is_a_volume(root: Path, user: struct_passwd) -> bool:
    try:
        volumes = ElementTree.parse(root / "etc/security/pam_mount.conf.xml").iter("volume")
    except (OSError, ElementTree.ParseError):
        return True  # there is no telling
    for volume in volumes:
        place = volume.get("mountpoint", "~").replace("%(USER)", user.pw_name)
        is_theirs = volume.get("user", "*") in ("*", user.pw_name)
        if is_theirs and Path(user.pw_dir).is_relative_to(place.replace("~", user.pw_dir)):
            return True
    return False
