"""The demo's daemon, on a fake kernel whose cameras film a simulated head.

FOLDER, in the environment, has the simulated camera's socket and some infrared frames.
"""

import itertools
import os
import socket
import sys
import time
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from shadeface.camera import discovery, node, webcam
from shadeface.camera.decoding import to_bgr
from shadeface.simulation.demo import daemon
from shadeface.simulation.demo.layout import Layout
from shadeface.worker.wire import Channel, Packet, unpack_frame
from tests.support.fake_laptops import Machine, colour_node, infrared_node
from tests.support.fake_v4l2 import GAIN, TIME, Shot

FOLDER = "SIMULATED_LAPTOP"


def colour_film(folder, fake):
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(str(Layout(folder).camera_socket))
        with connection.makefile("rwb") as stream:
            channel = Channel(stream)
            channel.send(Packet({}))
            while True:
                frame = unpack_frame(channel.receive())
                # So sensitive that the default exposure clips.
                light = fake.values[TIME] * fake.values[GAIN] / 30
                image = cv2.convertScaleAbs(to_bgr(frame), alpha=light ** (1 / 2.2))
                yield Shot(cv2.cvtColor(image, cv2.COLOR_BGR2YUV_YUYV).tobytes(), frame.time)


def infrared_film(folder, _fake):
    frames = np.load(folder / "infrared.npy")
    for number in itertools.count():
        time.sleep(1 / 15)
        yield Shot(frames[number % len(frames)].tobytes(), lit=number % 2 == 0)


def main():
    folder = Path(os.environ[FOLDER])
    machine = Machine(folder / "root")
    machine.plug(
        colour_node(film=partial(colour_film, folder)),
        infrared_node(film=partial(infrared_film, folder)),
    )
    node.Device = machine.open
    webcam.STALL_SECONDS = webcam.CLOSE_SECONDS = 30
    daemon.Cameras = partial(discovery.Cameras, root=machine.root)
    return daemon.main()


if __name__ == "__main__":
    sys.exit(main())
