"""The simulated camera, as a process. It sees the screen's pixels, and is told no schedule.

Each connection makes one request: {"sitting": {...}} or {"replay": folder} sets what is in front
of the lens, and {} streams frames until the connection closes.
"""

import itertools
import socket
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from shadeface.camera import PACKED_BGR, RawFrame
from shadeface.simulation.demo.layout import Layout
from shadeface.simulation.demo.virtual_screen import map_pixels
from shadeface.simulation.screen import ScreenHistory
from shadeface.simulation.sitting import Sitting, film
from shadeface.simulation.webcam import Webcam
from shadeface.vision.arrays import Pixels
from shadeface.vision.recording import Frame, read_recording
from shadeface.worker.wire import Channel, Packet, pack_frame

_SAMPLE_SECONDS = 0.002
_SAMPLE_STRIDE = 10
_SETTLED_SECONDS = 1.0

Changes = deque[tuple[float, Pixels]]


@contextmanager
def watching(pixels: Pixels) -> Iterator[Changes]:
    """A queue of what the screen showed and since when, from the picture already on it."""
    middle = _SAMPLE_STRIDE // 2
    sparse = pixels[middle::_SAMPLE_STRIDE, middle::_SAMPLE_STRIDE]
    first, stop = sparse.copy(), threading.Event()
    changes: Changes = deque([(time.monotonic() - _SETTLED_SECONDS, first)])

    def sample() -> None:
        last = first.tobytes()
        while not stop.wait(_SAMPLE_SECONDS):
            # Bytes, because NumPy's comparisons give up the GIL and must then queue for it.
            if (now := sparse.tobytes()) != last:
                changes.append(
                    (time.monotonic(), np.frombuffer(now, np.uint8).reshape(first.shape))
                )
                last = now

    sampler = threading.Thread(target=sample, daemon=True)
    sampler.start()
    try:
        yield changes
    finally:
        stop.set()
        sampler.join()


def live(webcam: Webcam, changes: Changes) -> Iterator[Frame]:
    screen = ScreenHistory()
    for stamp in itertools.count(time.monotonic(), webcam.period):
        _sleep_until(stamp)
        while changes:
            screen.show(*changes.popleft())
        yield Frame(stamp, webcam.frame(stamp, screen))


def replay(frames: list[Frame], changes: Changes) -> Iterator[Frame]:
    """An attacker's best timing: wait for the screen to change, then play from the old zero."""
    period = (frames[-1].time - frames[0].time) / (len(frames) - 1)
    stamp = time.monotonic()
    while len(changes) == 1:
        yield Frame(stamp, frames[0].image)
        stamp += period
        _sleep_until(stamp)
    zero, _ = changes[1]
    lit = [frame for frame in frames if frame.time >= 0]
    for lap in itertools.count(zero, len(lit) * period):  # the genuine scan was soon over
        for frame in lit:
            _sleep_until(lap + frame.time)
            yield Frame(lap + frame.time, frame.image)


def _sleep_until(moment: float) -> None:
    time.sleep(max(0, moment - time.monotonic()))


class _Server:
    def __init__(self, pixels: Pixels) -> None:
        self._pixels = pixels
        self._source: Callable[[Changes], Iterator[Frame]] = lambda _: iter(())

    def answer(self, channel: Channel) -> None:
        match channel.receive().header:
            case {"sitting": sitting}:
                self._source = partial(live, film(Sitting(**sitting)))
            case {"replay": folder}:
                self._source = partial(replay, list(read_recording(Path(folder)).frames()))
            case _:
                self._stream(channel)
                return
        channel.send(Packet({}))

    def _stream(self, channel: Channel) -> None:
        with watching(self._pixels) as changes:
            for stamp, image in self._source(changes):
                height, width, _ = image.shape
                channel.send(
                    pack_frame(RawFrame(stamp, width, height, PACKED_BGR, image.tobytes()))
                )


def listen(layout: Layout, answer: Callable[[Channel], None]) -> None:
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(layout.camera_socket))
        listener.listen()
        print("listening", flush=True)
        while True:
            connection, _ = listener.accept()
            with (
                suppress(ConnectionError, EOFError),
                connection,
                connection.makefile("rwb") as stream,
            ):
                answer(Channel(stream))


def main(layout: Layout) -> None:
    cv2.setNumThreads(1)
    sys.setswitchinterval(_SAMPLE_SECONDS / 2)  # rendering must not hold up the sampling
    listen(layout, _Server(map_pixels(layout.framebuffer)).answer)


if __name__ == "__main__":
    main(Layout(Path(sys.argv[1])))
