"""The scans that have failed since a user last got in. Too many pause face log-in."""

import json
from pathlib import Path
from typing import NamedTuple

from shadeface import fields
from shadeface.errors import MalformedInputError
from shadeface.files import write_atomically
from shadeface.obstacles import Obstacle, UnavailableError
from shadeface.reasons import Reason
from shadeface.store.looks import Account

MAX_MISSES = 5
MAX_UNJUDGED = 10
_MISSES = (Reason.STRANGER, Reason.FLAT, Reason.WRONG_LIGHT)


class _Count(NamedTuple):
    misses: int = 0
    unjudged: int = 0  # with a face in view


class Attempts:
    """A scan is a miss before any frame is judged, so no way of ending it early dodges that."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def is_paused(self, account: Account) -> bool:
        count = self._read(account)
        return count.misses >= MAX_MISSES or count.unjudged >= MAX_UNJUDGED

    def check(self, account: Account) -> None:
        if self.is_paused(account):
            raise UnavailableError(Obstacle.PAUSED)

    def charge(self, account: Account) -> None:
        self.check(account)
        misses, unjudged = self._read(account)
        self._write(account, _Count(misses + 1, unjudged))

    def settle(self, account: Account, reason: Reason) -> None:
        """Corrects the last charge, now that its scan has a verdict."""
        if reason is Reason.MATCH:
            self.clear(account)
        elif reason not in _MISSES:
            misses, unjudged = self._read(account)
            unjudged += reason is not Reason.NO_FACE
            self._write(account, _Count(max(misses - 1, 0), unjudged))

    def clear(self, account: Account) -> None:
        self._write(account, _Count())

    def _path(self, account: Account) -> Path:
        return self._folder / f"{account.uid:d}.json"

    def _read(self, account: Account) -> _Count:
        try:
            record = json.loads(self._path(account).read_bytes())
            return _Count(
                *(int(fields.number(record, key, "a count", 0, 1e9)) for key in _Count._fields)
            )
        except FileNotFoundError:
            return _Count()
        except (OSError, ValueError, MalformedInputError):
            return _Count(MAX_MISSES)  # until the password clears it

    def _write(self, account: Account, count: _Count) -> None:
        path = self._path(account)
        try:
            if any(count):
                self._folder.mkdir(mode=0o700, exist_ok=True)
                write_atomically(path, json.dumps(count._asdict()).encode(), mode=0o600)
            else:
                path.unlink(missing_ok=True)
        except OSError as error:
            cause = f"cannot write {str(path)!r}: {error.strerror}"
            raise UnavailableError(Obstacle.FAULT, cause) from error
