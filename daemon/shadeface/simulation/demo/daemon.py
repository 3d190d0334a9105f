"""The demo's entry point to the real daemon: the only place where stand-ins are wired in."""

import argparse
import sys
from pathlib import Path

from shadeface.bus import interface
from shadeface.bus.connection import Bus
from shadeface.camera.discovery import Cameras
from shadeface.configuration import Configuration, read_configuration
from shadeface.errors import ShadefaceError
from shadeface.policy.attempts import Attempts
from shadeface.service.daemon import Daemon
from shadeface.service.parts import Parts
from shadeface.service.supervisor import Supervisor, worker_command
from shadeface.simulation.demo.layout import Layout
from shadeface.simulation.demo.pam_stack import SERVICE
from shadeface.simulation.demo.stand_ins import OwnAuthority, OwnSeat, SimulatedCamera
from shadeface.tasks import run_service


async def serve(
    layout: Layout, models: Path | None, live: bool = False, taped: bool = True
) -> None:
    if layout.bus_socket.resolve() == interface.SYSTEM_SOCKET.resolve():
        raise ShadefaceError("the demo must never answer on the system bus")
    cameras = Cameras(layout.camera_state) if live else SimulatedCamera(layout.camera_socket)
    if taped:
        worker = [*worker_command(f"{__package__}.tape", "nobody", models), str(layout.tape)]
    else:
        worker = worker_command("shadeface.worker.main", "nobody", models)
    parts = Parts(
        layout.store(),
        Attempts(layout.attempts),
        OwnSeat(),
        OwnAuthority(),
        cameras.find,
        Supervisor(worker),
        appearance_required=models is not None,
        read_configuration=read_configuration if live else Configuration,
        is_open=lambda _user: True,  # the demo's PAM stack has a password of its own
        trial_service=SERVICE,
    )
    await Daemon(await Bus.connect(layout.bus_address), parts).run()


def main() -> int:
    parser = argparse.ArgumentParser(prog="demo daemon")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--models", type=Path)
    parser.add_argument("--live", action="store_true", help="use the machine's cameras")
    parser.add_argument("--no-tape", action="store_true", help="keep no frames")
    args = parser.parse_args()
    service = serve(Layout(args.folder), args.models, args.live, not args.no_tape)
    return run_service(parser.prog, service)


if __name__ == "__main__":
    sys.exit(main())
