"""Enrol a face as a named look. The screen flashes for about three seconds for each pose.

Nothing changes unless every pose is good and the new look then recognises you.
"""

import argparse
import sys

from shadeface.bus.client import Client
from shadeface.cli.asking import say
from shadeface.cli.progress import showing_progress
from shadeface.cli.running import add_daemon_arguments, client_for, run_command, user_of
from shadeface.configuration import INFRARED_ONLY_WARNING, read_configuration
from shadeface.errors import ShadefaceError
from shadeface.vision.decision import MAX_POSES

POSES = range(1, MAX_POSES + 1)
WARNING = """\
Warning: the screen will flash black and white stripes, up to three times a second, now and at \
each log-in. Do not go on if you, or anyone who can see it, may be sensitive to flashing light."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--look", default="default", help="a name for it, such as glasses")
    parser.add_argument("--poses", type=int, choices=POSES, default=3, help="default: 3")
    parser.add_argument(
        "--camera", default="", help="as `shadeface cameras` names it (default: the first usable)"
    )
    parser.add_argument("--yes", action="store_true", help="accept the flashing without asking")
    add_daemon_arguments(parser)


def run(args: argparse.Namespace) -> int:
    if not warn_and_ask(user_of(args), args.poses, agreed=args.yes):
        print("Nothing was enrolled.")
        return 1
    try:
        remark = enrol_with_guidance(client_for(args), args.look, args.poses, args.camera)
    except KeyboardInterrupt:
        print("\rStopped. Any look that you had is kept.")
        raise
    say(f"Enrolled the look {args.look!r} for {user_of(args)}, and checked that it recognises you.")
    if remark:
        say(f"The infrared camera was left out of it: {remark}")
    return 0


def enrol_with_guidance(client: Client, look: str, poses: int, camera: str) -> str:
    with showing_progress() as audience:
        return client.enroll(look, poses, camera, audience)


def warn_and_ask(user: str, poses: int, *, agreed: bool) -> bool:
    infrared_only = user in read_configuration().infrared_only_users
    say(f"Warning: {INFRARED_ONLY_WARNING}" if infrared_only else WARNING)
    say("Face the screen from about half a metre, and follow the prompts.")
    if poses > 1 and not infrared_only:
        say("Each time the stripes pause, you will be asked to turn your head a little.")
    return agreed or _agrees()


def _agrees() -> bool:
    try:
        return input("Start? [y/N] ").strip().lower() in ("y", "yes")
    except EOFError:
        print()
        raise ShadefaceError("no answer to the warning; --yes accepts the flashing") from None


def main() -> int:
    parser = argparse.ArgumentParser(prog="shadeface-enroll", description=__doc__)
    add_arguments(parser)
    return run_command(parser.prog, run, parser.parse_args())


if __name__ == "__main__":
    sys.exit(main())
