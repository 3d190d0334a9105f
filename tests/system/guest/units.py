"""The daemon's packaged units in a guest, running the checkout's code."""

from contextlib import contextmanager
from shlex import quote

from tests.support.project import ROOT
from tests.system.guest.machine import CHECKOUT, PYTHON

_UNITS = "/run/systemd/system"
_NAMES = "shadeface.service shadeface-key.service"
_POLICY = "/etc/dbus-1/system.d/org.shadeface.Daemon1.conf"


@contextmanager
def installed_units(guest):
    """Nothing is started. Afterwards the daemon's state is deleted too."""
    for name in _NAMES.split():
        unit = (ROOT / f"packaging/systemd/{name}.in").read_text()
        unit = unit.replace("@LIBDIR@/shadeface-daemon", f"{PYTHON} -m shadeface.service")
        unit = unit.replace("@LIBDIR@/shadeface-key", f"{PYTHON} -m shadeface.store.sealing")
        unit += "\n[Service]\nTimeoutSec=300\n"
        guest.run(f"printf %s {quote(unit)} >{_UNITS}/{name}")
    guest.run(
        f"systemd-sysusers {CHECKOUT}/packaging/systemd/sysusers.conf && "
        f"install -Dm644 {CHECKOUT}/packaging/dbus/org.shadeface.Daemon1.conf {_POLICY} && "
        f"install -Dm644 -t /var/lib/shadeface/models {CHECKOUT}/.cache/models/*.onnx && "
        "systemctl daemon-reload && systemctl reload dbus"
    )
    try:
        yield
    finally:
        guest.attempt(
            f"systemctl stop {_NAMES}; systemctl reset-failed {_NAMES}; userdel shadeface; "
            f"cd {_UNITS} && rm -rf {_NAMES} {_POLICY} /var/lib/shadeface; systemctl daemon-reload"
        )
