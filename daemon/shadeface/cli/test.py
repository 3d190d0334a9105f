"""Make one scan, and show how each check went. The screen flashes for a second or two.

The exit status is 0 if the face matches, and 1 if not. A miss counts as it would at a log-in.
"""

import argparse
import json
import os
import sys
import time
from collections.abc import Iterator, Mapping
from pathlib import Path

from shadeface.bus.client import Trial
from shadeface.cli import pam_trial
from shadeface.cli.asking import say
from shadeface.cli.running import account_of, add_daemon_arguments, client_for
from shadeface.errors import ShadefaceError
from shadeface.files import write_atomically
from shadeface.obstacles import Obstacle
from shadeface.vision.decision import FAINT

_QUESTIONS = {
    "response": "Did the stripes light the face?",
    "relief": "Is it solid, and not a picture?",
    "shade": "Are the shape and skin yours?",
    "appearance": "Does it look like you?",
    "infrared": "Is it you in infrared?",
}
# A log-in prompt is silent about these, but whoever asks for a test should hear them.
_UNSAID = {
    Obstacle.NOT_ENROLLED.value: "No face is enrolled. `shadeface-enroll` adds one.",
    Obstacle.REMOTE.value: "A remote session cannot ask for a scan.",
    Obstacle.NOT_AT_SEAT.value: "Only the user who is logged in at the screen can ask for this.",
    Obstacle.ACCOUNT_SHUT.value: "The account is locked, has expired, or has no password.",
}
_CLIPPED = 0.95


def add_arguments(parser: argparse.ArgumentParser) -> None:
    way = parser.add_mutually_exclusive_group()
    way.add_argument(
        "--picture", type=Path, metavar="FILE", help="save the camera's view and the relief, as PNG"
    )
    way.add_argument(
        "--service", metavar="NAME", help="go through this PAM service, such as sudo, instead"
    )
    parser.add_argument("--json", action="store_true", help="print a JSON object")
    add_daemon_arguments(parser)
    parser.add_argument(
        "--pam-folder", type=Path, metavar="DIR", help="other than /etc/pam.d, for tests"
    )


def run(args: argparse.Namespace) -> int:
    return _test_scan(args) if args.service is None else _test_service(args)


def _test_scan(args: argparse.Namespace) -> int:
    if args.picture:
        _check_writable(args.picture)
    if not args.json:
        say("Look at the screen.")
    began = time.monotonic()
    trial = client_for(args).test(picture=bool(args.picture))
    seconds = time.monotonic() - began
    trial = trial._replace(message=trial.message or _UNSAID.get(trial.reason, trial.reason))
    if args.json:
        saved = str(args.picture) if trial.picture else None
        print(json.dumps(trial._asdict() | {"picture": saved, "seconds": round(seconds, 3)}))
    else:
        _show(trial, seconds)
    if trial.picture:
        _save(args.picture, trial.picture)
    if args.picture and not args.json:
        saved = f"Saved {args.picture}. It shows your face, so share it with care."
        say(saved if trial.picture else "There is no picture, since no stripes were filmed.")
    return 0 if trial.outcome == "accepted" else 1


def _test_service(args: argparse.Namespace) -> int:
    def show(message: str) -> None:
        print(f"  {message}", file=sys.stderr if args.json else sys.stdout, flush=True)

    user, began = account_of(args).pw_name, time.monotonic()
    pam_trial.check_service(args.service, args.pam_folder)
    if not args.json:
        say(f"Asking PAM as {args.service} would. No password is needed, or read.")
    result = pam_trial.attempt(args.service, user, args.pam_folder, show)
    seconds = time.monotonic() - began
    if args.json:
        print(json.dumps(result._asdict() | {"seconds": round(seconds, 3)}))
    else:
        say(result.message)
    return 0 if result.outcome == "face" else 1


def _show(trial: Trial, seconds: float) -> None:
    if trial.outcome != "unavailable":
        print()
        for name, question in _QUESTIONS.items():
            if name in trial.checks:
                score = f"{trial.figures[name]:6.2f}" if name in trial.figures else ""
                answer = "pass" if trial.checks[name] else "FAIL"
                print(f"  {name:<12}{answer}  {question:<32}{score}".rstrip())
        if light := "; ".join(_describe_light(trial.figures)):
            say(light, f"  {'light':<12}")
        print(f"  {'time':<12}{seconds:.2f} s\n")
    headline = {"accepted": "Match", "refused": f"No match ({trial.reason})"}
    say(trial.message, headline.get(trial.outcome, f"No scan ({trial.reason})") + ": ")


def _describe_light(figures: Mapping[str, float]) -> Iterator[str]:
    if (share := figures.get("strength")) is not None:
        remark = " (faint)" if share <= FAINT else ""
        yield f"{min(max(share, 0), 1):.0%} from the screen{remark}"
    if (level := figures.get("level")) is not None:
        yield f"exposure peaked at {level:.0%}" + (" (clipped)" if level >= _CLIPPED else "")


def _check_writable(path: Path) -> None:
    """Before the scan. Replacing a device or a link would do harm."""
    if os.path.lexists(path) and (path.is_symlink() or not path.is_file()):
        raise ShadefaceError(f"cannot write {str(path)!r}: it is not a regular file")
    if not (os.path.isdir(path.parent) and os.access(path.parent, os.W_OK | os.X_OK)):  # noqa: PTH112
        raise ShadefaceError(f"cannot write {str(path)!r}: its folder is missing or read-only")


def _save(path: Path, picture: bytes) -> None:
    try:
        write_atomically(path, picture, mode=0o600)
    except OSError as error:
        raise ShadefaceError(f"cannot write {str(path)!r}: {error.strerror}") from error
