"""A camera whose frames are the name of the picture on the screen. Arguments: folder, period."""

import socket
import sys
import time
from contextlib import suppress
from pathlib import Path

from shadeface.camera import PACKED_BGR, RawFrame
from shadeface.worker.wire import pack_frame
from tests.system.faults import traps

folder, period = Path(sys.argv[1]), float(sys.argv[2])
lamp = folder / "camera-on"
lamp.unlink(missing_ok=True)
(folder / "camera").unlink(missing_ok=True)
with socket.socket(socket.AF_UNIX) as listener:
    listener.bind(str(folder / "camera"))
    listener.listen()
    print("ready", flush=True)
    while True:
        connection, _ = listener.accept()
        with suppress(ConnectionError), connection:
            lamp.touch()
            traps.reach(folder, "waking")
            while True:
                frame = RawFrame(time.monotonic(), 1, 1, PACKED_BGR, traps.picture(folder))
                connection.sendall(pack_frame(frame).encode())
                time.sleep(period)
        lamp.unlink()
