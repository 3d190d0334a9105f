"""Whether an account's password could admit it. Lockers never run PAM's own account check."""

import ctypes
import pwd
import time
from typing import NamedTuple

_DAY = 86400


class Shadow(NamedTuple):
    """Days count from 1970, and -1 is an empty field."""

    password: str
    changed: int = -1
    longest_age: int = -1
    grace: int = -1
    expires: int = -1

    def is_open(self, today: int) -> bool:
        # An empty password needs no face, and a miss would keep it from a locker.
        if not self.password or self.password.startswith(("!", "*")):
            return False
        ages = self.changed > 0 and min(self.longest_age, self.grace) >= 0
        lapsed = ages and today - self.changed >= self.longest_age + self.grace
        return not (lapsed or 0 <= self.expires <= today)


class _Spwd(ctypes.Structure):
    _fields_ = (
        *((name, ctypes.c_char_p) for name in ("namp", "pwdp")),
        *((name, ctypes.c_long) for name in ("lstchg", "min", "max", "warn", "inact", "expire")),
    )


def is_open(user: str) -> bool:
    if shadow := _shadow_of(user):
        return shadow.is_open(int(time.time()) // _DAY)
    # A directory's users have "*" here, and no shadow entry. "x" promises one that is missing.
    password = pwd.getpwnam(user).pw_passwd
    return password == "*" or (password != "x" and Shadow(password).is_open(0))


def _shadow_of(user: str) -> Shadow | None:
    """Python 3.13 has no spwd."""
    getspnam = ctypes.CDLL(None).getspnam
    getspnam.restype = ctypes.POINTER(_Spwd)
    if not (found := getspnam(user.encode())):
        return None
    entry = found.contents
    password = (entry.pwdp or b"").decode(errors="replace")
    return Shadow(password, entry.lstchg, entry.max, entry.inact, entry.expire)
