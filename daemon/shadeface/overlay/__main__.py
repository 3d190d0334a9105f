"""The overlay agent, started with the desktop or the greeter."""

import sys

if __name__ == "__main__":
    # Libraries load these if they can, which would add a third to the agent's memory.
    sys.modules.update(dict.fromkeys(["ssl", "_hashlib", "bz2", "lzma", "gi"]))  # type: ignore[arg-type]

import argparse
import os
from contextlib import ExitStack

from shadeface.bus.connection import Bus
from shadeface.bus.interface import SYSTEM_BUS
from shadeface.overlay.agent import Agent
from shadeface.overlay.choice import open_painter
from shadeface.overlay.greeter import greeter_environment
from shadeface.tasks import run_service


async def serve(address: str, x_display: str | None, greeter: bool) -> None:
    if greeter:
        os.environ.update(await greeter_environment())
    with ExitStack() as cleanup:
        painter = await open_painter(x_display, cleanup)
        await Agent(await Bus.connect(address), painter).run()


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="shadeface-agent", description="Paint shadeface's stripes on this desktop."
    )
    parser.add_argument("--bus", default=SYSTEM_BUS, metavar="ADDRESS")
    parser.add_argument("--display", help="an X display, in place of the session's own")
    parser.add_argument(
        "--greeter", action="store_true", help="wait for this user's greeter, and use its display"
    )
    args = parser.parse_args()
    return run_service(parser.prog, serve(args.bus, args.display, args.greeter))


if __name__ == "__main__":
    sys.exit(main())
