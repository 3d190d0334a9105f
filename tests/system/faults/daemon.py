"""The installed daemon with a venue's camera, worker and keyboard.

Arguments: the folder, and "hasty" for one that never rests between scans.
"""

import gc
import signal
import sys
from functools import partial
from pathlib import Path
from unittest.mock import patch

from shadeface.light.safety import FlashLedger
from shadeface.policy import gesture, keyboards
from shadeface.service import __main__ as installed
from shadeface.service import capture
from shadeface.service.supervisor import Supervisor
from shadeface.simulation.demo.layout import Layout
from shadeface.simulation.demo.stand_ins import SimulatedCamera
from shadeface.tasks import run_service
from tests.system.faults import traps

layout, hasty = Layout(Path(sys.argv[1])), "hasty" in sys.argv[2:]
folder = layout.folder


class Cameras(SimulatedCamera):
    async def restore(self):
        pass


def watch_store(event, arguments):
    if event == "os.rename" and str(arguments[1]).endswith(".looks"):
        traps.reach(folder, "storing")


def count_objects(*_signal):
    gc.collect()
    sys._clear_type_cache()  # it keeps up to 4,096 dead names alive
    (folder / "objects.new").write_text(str(sys.getallocatedblocks()))
    (folder / "objects.new").rename(folder / "objects")


worker = [sys.executable, "-m", f"{__package__}.worker", str(folder), *sys.argv[2:]]
inputs = keyboards.Keyboards(folder / "inputs/sys", folder / "inputs/input")
changes = [
    (installed, "Cameras", lambda _state: Cameras(layout.camera_socket)),
    (installed, "Supervisor", lambda _command: Supervisor(worker, idle_seconds=600)),
    (installed, "Parts", partial(installed.Parts, keyboards=inputs, is_open=lambda _user: True)),
    (installed.models, "verify_all", lambda _folder: None),
    (keyboards, "_keys_held", lambda _descriptor: 0),  # a pipe has no ioctl
]
if hasty:
    changes += [
        (FlashLedger, "earliest_start", lambda _self, _challenge, now: now),
        (capture, "LEAD_SECONDS", 0.001),
        (gesture, "DEAF_SECONDS", 0),
    ]
for change in changes:
    patch.object(*change).start()
signal.signal(signal.SIGUSR1, count_objects)
sys.addaudithook(watch_store)
service = installed.serve(layout.bus_address, folder, folder / "shadeface.toml", layout.key)
sys.exit(run_service("daemon", service))
