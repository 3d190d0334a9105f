"""What the kernel says of a caller's process. Each raises OSError if it has gone."""

import os
from pathlib import Path


def terminal_of(pid: int) -> int:
    """The device number of its controlling terminal, or 0."""
    return _stat_field(pid, 7)


def start_of(pid: int) -> float:
    """Seconds after boot."""
    return _stat_field(pid, 22) / os.sysconf("SC_CLK_TCK")


def _stat_field(pid: int, number: int) -> int:
    """Numbered as in proc(5). The name, field 2, may hold anything."""
    after_name = Path(f"/proc/{pid:d}/stat").read_bytes().rpartition(b")")[2].split()
    return int(after_name[number - 3])
