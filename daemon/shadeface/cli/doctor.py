"""Check every part of face log-in, and give the command that mends each fault.

It takes no picture, and its report holds no face data. It needs no root.
The exit status is 1 if there is a fault.
"""

import argparse
import json

from shadeface.cli.asking import say
from shadeface.cli.running import (
    account_of,
    add_daemon_arguments,
    add_root_argument,
    client_for,
    printable,
)
from shadeface.host.checks import examine
from shadeface.host.findings import State


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print a JSON list")
    add_daemon_arguments(parser)
    add_root_argument(parser)


def run(args: argparse.Namespace) -> int:
    findings = list(examine(args.root, account_of(args), client_for(args)))
    faults = sum(finding.state is State.FAULT for finding in findings)
    if args.json:
        print(json.dumps([finding._asdict() for finding in findings]))
    else:
        for check, state, detail, mend in findings:
            label = f"{state.upper() if state is State.FAULT else state:<9}{check:<15}"
            say(detail, label)
            if mend:  # never wrapped, so that it can be pasted
                print(f"{'':<{len(label)}}$ {printable(mend)}")
        print(f"\n{faults or 'No'} fault{'s' * (faults != 1)}.", end=" ")
        print(
            "Mend the first, then run this again." if faults else "`shadeface test` tries a scan."
        )
    return 1 if faults else 0
