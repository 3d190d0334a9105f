"""Encrypts the plain files of format 1, once.

Anyone who can write to the disk can make a plain file. So they are taken only into a store that has
no encrypted looks yet, and a ticket that needs the key lets an interrupted run finish.
"""

import hashlib
import logging
import os
from pathlib import Path

from shadeface.errors import MalformedInputError
from shadeface.files import read_regular, sync_folder, write_atomically
from shadeface.store import cipher, store_format
from shadeface.store.store_format import MAX_FILE_BYTES, Account

PLAIN, ENCRYPTED = ".json", ".looks"
_TICKET = "migrating"
_log = logging.getLogger(__name__)


def migrate(folder: Path, key: bytes) -> dict[Path, str]:
    """Returns the plain files that are left, each with the reason."""
    left: dict[Path, str] = {}
    found: dict[Path, bytes] = {}
    for path in sorted(folder.glob(f"*{PLAIN}")):
        try:
            if path.stem.isdecimal():
                found[path] = read_regular(path, MAX_FILE_BYTES)
        except OSError as error:
            left[path] = str(error.strerror)
    try:
        admitted = _admitted(folder, key, found)
        for path, content in found.items():
            try:
                if path not in admitted:
                    raise MalformedInputError("it is not encrypted, and came after the upgrade")
                _encrypt(path, content, key)
            except MalformedInputError as error:
                left[path] = str(error)
        (folder / _TICKET).unlink(missing_ok=True)
    except OSError as error:
        reason = f"it cannot be encrypted yet: {error.strerror}"
        return {path: reason for path in found if path.exists()} | left
    return left


def _admitted(folder: Path, key: bytes, found: dict[Path, bytes]) -> set[Path]:
    ticket, header = folder / _TICKET, _TICKET.encode()
    digests = {
        path: hashlib.sha256(os.fsencode(path.name) + content).hexdigest().encode()
        for path, content in found.items()
    }
    if found and not any(folder.glob(f"*{ENCRYPTED}")):
        listing = b" ".join(digests.values())
        write_atomically(ticket, cipher.encrypt(key, header, listing), mode=0o600)
        return set(found)
    try:
        listed = cipher.decrypt(key, header, read_regular(ticket, MAX_FILE_BYTES)).split()
    except (FileNotFoundError, MalformedInputError):
        return set()
    return {path for path, digest in digests.items() if digest in listed}


def _encrypt(path: Path, content: bytes, key: bytes) -> None:
    user, looks = store_format.decode_format_1(content)
    target = path.with_suffix(ENCRYPTED)
    if not target.exists():  # or else an interrupted run got this far
        account = Account(user, int(path.stem))
        encrypted = store_format.encode(looks, account, store_format.FORMAT_1_MODEL, key)
        write_atomically(target, encrypted, mode=0o600)
    _wipe(path)
    _log.info("encrypted the looks of user=%r", user)


def _wipe(path: Path) -> None:
    """Unlinked first, so that a crash cannot leave a file of zeros."""
    with path.open("r+b", buffering=0) as file:
        path.unlink()
        sync_folder(path.parent)
        status = os.fstat(file.fileno())
        if status.st_nlink == 0:  # another link is somebody's backup
            file.write(bytes(status.st_size))
            os.fsync(file.fileno())
