"""What all commands share: how they end, and how they reach the daemon."""

import argparse
import os
import pwd
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from shadeface.errors import ShadefaceError
from shadeface.host import SYSTEM_ROOT

if TYPE_CHECKING:
    from shadeface.bus.client import Client

Command = Callable[[argparse.Namespace], int]


def run_command(program: str, command: Command, args: argparse.Namespace) -> int:
    try:
        status = command(args)
        sys.stdout.flush()
    except ShadefaceError as error:
        print(f"{program}: {printable(str(error))}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # as with `| head`; the flush at exit must not fail again
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except OSError as error:  # such as a full disk
        print(f"{program}: {printable(str(error))}", file=sys.stderr)
        return 2
    return status


def printable(text: str) -> str:
    """One line, with nothing that a terminal would obey."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def add_daemon_arguments(parser: argparse.ArgumentParser) -> None:
    add_user_argument(parser, "whose face")
    parser.add_argument("--bus", metavar="ADDRESS", help="a bus other than the system's, for tests")


def add_user_argument(parser: argparse.ArgumentParser, meaning: str) -> None:
    parser.add_argument("--user", help=f"{meaning} (default: yours, also under sudo)")


def add_root_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--root",
        type=lambda text: Path(text).resolve(),
        default=SYSTEM_ROOT,
        metavar="DIR",
        help="use the files of a system that is mounted there",
    )


def require_root(args: argparse.Namespace) -> None:
    if args.root == SYSTEM_ROOT and os.geteuid() != 0:
        raise ShadefaceError(f"only root may do this: run `sudo shadeface {args.command}`")
    if not (args.root / "etc").is_dir():
        raise ShadefaceError(f"there is no system in {str(args.root)!r}: it has no etc folder")


def user_of(args: argparse.Namespace) -> str:
    if args.user is not None:
        return str(args.user)
    if os.getuid() == 0 and "SUDO_USER" in os.environ:
        return os.environ["SUDO_USER"]
    try:
        return pwd.getpwuid(os.getuid()).pw_name
    except KeyError:
        raise ShadefaceError(f"the uid {os.getuid()} has no account") from None


def account_of(args: argparse.Namespace) -> pwd.struct_passwd:
    try:
        return pwd.getpwnam(user_of(args))
    except (KeyError, ValueError):
        raise ShadefaceError(f"there is no user {user_of(args)!r}") from None


def client_for(args: argparse.Namespace) -> "Client":
    from shadeface.bus.client import Client
    from shadeface.bus.interface import SYSTEM_BUS

    return Client(SYSTEM_BUS if args.bus is None else args.bus, user_of(args))
