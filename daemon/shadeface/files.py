"""Writing a file so that a crash or a full disk leaves the old one, and reading within a limit."""

import errno
import glob
import os
import stat
import tempfile
from pathlib import Path

_DRAFT = ".draft-"


def write_atomically(path: Path, content: bytes, *, mode: int, replace: bool = True) -> None:
    """Without `replace`, raises FileExistsError rather than touch a file that is there."""
    discard_drafts(path.parent, f"{path.name}~")
    descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=f"{_DRAFT}{path.name}~")
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(content)
            file.flush()
            os.fchmod(descriptor, mode)
            os.fsync(descriptor)
        if replace:
            Path(draft).replace(path)
        else:
            path.hardlink_to(draft)
    finally:
        Path(draft).unlink(missing_ok=True)
    sync_folder(path.parent)


def discard_drafts(folder: Path, prefix: str = "") -> None:
    """Remove what writers left when they crashed."""
    for draft in folder.glob(f"{_DRAFT}{glob.escape(prefix)}*"):
        draft.unlink(missing_ok=True)


def sync_folder(folder: Path) -> None:
    """Make a rename or a removal in `folder` outlive a power cut."""
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def read_regular(path: Path, limit: int) -> bytes:
    """Raises OSError, at once, for a pipe, a device or a file of over `limit` bytes."""
    status = path.stat()  # merely opening a device can set it off
    if not stat.S_ISREG(status.st_mode):
        raise OSError(errno.EINVAL, "it is not a regular file")
    if status.st_size > limit:
        raise OSError(errno.EFBIG, f"it is larger than the limit of {limit} bytes")
    with os.fdopen(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb") as file:
        return file.read(status.st_size) or b""
