"""The live demo: the user's own face, camera and screen, on a private bus."""

import asyncio
import itertools
from dataclasses import dataclass
from pathlib import Path

from shadeface.camera.discovery import Cameras
from shadeface.cli.enroll import enrol_with_guidance, warn_and_ask
from shadeface.cli.running import printable
from shadeface.errors import ShadefaceError
from shadeface.simulation.demo.children import private_folder
from shadeface.simulation.demo.stage import Venue
from shadeface.simulation.demo.tape import read_tape
from shadeface.vision.recording import write_recording

POSES = 3


@dataclass(frozen=True)
class Options:
    models: Path | None
    camera: str
    record: Path | None
    ask: bool


def run_live(options: Options) -> bool:
    """Whether any attempt was accepted."""
    if options.record and options.record.exists():
        raise ShadefaceError(f"{str(options.record)!r} exists already; --record needs a new folder")
    if options.models is None:
        _say("No models (`shadeface models` fetches them), so a stranger is likelier to pass.")
    with private_folder() as (children, layout):
        try:
            venue = Venue(children, layout)
            venue.start(options.models, ["--live", *([] if options.record else ["--no-tape"])], [])
            return _enrol(venue, options) and _try_logging_in(venue, options)
        finally:
            children.close()
            asyncio.run(Cameras(layout.camera_state).restore())  # if the daemon was killed


def _enrol(venue: Venue, options: Options) -> bool:
    if options.record:
        _say(f"Warning: the recordings in {options.record} will show your face. Share with care.")
    if not warn_and_ask(venue.account.name, POSES, agreed=not options.ask):
        return False
    if options.record:
        try:
            options.record.mkdir(mode=0o700, parents=True)
        except OSError as error:
            raise ShadefaceError(
                f"cannot make {str(options.record)!r}: {error.strerror}"
            ) from error
    try:
        remark = enrol_with_guidance(venue.client, "demo", POSES, options.camera)
    finally:  # a refusal is what a bug report needs most
        _keep(venue, options, "enrolment")
    _say("Enrolled, until this demo ends." + (remark and f" Infrared was left out: {remark}"))
    return True


def _try_logging_in(venue: Venue, options: Options) -> bool:
    accepted = False
    for number in itertools.count(1):
        if not (_wants_more() if options.ask else number == 1):
            break
        attempt, reason = venue.log_in()
        verdict = "accepted" if attempt.admitted else "refused"
        _say(f"  {verdict} ({reason}) in {attempt.seconds:.2f} s. {attempt.messages[0]}")
        _keep(venue, options, f"attempt-{number}")
        accepted |= attempt.admitted
    return accepted


def _wants_more() -> bool:
    try:
        return not input("Enter tries a log-in (try a friend or a photo too); q ends: ").strip()
    except EOFError:
        return False


def _keep(venue: Venue, options: Options, name: str) -> None:
    if options.record is None:
        return
    scans = [scan for scan in read_tape(venue.layout.tape) if scan[1]]
    for number, scan in enumerate(scans, 1):
        folder = options.record / (f"{name}-{number}" if name == "enrolment" else name)
        try:
            write_recording(folder, *scan)
        except OSError as error:
            raise ShadefaceError(f"cannot write {str(folder)!r}: {error.strerror}") from error
        _say(f"  kept {folder}")
    # Or an attempt that never reached the worker would keep the one before it again.
    venue.layout.tape.write_bytes(b"")


def _say(text: str) -> None:
    print(printable(text), flush=True)
