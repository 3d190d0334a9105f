"""The system calls on a device node, and what their failures mean to the user."""

import errno
import fcntl
import mmap
import os
import select
from pathlib import Path
from typing import Any

from shadeface.camera import CameraError
from shadeface.camera._v4l2 import ffi
from shadeface.obstacles import Obstacle

_OBSTACLES = {
    errno.EBUSY: Obstacle.CAMERA_BUSY,
    errno.ENODEV: Obstacle.CAMERA_UNPLUGGED,
    errno.ENOENT: Obstacle.CAMERA_UNPLUGGED,
    errno.ENXIO: Obstacle.CAMERA_UNPLUGGED,
    errno.ESHUTDOWN: Obstacle.CAMERA_UNPLUGGED,
    errno.ETIMEDOUT: Obstacle.CAMERA_STALLED,
}


def fault_of(error: OSError) -> CameraError:
    obstacle = _OBSTACLES.get(error.errno or 0, Obstacle.CAMERA_FAULT)
    return CameraError(obstacle, error.strerror or str(error))


class Device:
    def __init__(self, path: Path) -> None:
        self._descriptor = os.open(path, os.O_RDWR | os.O_NONBLOCK)

    def ioctl(self, request: int, argument: Any) -> None:
        fcntl.ioctl(self._descriptor, request, ffi.buffer(argument))

    def map(self, offset: int, length: int) -> mmap.mmap:
        return mmap.mmap(self._descriptor, length, prot=mmap.PROT_READ, offset=offset)

    def wait(self, seconds: float) -> None:
        """Until a buffer is ready or the device fails, at most."""
        poll = select.poll()
        poll.register(self._descriptor, select.POLLIN)
        poll.poll(seconds * 1000)

    def close(self) -> None:
        os.close(self._descriptor)
