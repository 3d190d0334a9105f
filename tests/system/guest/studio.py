"""The host's half of `lit_camera`: whoever sits before the lens, lit by the guest's screen."""

import socket
import threading
from contextlib import contextmanager
from dataclasses import asdict
from functools import cache, lru_cache

import cv2
import numpy as np

from shadeface.simulation.screen import ScreenHistory
from shadeface.simulation.sitting import Sitting, film
from shadeface.simulation.webcam import Sensor
from tests.system.guest.lit_camera import COLUMNS, PORT, REQUEST, ROWS


class _Posed(Sitting):
    face = cache(Sitting.face)  # a change of exposure need not model the head again


@lru_cache(maxsize=1)
def _webcam(sitting, exposure):
    return film(_Posed(**asdict(sitting)), Sensor(brightness=Sensor.brightness * exposure))


def qemu_arguments(folder):
    return [
        *["-chardev", f"socket,id={PORT},path={folder / PORT},server=on,wait=off"],
        *["-device", f"virtserialport,chardev={PORT},name={PORT}"],
    ]


class Studio:
    """The sitter moves `stretch` times more slowly than in life, as the challenge does."""

    def __init__(self, stretch):
        self._stretch = stretch
        self._sitting = None
        self.frames = 0

    def seat(self, sitting):
        _webcam(sitting, 1.0)
        self._sitting = sitting

    @contextmanager
    def serving(self, folder):
        with socket.socket(socket.AF_UNIX) as link:
            link.connect(str(folder / PORT))
            server = threading.Thread(target=self._serve, args=[link], daemon=True)
            server.start()
            try:
                yield
            finally:
                link.shutdown(socket.SHUT_RDWR)
                server.join()

    def _serve(self, link):
        with link.makefile("rb") as requests:
            while request := requests.read(REQUEST.size):
                link.sendall(self.render(*REQUEST.unpack(request)))

    def render(self, time, exposure, pixels):
        screen = ScreenHistory()
        screen.show(-1.0, np.frombuffer(pixels, np.uint8).reshape(ROWS, COLUMNS, 4)[..., :3])
        picture = _webcam(self._sitting, exposure).frame(time / self._stretch, screen)
        self.frames += 1
        return cv2.cvtColor(picture, cv2.COLOR_BGR2YUV_YUYV).tobytes()
