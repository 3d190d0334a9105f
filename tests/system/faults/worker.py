"""A worker that knows the owner once it has seen the stripes change.

Arguments: the folder, and maybe "hasty", for one that a single picture convinces. It notes in the
folder what it has vouched for, so that a test can tell what was earned.
"""

import os
import socket
import sys
from contextlib import suppress
from pathlib import Path

from shadeface.bus.guidance import PREVIEW_BYTES
from shadeface.confinement import confine
from shadeface.vision.decision import Evidence, Scores
from shadeface.worker.wire import Channel, Packet, unpack_frame
from tests.system.faults import traps

OWNER = Scores(5, 0.9, 0.1, 0.5, 1, 0.01, 1, 0.01, 0.9, 0.9, 80, 0, 0)
IN_PLACE = {"right": 0, "down": 0, "eye_span": 0.15}
LEAST_PICTURES, LEAST_SECONDS = (1, 0) if "hasty" in sys.argv[2:] else (3, 0.5)


def serve(channel, folder):
    job, pictures, convinced = "", set(), False
    while True:
        request, reply = channel.receive(), Packet({})
        if request.header.get("job") == "combine":
            reply = Packet({}, os.urandom(100_000))
            (folder / "learnt").write_bytes(reply.payload)
        elif "view" in request.header:
            traps.reach(folder, "framing")
            reply = Packet({"place": IN_PLACE}, bytes(PREVIEW_BYTES))
        elif "meter" in request.header:
            traps.reach(folder, "metering")
        elif "job" in request.header:
            job, pictures, convinced = request.header["job"], set(), False
        elif "frame" in request.header and (frame := unpack_frame(request)).time > 0:
            traps.reach(folder, "stripes")
            if job == "verify":
                traps.reach(folder, "checking")
            pictures |= {frame.data} - {b"", b"blank"}
            convinced = len(pictures) >= LEAST_PICTURES and frame.time >= LEAST_SECONDS
            if convinced and job == "verify":
                (folder / "matched").touch()
                reply = Packet({"evidence": Evidence(frame.time, True, OWNER, True).to_json()})
        elif not request.header:
            traps.reach(folder, "last-frame")
            if job == "pose" and not convinced:
                reply = Packet({"refused": "screen-hidden"})
        channel.send(reply)


confine("root")
traps.announce(Path(sys.argv[1]), "worker", os.getpid())
with suppress(EOFError, ConnectionError):
    serve(Channel(socket.socket(fileno=0).makefile("rwb")), Path(sys.argv[1]))
