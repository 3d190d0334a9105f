"""The simulated camera, with a wake-up time and a manual exposure, as a process of its own.

A connection asks for {"sitting", "wake_seconds", "phase"}, or streams {"mode", "sensitivity"} and
answers each frame with the sensitivity now set.
"""

import itertools
import os
import sys
import time
from collections import deque
from contextlib import suppress
from pathlib import Path

import cv2

from shadeface.camera import RawFrame
from shadeface.simulation.demo.camera import listen, watching
from shadeface.simulation.demo.layout import Layout
from shadeface.simulation.demo.virtual_screen import map_pixels
from shadeface.simulation.screen import ScreenHistory
from shadeface.simulation.sitting import Sitting, film
from shadeface.vision.tracking import unclipped_light
from shadeface.worker.wire import Packet, pack_frame

BEST_FRAME = "best-frame.png"  # the best lit of the last stream
_GAIN_PER_TICK = 1e-5  # 30 ms suits a face in 200 lux
_FRAMES_TO_SETTLE = 3
# A frame shows the screen as it was more than this long ago, so it is drawn before it is due.
_AHEAD_SECONDS = 0.024


def encode(image, encoding, width, height):
    if encoding == "YUYV":
        return cv2.cvtColor(image, cv2.COLOR_BGR2YUV_YUYV).tobytes()
    margin = (width * len(image) // height - image.shape[1]) // 2
    wide = cv2.copyMakeBorder(image, 0, 0, margin, margin, cv2.BORDER_REFLECT)
    large = cv2.resize(wide, (width, height))
    return cv2.imencode(".jpg", large, [cv2.IMWRITE_JPEG_QUALITY, 85])[1].tobytes()


class _Camera:
    def __init__(self, layout):
        self._layout = layout
        self._pixels = map_pixels(layout.framebuffer)

    def answer(self, channel):
        request = channel.receive().header
        if "mode" in request:
            self._stream(channel, **request)
            return
        self._webcam = film(Sitting(**request["sitting"]))
        self._delay = request["wake_seconds"] + request["phase"] * self._webcam.period
        with watching(self._pixels) as changes:  # the first frame is slow to draw
            self._webcam.frame(time.monotonic(), _updated(ScreenHistory(), changes))
        channel.send(Packet({}))

    def _stream(self, channel, mode, sensitivity):
        webcam, screen, images = self._webcam, ScreenHistory(), deque(maxlen=30)
        settings = deque([sensitivity] * _FRAMES_TO_SETTLE)
        stamps = itertools.count(time.monotonic() + self._delay, webcam.period)
        with watching(self._pixels) as changes, suppress(ConnectionError, EOFError):
            for stamp in stamps:
                if stamp < time.monotonic() - webcam.period:
                    continue
                _sleep_until(stamp - _AHEAD_SECONDS)
                webcam._gain = settings.popleft() * _GAIN_PER_TICK
                image = webcam.frame(stamp, _updated(screen, changes))
                images.append(image)
                encoding, *size = mode
                frame = RawFrame(stamp, *size, encoding, encode(image, *mode))
                _sleep_until(stamp)
                channel.send(pack_frame(frame))
                settings.append(channel.receive().header["sensitivity"])
        if images:
            cv2.imwrite(str(self._layout.folder / BEST_FRAME), max(images, key=unclipped_light))


def _updated(screen, changes):
    while changes:
        screen.show(*changes.popleft())
    return screen


def _sleep_until(moment):
    time.sleep(max(0, moment - time.monotonic()))


def main(layout):
    os.sched_setaffinity(0, [max(os.sched_getaffinity(0))])  # leave the other cores alone
    cv2.setNumThreads(1)
    sys.setswitchinterval(0.001)
    listen(layout, _Camera(layout).answer)


if __name__ == "__main__":
    main(Layout(Path(sys.argv[1])))
