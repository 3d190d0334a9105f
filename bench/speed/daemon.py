"""The installed daemon, with the tests' fake kernel for V4L2, noting when frames and jobs pass.

python -m bench.speed.daemon FOLDER MODE [the daemon's arguments]
"""

import sys

if __name__ == "__main__":  # as in the daemon's own entry point
    sys.modules.update(dict.fromkeys(["ssl", "bz2", "lzma", "gi"]))

import os
import socket
import time
from functools import partial
from pathlib import Path

from shadeface.camera import discovery, node
from shadeface.policy import accounts
from shadeface.service import __main__ as installed
from shadeface.service import agents, capture, supervisor
from shadeface.simulation.demo.layout import Layout
from shadeface.worker.wire import Channel, Packet, unpack_frame
from tests.support.fake_laptops import Machine, colour_node
from tests.support.fake_v4l2 import GAIN, TIME, FakeDevice, Shot

TRACE = "trace"  # lines of "EVENT VALUE"
MODES = {"vga": ("YUYV", 640, 480), "1080p": ("MJPG", 1920, 1080)}


def _film(layout, mode, fake):
    def setting():
        return {"sensitivity": fake.values[TIME] * (1 + 3 * (fake.values[GAIN] - 1) / 7)}

    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(str(layout.camera_socket))
        with connection.makefile("rwb") as stream:
            channel = Channel(stream)
            channel.send(Packet({"mode": MODES[mode]} | setting()))
            while True:
                frame = unpack_frame(channel.receive())
                channel.send(Packet(setting()))
                yield Shot(frame.data, frame.time)


def _trace(file):
    def note(event, value):
        file.write(f"{event} {value}\n".encode())

    def noting(owner, name, describe):
        method = getattr(owner, name)

        async def noted(self, *arguments):
            result = await method(self, *arguments)
            note(*describe(result, *arguments))
            return result

        setattr(owner, name, noted)

    def job(_reply, request, _seconds):
        return request.header.get("job") or next(iter(request.header), "end"), time.monotonic()

    def costed(method):
        def simulate(*arguments):
            began = time.thread_time()
            method(*arguments)
            note("simulator-cpu", time.thread_time() - began)

        return simulate

    noting(capture.Feed, "next", lambda frame: ("taken", frame.time))
    noting(supervisor.Worker, "ask", job)
    noting(agents._Agent, "_call", lambda _reply, _seconds, name, *_: (name, time.monotonic()))
    # These two bring a frame from the simulator into a buffer.
    FakeDevice.wait = costed(FakeDevice.wait)
    FakeDevice.vidioc_dqbuf = costed(FakeDevice.vidioc_dqbuf)


def main():
    folder, mode, *sys.argv[1:] = sys.argv[1:]
    layout, began = Layout(Path(folder)), time.thread_time()
    encoding, *size = MODES[mode]
    machine = Machine(layout.folder / f"root-{os.getpid()}")
    machine.plug(
        colour_node(modes={encoding: {tuple(size): [30]}}, film=partial(_film, layout, mode))
    )
    node.Device = machine.open
    installed.Cameras = partial(discovery.Cameras, root=machine.root)
    installed.WORKER_ACCOUNT = "nobody"
    # Whoever runs this may have a locked password, as root does in a container.
    installed.Parts = partial(installed.Parts, is_open=lambda user: accounts.is_open(user) or True)
    with (layout.folder / TRACE).open("ab", buffering=0) as file:
        _trace(file)
        file.write(f"simulator-cpu {time.thread_time() - began}\n".encode())
        return installed.main()


if __name__ == "__main__":
    sys.exit(main())
