"""Other people's settings files, read and rewritten with every byte that is not ours kept."""

import os
import stat
from pathlib import Path

from shadeface.errors import ShadefaceError


def read_text(path: Path) -> str | None:
    try:
        return os.fsdecode(path.read_bytes())
    except OSError:
        return None


def replace_text(path: Path, text: str | None) -> None:
    """None deletes the file."""
    from shadeface.files import write_atomically  # `status` only reads, and must start quickly

    try:
        if text is None:
            path.unlink(missing_ok=True)
        else:
            mode = stat.S_IMODE(path.stat().st_mode) if path.exists() else 0o644
            write_atomically(path.resolve(), os.fsencode(text), mode=mode)
    except OSError as error:
        raise ShadefaceError(f"cannot change {str(path)!r}: {error.strerror}") from error
