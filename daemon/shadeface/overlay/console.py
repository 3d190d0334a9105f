"""The process that plays one challenge on the text console, started by the daemon.

It reads the challenge as a line of JSON and prints its zero. When its input closes, be it by the
daemon's death, it gives the screen back.
"""

import argparse
import os
import signal
import sys

from shadeface.confinement import confine
from shadeface.overlay.framebuffer import FramebufferPainter
from shadeface.overlay.painter import read_while
from shadeface.overlay.player import Player, parse_challenge
from shadeface.tasks import run_service


async def play(framebuffer: int, quarter_turns: int, account: str) -> None:
    confine(account, death=signal.SIGTERM)
    player = Player(FramebufferPainter(framebuffer, quarter_turns))
    try:
        print(await player.start(parse_challenge(sys.stdin.readline()), ""), flush=True)
        os.set_blocking(sys.stdin.fileno(), False)
        await read_while(sys.stdin.fileno(), lambda: sys.stdin.buffer.read() != b"")
    finally:
        await player.stop()


def main() -> int:
    parser = argparse.ArgumentParser(prog="shadeface console painter")
    parser.add_argument("framebuffer", type=int)
    parser.add_argument("quarter_turns", type=int)
    parser.add_argument("account")
    args = parser.parse_args()
    return run_service(parser.prog, play(args.framebuffer, args.quarter_turns, args.account))


if __name__ == "__main__":
    sys.exit(main())
