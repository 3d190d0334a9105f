"""What the daemon's children give up before they start work."""

import ctypes
import os
import pwd
import signal

from shadeface.errors import ShadefaceError

_PR_SET_PDEATHSIG = 1
_PR_SET_DUMPABLE = 4
_PR_SET_NO_NEW_PRIVS = 38


def confine(account: str, death: signal.Signals = signal.SIGKILL) -> None:
    """Become `account` if this is root, for good; leave no core dump; die with the parent."""
    if os.geteuid() == 0:
        try:
            entry = pwd.getpwnam(account)
        except KeyError:
            raise ShadefaceError(
                f"the account {account!r} does not exist (`systemd-sysusers` creates it)"
            ) from None
        os.setgroups([])
        os.setgid(entry.pw_gid)
        os.setuid(entry.pw_uid)
    # After the change of user, which resets the first two.
    _prctl(_PR_SET_PDEATHSIG, death)
    _prctl(_PR_SET_DUMPABLE, 0)
    _prctl(_PR_SET_NO_NEW_PRIVS, 1)


def _prctl(option: int, value: int) -> None:
    libc = ctypes.CDLL(None, use_errno=True)
    if libc.prctl(option, *map(ctypes.c_ulong, (value, 0, 0, 0))) != 0:
        raise OSError(ctypes.get_errno(), f"prctl {option} failed")
