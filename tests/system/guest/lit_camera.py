"""Runs in the guest: a USB camera whose pictures are rendered on the host, by `studio`.

For each frame it sends the host what the console's framebuffer holds. It knows no challenge.
"""

import os
import sys
import time
from pathlib import Path
from struct import Struct

from tests.system.guest.usb_camera import Function, plug

PORT = "lens"
WIDTH, HEIGHT = 640, 480
COLUMNS, ROWS = 32, 18
# The time, the exposure as a share of the default, and the screen's pixels as BGRX.
REQUEST = Struct(f"<dd{COLUMNS * ROWS * 4}s")
_DEFAULT_TICKS = 156


class Framebuffer:
    def __init__(self):
        facts = Path("/sys/class/graphics/fb0")
        assert (facts / "bits_per_pixel").read_text() == "32\n"
        self._width, self._height = map(int, (facts / "virtual_size").read_text().split(","))
        self._stride = int((facts / "stride").read_text())
        self._descriptor = os.open("/dev/fb0", os.O_RDONLY)

    def sample(self):
        across, down = self._width // COLUMNS, self._height // ROWS
        starts = ((row * down + down // 2) * self._stride for row in range(ROWS))
        rows = (os.pread(self._descriptor, 4 * across * COLUMNS, start) for start in starts)
        return b"".join(memoryview(row).cast("I")[across // 2 :: across].tobytes() for row in rows)


class LitCamera(Function):
    width, height = WIDTH, HEIGHT

    def __init__(self, rate, requests, pictures):
        super().__init__(0, infrared=False)
        self.rate, self._requests, self._pictures = rate, requests, pictures
        self._screen = Framebuffer()
        self._request = None

    def next_payload(self):
        """The driver stamps a frame by its first payload, so that does not wait for the host."""
        if self._request is None:
            self.begin_frame()
            values = self.values()
            exposure = values["time"] / _DEFAULT_TICKS * values["gain"] ** (2 / 3)
            self._request = REQUEST.pack(time.monotonic(), exposure, self._screen.sample())
            self._next_due, self.due = self.due, 0
            return self.header(ends_frame=False)
        self._requests.write(self._request)
        self._request, self.due = None, self._next_due
        return self.header() + self._pictures.read(WIDTH * HEIGHT * 2)

    def stop(self):
        super().stop()
        self._request = None


if __name__ == "__main__":
    with Path("/dev/virtio-ports", PORT).open("r+b", buffering=0) as port:
        plug(LitCamera(int(sys.argv[1]), port, open(port.fileno(), "rb", closefd=False)))  # noqa: SIM115
