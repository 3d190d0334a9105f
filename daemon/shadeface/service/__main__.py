"""The installed daemon: logind, polkit and the models, with no stand-in for any of them."""

import sys

if __name__ == "__main__":
    # Libraries load these if they can, at a cost in memory and in the time to start.
    sys.modules.update(dict.fromkeys(["ssl", "bz2", "lzma", "gi"]))  # type: ignore[arg-type]

import argparse
from dataclasses import replace
from functools import partial
from pathlib import Path

from shadeface import models
from shadeface.bus.connection import Bus
from shadeface.bus.interface import SYSTEM_BUS
from shadeface.camera.discovery import Cameras
from shadeface.configuration import SYSTEM_FILE, read_configuration
from shadeface.policy.attempts import Attempts
from shadeface.policy.callers import Polkit
from shadeface.policy.keyboards import Keyboards
from shadeface.policy.seat import LogindSeat
from shadeface.service.backlight import SYSTEM_DEVICES, Backlight
from shadeface.service.console import Console
from shadeface.service.daemon import Daemon
from shadeface.service.parts import Parts
from shadeface.service.supervisor import Supervisor, worker_command
from shadeface.store.key import CREDENTIAL, read_key
from shadeface.store.looks import Store
from shadeface.tasks import run_service

WORKER_ACCOUNT = "shadeface"


def _backlight(state: Path) -> Backlight:
    return Backlight(SYSTEM_DEVICES, state / "raised-backlight.json")


async def restore(state: Path, cameras: Cameras) -> None:
    _backlight(state).put_back()
    await cameras.restore()


async def serve(address: str, state: Path, configuration: Path, key: Path) -> None:
    cameras = Cameras(state / "cameras")
    await restore(state, cameras)
    models_folder = state / models.SYSTEM_FOLDER.name
    models.verify_all(models_folder)
    store = Store(state / "looks", read_key(key))
    supervisor = Supervisor(worker_command("shadeface.worker.main", WORKER_ACCOUNT, models_folder))
    bus = await Bus.connect(address)
    parts = Parts(
        store,
        Attempts(state / "attempts"),
        LogindSeat(bus),
        Polkit(bus),
        cameras.find,
        supervisor,
        appearance_required=True,
        read_configuration=partial(read_configuration, configuration),
    )
    if address == SYSTEM_BUS:  # a daemon on a private bus leaves the machine's own devices alone
        parts = replace(
            parts,
            console=Console(WORKER_ACCOUNT),
            backlight=_backlight(state),
            keyboards=Keyboards(),
        )
    await Daemon(bus, parts).run()


def main() -> int:
    parser = argparse.ArgumentParser(prog="shadeface-daemon", description="The shadeface daemon.")
    parser.add_argument("--bus", default=SYSTEM_BUS, metavar="ADDRESS")
    parser.add_argument("--state", type=Path, default=models.SYSTEM_FOLDER.parent, metavar="DIR")
    parser.add_argument("--configuration", type=Path, default=SYSTEM_FILE, metavar="FILE")
    parser.add_argument("--key", type=Path, default=CREDENTIAL, metavar="FILE")
    parser.add_argument(
        "--restore", action="store_true", help="only undo what a killed daemon left changed"
    )
    args = parser.parse_args()
    if args.restore:
        return run_service(parser.prog, restore(args.state, Cameras(args.state / "cameras")))
    return run_service(parser.prog, serve(args.bus, args.state, args.configuration, args.key))


if __name__ == "__main__":
    sys.exit(main())
