"""The store's key, as the daemon receives it."""

import os
import secrets
from pathlib import Path

from shadeface.files import write_atomically
from shadeface.store.cipher import KEY_BYTES

CREDENTIAL = Path(
    os.environ.get("CREDENTIALS_DIRECTORY", "/run/credentials/shadeface.service"), "key"
)


def read_key(path: Path) -> bytes:
    """Empty if there is none: the daemon then still answers, at once, that it cannot help."""
    try:
        return path.read_bytes()
    except OSError:
        return b""


def plain_key(path: Path) -> bytes:
    """Made on first use and kept unsealed: only for a store that is thrown away, as the demo's."""
    if not path.exists():
        write_atomically(path, secrets.token_bytes(KEY_BYTES), mode=0o600)
    return path.read_bytes()
