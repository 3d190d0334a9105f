"""The shadeface command. Only the subcommand that is asked for is imported."""

import argparse
import sys
from collections.abc import Collection
from importlib import import_module

from shadeface.cli.running import run_command

# Each module has `add_arguments` and `run`.
COMMANDS = {
    "setup": ("setup", "enrol your face and turn face log-in on (start here)"),
    "enable": ("enable", "turn on the lock screen, log-in, sudo or polkit"),
    "disable": ("disable", "turn off some uses, or everything"),
    "enroll": ("enroll", "enrol a face (the same as shadeface-enroll)"),
    "test": ("test", "make one scan, and show how each check went"),
    "list": ("listing", "list enrolled looks"),
    "remove": ("remove", "remove enrolled looks"),
    "status": ("status", "say what is on, and why the last attempt failed"),
    "doctor": ("doctor", "check every part, and say how to mend each fault"),
    "cameras": ("cameras", "show each camera, and what stands in its way"),
    "models": ("models", "fetch the face models"),
    "demo": ("demo", "try the whole path, simulated or --live, changing nothing"),
    "challenge": ("challenge", "print a random challenge as JSON"),
    "compare": ("compare", "judge recordings as the daemon would"),
}


def build_parser(wanted: Collection[str] = COMMANDS.keys()) -> argparse.ArgumentParser:
    """Every command is listed, but only those `wanted` have their arguments."""
    parser = argparse.ArgumentParser(
        prog="shadeface", description="Face log-in that lights the face with the screen."
    )
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, (module_name, summary) in COMMANDS.items():
        command = commands.add_parser(name, help=summary)
        if name in wanted:
            module = import_module(f"{__package__}.{module_name}")
            command.description = module.__doc__
            command.set_defaults(run=module.run)
            module.add_arguments(command)
    return parser


def main(arguments: list[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    parser = build_parser(arguments[:1])
    if not arguments:
        parser.print_help(sys.stderr)
        return 2
    args = parser.parse_args(arguments)
    return run_command(parser.prog, args.run, args)


if __name__ == "__main__":
    sys.exit(main())
