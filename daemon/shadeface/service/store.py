"""Enrolled looks on disk: one file for each uid, which only the daemon's user can read."""

import base64
import json
import os
import reprlib
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from shadeface import fields
from shadeface.errors import MalformedInputError, ShadefaceError
from shadeface.files import sync_folder, write_atomically

FORMAT = 1
MAX_LOOKS = 5
MAX_NAME_LENGTH = 40
MAX_TEMPLATE_BYTES = 2 << 20
_MAX_FILE_BYTES = 3 * MAX_LOOKS * MAX_TEMPLATE_BYTES
_LAST_DATE = 2**35


class Account(NamedTuple):
    name: str
    uid: int


@dataclass(frozen=True)
class StoredLook:
    """Its colour half or its infrared half may be empty."""

    name: str
    camera: str
    enrolled: int  # seconds since 1970
    template: bytes  # opaque here: only the worker parses it
    infrared_camera: str = ""
    infrared_template: bytes = b""
    together: bool = False  # whether the two cameras could stream at once
    screen: str = ""  # the connector of the screen that the colour camera sits on


class StoreError(ShadefaceError):
    """An enrolment that cannot be read or changed as asked."""


class Store:
    def __init__(self, folder: Path, key: bytes) -> None:
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            status = folder.stat()
        except OSError as error:
            raise StoreError(f"cannot create {str(folder)!r}: {error.strerror}") from error
        if status.st_uid != os.geteuid() or status.st_mode & 0o077:
            raise StoreError(f"{str(folder)!r} must belong to the daemon's user, with mode 700")
        self._folder = folder

    def looks(self, account: Account) -> list[StoredLook]:
        path = self._path(account)
        try:
            with path.open("rb") as file:
                return _parse(json.loads(file.read(_MAX_FILE_BYTES)), account)
        except FileNotFoundError:
            return []
        except (OSError, ValueError, RecursionError, MalformedInputError) as error:
            raise StoreError(
                f"cannot use {str(path)!r}: {error} (`shadeface remove --all` discards it)"
            ) from error

    def check_room(self, account: Account, name: str) -> None:
        """Raises what `add` would, so that nobody sits through a scan for nothing."""
        if not (name.strip() and name.isprintable() and len(name) <= MAX_NAME_LENGTH):
            raise StoreError(
                f"a look's name must be 1 to {MAX_NAME_LENGTH} printable characters, "
                f"not {reprlib.repr(name)}"
            )
        if len(self._others(account, name)) >= MAX_LOOKS:
            raise StoreError(f"there are {MAX_LOOKS} looks already; remove one first")

    def add(self, account: Account, look: StoredLook) -> None:
        self.check_room(account, look.name)
        if not 0 < max(len(look.template), len(look.infrared_template)) <= MAX_TEMPLATE_BYTES:
            raise StoreError(f"a template must be of 1 to {MAX_TEMPLATE_BYTES} bytes")
        self._write(account, [*self._others(account, look.name), look])

    def remove(self, account: Account, name: str) -> None:
        others = self._others(account, name)
        if len(others) == len(self.looks(account)):
            raise StoreError(f"there is no look named {reprlib.repr(name)}")
        self._write(account, others)

    def remove_all(self, account: Account) -> None:
        self._write(account, [])

    def _others(self, account: Account, name: str) -> list[StoredLook]:
        return [look for look in self.looks(account) if look.name != name]

    def _path(self, account: Account) -> Path:
        return self._folder / f"{account.uid:d}.json"

    def _write(self, account: Account, looks: list[StoredLook]) -> None:
        path = self._path(account)
        entries = [
            {
                key: base64.b64encode(value).decode() if isinstance(value, bytes) else value
                for key, value in vars(look).items()
            }
            for look in looks
        ]
        record = {"format": FORMAT, "user": account.name, "looks": entries}
        try:
            if looks:
                write_atomically(path, json.dumps(record).encode(), mode=0o600)
            else:
                path.unlink(missing_ok=True)
                sync_folder(self._folder)
        except OSError as error:
            raise StoreError(f"cannot write {str(path)!r}: {error.strerror}") from error


def _template(entry: object, key: str) -> bytes:
    return base64.b64decode(str(fields.field(entry, key, "a look")), validate=True)


def _parse(record: object, account: Account) -> list[StoredLook]:
    where = "the enrolment"
    version = fields.field(record, "format", where)
    if version != FORMAT:
        raise MalformedInputError(f"format {reprlib.repr(version)} is not known, only {FORMAT}")
    if fields.field(record, "user", where) != account.name:  # a recycled uid inherits nothing
        raise MalformedInputError("it was enrolled for another account")
    return [
        StoredLook(
            str(fields.field(entry, "name", "a look")),
            str(fields.field(entry, "camera", "a look")),
            int(fields.number(entry, "enrolled", "a look", 0, _LAST_DATE)),
            _template(entry, "template"),
            str(fields.field(entry, "infrared_camera", "a look")),
            _template(entry, "infrared_template"),
            fields.field(entry, "together", "a look") is True,
            str(fields.field(entry, "screen", "a look")),
        )
        for entry in fields.items(record, "looks", where, MAX_LOOKS)
    ]
