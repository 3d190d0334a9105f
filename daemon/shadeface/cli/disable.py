"""Turn face log-in off for some uses. With none named, take it out of PAM altogether.

That needs no daemon, and keeps the enrolled looks. The PAM files become as they were, with any
edits made since. The exit status is 1 if a line had to be left.
"""

import argparse
from pathlib import Path

from shadeface.cli.asking import say
from shadeface.cli.running import add_root_argument, require_root
from shadeface.errors import ShadefaceError
from shadeface.host import gnome, wiring
from shadeface.host.pam_files import PamFiles
from shadeface.host.pam_rules import face_in
from shadeface.host.state import configuration_of, uses_on, write_uses
from shadeface.uses import Use


def add_arguments(parser: argparse.ArgumentParser) -> None:
    names = f"{', '.join(Use)} or all"

    def use(name: str) -> str:  # `choices` would refuse an empty list
        if name not in (*Use, "all"):
            raise argparse.ArgumentTypeError(f"{name!r} is not one of {names}")
        return name

    parser.add_argument("uses", nargs="*", type=use, metavar="USE", help=f"{names} (the default)")
    add_root_argument(parser)


def run(args: argparse.Namespace) -> int:
    require_root(args)
    files = PamFiles(args.root)
    if args.uses and "all" not in args.uses:
        configuration = configuration_of(args.root)
        on = uses_on(files, configuration)
        if left := [use for use in on if use not in args.uses]:
            if left != on:
                write_uses(args.root, left)
                wiring.apply(wiring.plan(files, left, configuration))
            if Use.LOG_IN not in left:
                gnome.switch_greeter(args.root, on=False)
            say(f"Face log-in is on for: {', '.join(left)}.")
            return 0
    return _turn_everything_off(args.root, files)


def _turn_everything_off(root: Path, files: PamFiles) -> int:
    if any(face_in(files.stack(name)) for name in files.names()):
        try:
            write_uses(root, [])
        except ShadefaceError as error:  # PAM matters more
            say(f"The configuration is left as it is: {error}")
    left = wiring.unwire(files)
    gnome.switch_greeter(root, on=False)
    if left:
        say(
            f"pam_shadeface.so is still in the stack of {', '.join(left)}. It is required there, "
            "or in a file that another program manages, so take it out by hand."
        )
        return 1
    say("Face log-in is off. Enrolled looks are kept, and `sudo shadeface setup` turns it on.")
    return 0
