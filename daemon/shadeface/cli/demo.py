"""Enrol a simulated head, then try the owner, a stranger, a print and a replay through libpam.

Everything runs on a private bus and a virtual screen. Your own screen does not flash.
With --live it is your own face, camera and screen instead; that needs no root and keeps nothing.
"""

import argparse
import os
import signal
import sys
from pathlib import Path

from shadeface.errors import ShadefaceError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    source = parser.add_mutually_exclusive_group()
    source.add_argument(
        "--models", type=Path, metavar="DIR", help="default: where `shadeface models` put them"
    )
    source.add_argument("--no-models", action="store_true", help="use the papers' methods alone")
    parser.add_argument(
        "--picture",
        type=Path,
        default=Path("shadeface-demo.png"),
        metavar="FILE",
        help="default: %(default)s",
    )
    live = parser.add_argument_group("with your own camera")
    live.add_argument("--live", action="store_true", help="enrol yourself, then try to log in")
    live.add_argument("--camera", default="", help="as `shadeface cameras` names it")
    live.add_argument("--record", type=Path, metavar="DIR", help="keep the recordings in a new DIR")
    live.add_argument("--yes", action="store_true", help="accept the flashing, and try only once")


def run(args: argparse.Namespace) -> int:
    from shadeface import models
    from shadeface.service.supervisor import ONE_THREAD

    if not args.live and (args.camera or args.record or args.yes):
        raise ShadefaceError("--camera, --record and --yes need --live")
    folder = None if args.no_models else args.models or models.installed_folder()
    if folder:
        models.verify_all(folder)
    os.environ.update(ONE_THREAD)  # for the simulated camera, which shares the cores
    for number in (signal.SIGTERM, signal.SIGHUP):  # so that the private folder is deleted
        signal.signal(number, lambda received, _: sys.exit(128 + received))

    if args.live:
        from shadeface.cli.live_demo import Options, run_live

        options = Options(folder, args.camera, args.record, ask=not args.yes)
        return 0 if run_live(options) else 1

    from shadeface.simulation.demo.story import run_demo

    return 0 if run_demo(folder, args.picture) else 1
