"""What a process has cost, as the kernel counts it."""

import ctypes
import os
import re
import subprocess
import tempfile
import time
from collections import Counter, defaultdict
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from bench.data import ROOT

_MAPPING = re.compile(r" (/.*)\n(?s:.*?)\nRss: +(\d+)(?s:.*?)\nAnonymous: +(\d+)")


class Run(NamedTuple):
    seconds: float
    cpu: float
    output: str


def cpu_seconds(pid):
    """Of all its threads, past and present."""
    clock = ctypes.c_int()
    if failure := ctypes.CDLL(None).clock_getcpuclockid(pid, ctypes.byref(clock)):
        raise OSError(failure, os.strerror(failure))
    return time.clock_gettime(clock.value)


def megabytes(pid, field):
    """`field` is VmRSS, or VmHWM for its peak."""
    return _status(Path(f"/proc/{pid}"), field) * 1024 / 1e6


def counted_twice(pids):
    """Megabytes of files, such as libpython, that are resident in more than one of them."""
    sizes = defaultdict(list)
    for pid in pids:
        own = Counter()
        for path, resident, private in _MAPPING.findall(Path(f"/proc/{pid}/smaps").read_text()):
            own[path] += int(resident) - int(private)
        for path, size in own.items():
            sizes[path].append(size)
    return sum(sum(each) - max(each) for each in sizes.values()) * 1024 / 1e6


def wake_ups(pid):
    return sum(_status(task, "voluntary_ctxt_switches") for task in _threads(pid))


def children_of(pid):
    return [
        int(child) for task in _threads(pid) for child in (task / "children").read_text().split()
    ]


def run(command, statuses=(0,), watch=lambda _pid: None):
    with tempfile.TemporaryFile("w+") as output:
        began = time.monotonic()
        with subprocess.Popen(command, stdout=output, stderr=output, cwd=ROOT) as process:
            watch(process.pid)
            _, status, usage = os.wait4(process.pid, 0)
        seconds = time.monotonic() - began
        output.seek(0)
        text = output.read()
    if os.waitstatus_to_exitcode(status) not in statuses:
        raise RuntimeError(f"{command[:4]} failed: {text[-500:]}")
    return Run(seconds, usage.ru_utime + usage.ru_stime, text)


def peak_of(command, statuses=(0,)):
    """The run, and its peak in megabytes. wait4 would give this process's, if that were higher."""
    peak = 0.0

    def watch(pid):
        nonlocal peak
        with suppress(TypeError):  # a process that has ended has no such field
            while True:
                peak = megabytes(pid, "VmHWM")
                time.sleep(0.02)

    return run(command, statuses, watch), peak


def _threads(pid):
    return Path(f"/proc/{pid}/task").iterdir()


def _status(folder, field):
    return int(re.search(rf"^{field}:\s*(\d+)", (folder / "status").read_text(), re.MULTILINE)[1])
