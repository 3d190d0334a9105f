"""Turn face log-in on for some uses, after showing what will change.

It does not check that your face is recognised: `shadeface setup` does.
The exit status is 1 if a use was left off.
"""

import argparse
import difflib
import json
from collections.abc import Collection
from pathlib import Path
from pwd import struct_passwd

from shadeface.cli.asking import agrees, say
from shadeface.cli.running import (
    account_of,
    add_root_argument,
    add_user_argument,
    printable,
    require_root,
)
from shadeface.errors import ShadefaceError
from shadeface.host import gnome, wiring
from shadeface.host.homes import home_lock
from shadeface.host.pam_files import PamFiles
from shadeface.host.state import configuration_file, configuration_of, is_wired, uses_on, write_uses
from shadeface.uses import Use

NAMES = [use.value for use in Use]
KEYRING = (
    "Logging in by face leaves your keyring locked, because only your password can open it. The "
    "desktop will ask for that when a program first needs a saved secret."
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "uses", nargs="+", choices=[*NAMES, "all"], metavar="USE", help=f"{', '.join(NAMES)} or all"
    )
    parser.add_argument("--yes", action="store_true", help="make the changes without asking")
    add_user_argument(parser, "whose home to check for encryption")
    add_root_argument(parser)


def run(args: argparse.Namespace) -> int:
    require_root(args)
    uses = [use for use in Use if use in args.uses or "all" in args.uses]
    on = turn_on(args.root, account_of(args), uses, ask=not args.yes)
    if Use.LOG_IN in uses and Use.LOG_IN in on:
        say(KEYRING)
    if {Use.SUDO, Use.POLKIT}.intersection(uses, on):
        say("When sudo or polkit asks, tap Ctrl twice and look at the screen.")
    return 0 if {*uses} <= {*on} else 1


def why_no_log_in(files: PamFiles, user: struct_passwd) -> str:
    if lock := home_lock(files, user):
        return f"the home folder of {user.pw_name} is kept shut by {lock}, which needs the password"
    return ""


def turn_on(root: Path, user: struct_passwd, uses: Collection[Use], *, ask: bool) -> list[Use]:
    """Adds to the uses that are on, and returns those that then are; none if the user declines."""
    files, configuration = PamFiles(root), configuration_of(root)
    wanted = {*uses}
    if Use.LOG_IN in wanted and (cause := why_no_log_in(files, user)):
        say(f"log-in is refused: {cause}.")
        wanted.remove(Use.LOG_IN)
    wanted.update(uses_on(files, configuration))
    if not wanted:
        return []

    plan = wiring.plan(files, wanted, configuration)
    for service, cause in plan.unfit.items():
        say(f"The PAM service {service} is left as it is: {cause}.")
    chosen = [use for use in Use if use in wanted and is_wired(plan.after, use)]
    for use in sorted(wanted.difference(chosen)):
        say(f"{use} stays off: no program for it is installed that can take a face.")
    if not chosen:
        return []

    with_gdm = Use.LOG_IN in chosen and "gdm-password" in files.names()
    greeter_file = gnome.greeter_file(root) if with_gdm else None
    changes = _describe(plan)
    if {*chosen} != {*configuration.uses}:
        changes.append(f"{configuration_file(root)}:\n  uses = {json.dumps(chosen)}")
    if greeter_file and not gnome.is_on_for_greeter(root):
        changes.append(f"{greeter_file}:\n  loads the GNOME Shell extension in GDM")
    if changes:
        print("These files will change. `sudo shadeface disable` undoes it.", *changes, sep="\n")
        if ask and not agrees("Make these changes?", default=True):
            say("Nothing was changed.")
            return []

    write_uses(root, chosen)  # first: without the key, the daemon would serve every use
    wiring.apply(plan)
    if with_gdm:
        _enable_greeter(root)
    on = uses_on(files, configuration_of(root))
    say(f"Face log-in is on for: {', '.join(on) or 'nothing; see `shadeface doctor`'}.")
    return on


def _describe(plan: wiring.Wiring) -> list[str]:
    descriptions = []
    for name, old, new in plan.changes():
        lines = difflib.ndiff((old or "").splitlines(), (new or "").splitlines())
        changed = [printable(" ".join(line.split())) for line in lines if line[0] in "+-"]
        note = " (new)" if old is None else " (deleted)" if new is None else ""
        if plan.profiles and name.startswith("common-"):
            note = " (through pam-auth-update)"
        descriptions.append("\n  ".join([f"{plan.before.folder / name}{note}:", *changed]))
    return descriptions


def _enable_greeter(root: Path) -> None:
    try:
        gnome.switch_greeter(root, on=True)
    except ShadefaceError as error:
        say(f"{error}.")
    if not gnome.is_on_for_greeter(root):
        say("GDM cannot show the stripes until its extension is on: see docs/desktops.md.")
