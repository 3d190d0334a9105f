"""Say what is on, and why the last attempt failed.

The exit status is 1 if the daemon could not scan your face now.
"""

import argparse
import json

from shadeface.cli.running import (
    add_daemon_arguments,
    add_root_argument,
    client_for,
    printable,
    user_of,
)
from shadeface.configuration import INFRARED_ONLY_WARNING
from shadeface.host.attempt import explain
from shadeface.host.pam_files import PamFiles
from shadeface.host.state import configuration_of, uses_on


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print a JSON object")
    add_daemon_arguments(parser)
    add_root_argument(parser)


def run(args: argparse.Namespace) -> int:
    status, configuration = client_for(args).status(), configuration_of(args.root)
    uses = uses_on(PamFiles(args.root), configuration)
    infrared_only = user_of(args) in configuration.infrared_only_users
    if args.json:
        print(json.dumps(status._asdict() | {"uses": uses}))
    else:
        lines = {
            "on for": ", ".join(uses) or "nothing; `sudo shadeface setup` turns it on",
            "camera": status.camera or "none; see `shadeface cameras`",
            "screen": "can be lit" if status.agent else "cannot be lit; see `shadeface doctor`",
            "looks": str(status.looks or "none; `shadeface-enroll` adds one"),
            "last attempt": explain(status.last_reason),
            "paused": "after too many tries; your password resumes it" if status.paused else "",
            "infrared only": INFRARED_ONLY_WARNING if infrared_only else "",
        }
        for label, text in lines.items():
            if text:
                print(f"{label + ':':<15}{printable(text)}")
    can_scan = status.camera and status.looks and (status.agent or infrared_only)
    return 0 if can_scan and not status.paused else 1
