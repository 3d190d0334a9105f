"""Running the machine's own tools."""

import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from shadeface.errors import ShadefaceError

_SECONDS = 300


def run_program(command: Sequence[str | Path], **options: Any) -> str:
    """Returns its output. It gets no terminal, so one run as a user cannot type into root's."""
    name = Path(command[0]).name
    try:
        result = subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="replace",
            timeout=_SECONDS,
            start_new_session=True,
            **options,
        )
    except OSError as error:
        raise ShadefaceError(f"cannot run {name}: {error.strerror}") from error
    except subprocess.TimeoutExpired as error:
        raise ShadefaceError(f"{name} did not finish") from error
    if result.returncode:
        raise ShadefaceError(f"{name} failed: {' '.join(result.stderr.split())}")
    return str(result.stdout)
