"""Enrolled looks on disk: one encrypted file for each uid, in a folder of the daemon's user."""

import logging
import os
import reprlib
from pathlib import Path

from shadeface import models
from shadeface.errors import MalformedInputError, ShadefaceError
from shadeface.files import discard_drafts, read_regular, sync_folder, write_atomically
from shadeface.store import store_format
from shadeface.store.cipher import KEY_BYTES
from shadeface.store.migration import ENCRYPTED, PLAIN, migrate
from shadeface.store.store_format import MAX_FILE_BYTES, MAX_LOOKS, MAX_TEMPLATE_BYTES
from shadeface.store.store_format import Account as Account
from shadeface.store.store_format import StoredLook as StoredLook

MAX_NAME_LENGTH = 40
_NO_KEY = "the key is not available (`journalctl -u shadeface-key` says why)"
_log = logging.getLogger(__name__)


class StoreError(ShadefaceError):
    """An enrolment that cannot be read or changed as asked."""


class Store:
    def __init__(self, folder: Path, key: bytes) -> None:
        """Without a proper key it can only tell who is not enrolled, and discard looks."""
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            status = folder.stat()
            if status.st_uid != os.geteuid() or status.st_mode & 0o077:
                raise StoreError(f"{str(folder)!r} must belong to the daemon's user, with mode 700")
            discard_drafts(folder)
        except OSError as error:
            raise StoreError(f"cannot prepare {str(folder)!r}: {error.strerror}") from error
        self._folder = folder
        self._key = key
        if len(key) != KEY_BYTES:
            _log.error("no face can be used: %s", _NO_KEY)
            return
        for path, reason in migrate(folder, key).items():
            _log.warning("%s", _unusable(path, reason))

    def looks(self, account: Account) -> list[StoredLook]:
        path, plain = self._path(account), self._path(account, PLAIN)
        try:
            if not path.exists() and plain.exists():  # as after an upgrade on a full disk
                self._check_key()
                if reason := migrate(self._folder, self._key).get(plain):
                    raise _unusable(plain, reason)
            data = read_regular(path, MAX_FILE_BYTES)
            self._check_key()
            return store_format.decode(data, account, models.EMBEDDER.sha256, self._key)
        except FileNotFoundError:
            return []
        except OSError as error:
            raise _unusable(path, error.strerror) from error
        except MalformedInputError as error:
            raise _unusable(path, error) from error

    def check_room(self, account: Account, name: str) -> None:
        """Raises what `add` would, so that nobody sits through a scan for nothing."""
        if not (name.strip() and name.isprintable() and len(name) <= MAX_NAME_LENGTH):
            raise StoreError(
                f"a look's name must be 1 to {MAX_NAME_LENGTH} printable characters, "
                f"not {reprlib.repr(name)}"
            )
        self._check_key()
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

    def _check_key(self) -> None:
        if len(self._key) != KEY_BYTES:
            raise StoreError(f"cannot use {str(self._folder)!r}: {_NO_KEY}")

    def _path(self, account: Account, suffix: str = ENCRYPTED) -> Path:
        return self._folder / f"{account.uid:d}{suffix}"

    def _write(self, account: Account, looks: list[StoredLook]) -> None:
        path = self._path(account)
        try:
            if looks:
                data = store_format.encode(looks, account, models.EMBEDDER.sha256, self._key)
                write_atomically(path, data, mode=0o600)
            else:
                self._path(account, PLAIN).unlink(missing_ok=True)
                path.unlink(missing_ok=True)
                sync_folder(self._folder)
        except OSError as error:
            raise StoreError(f"cannot write {str(path)!r}: {error.strerror}") from error


def _unusable(path: Path, reason: object) -> StoreError:
    return StoreError(f"cannot use {str(path)!r}: {reason} (`shadeface remove --all` discards it)")
