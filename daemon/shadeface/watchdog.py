"""A process that freezes while it holds the screen or the camera is killed, which frees them.

The kernel does it, so it works on a stopped process too, and an idle one is never woken.
"""

import asyncio
import ctypes
import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from ctypes import byref, c_int, c_long, c_void_p

from shadeface.pace import allow

FROZEN_SECONDS = 8
_BEAT_SECONDS = 1
# Set by whoever owns the process: a program that merely imports us must not be killed.
ENABLED = ContextVar("watchdog", default=False)
_libc = ctypes.CDLL(None, use_errno=True)


class _SignalEvent(ctypes.Structure):
    """struct sigevent. Zeros in the rest mean SIGEV_SIGNAL."""

    _fields_ = (("value", c_void_p), ("number", c_int), ("rest", c_int * 14))


@contextmanager
def killed_if_frozen() -> Iterator[None]:
    """For the length of the block, the event loop must keep turning."""
    if not ENABLED.get():
        yield
        return
    timer, event = c_void_p(), _SignalEvent(number=signal.SIGKILL)
    if _libc.timer_create(time.CLOCK_MONOTONIC, byref(event), byref(timer)):
        raise OSError(ctypes.get_errno(), "timer_create failed")
    once = (c_long * 4)(0, 0, int(allow(FROZEN_SECONDS)), 0)  # struct itimerspec
    next_beat: asyncio.TimerHandle

    def beat() -> None:
        nonlocal next_beat
        _libc.timer_settime(timer, 0, once, None)
        next_beat = asyncio.get_running_loop().call_later(_BEAT_SECONDS, beat)

    beat()
    try:
        yield
    finally:
        next_beat.cancel()
        _libc.timer_delete(timer)
