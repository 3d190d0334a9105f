"""Run in the daemon's unit: what is within reach, before and after becoming the worker."""

import json
import os
import resource
import socket
import sys
from pathlib import Path

from shadeface.confinement import confine
from shadeface.store.key import CREDENTIAL

FILES = {
    "store": "/var/lib/shadeface/looks/1000.looks",
    "key": CREDENTIAL,
    "sealed key": "/var/lib/shadeface/key.cred",
    "shadow": "/etc/shadow",
    "keyboard": "/dev/input/event0",
    "terminal": "/dev/tty0",
    "screen": "/dev/fb0",
    "tpm": "/dev/tpmrm0",
    "disk": "/dev/vda",
}


def reachable():
    attempts = {name: lambda p=path: os.open(p, os.O_RDONLY) for name, path in FILES.items()}
    attempts["internet socket"] = socket.socket
    attempts["writing"] = Path("/var/lib/shadeface/written").touch
    attempts["root"] = lambda: os.setuid(0)
    found = []
    for name, attempt in attempts.items():
        try:
            attempt()
        except OSError:
            continue
        found.append(name)
    return found


if __name__ == "__main__":
    report = {"before": reachable()}
    confine("shadeface")
    report["after"] = reachable()
    report["core limit"] = resource.getrlimit(resource.RLIMIT_CORE)
    report["core filter"] = int(Path("/proc/self/coredump_filter").read_text(), 16)
    json.dump(report, sys.stdout)
