"""Going through a real PAM service as far as a face can, and no further.

Any answer to a password prompt, even an error, would count as a failure towards faillock. So PAM
runs in a process of its own, which ends at the first prompt. It has a terminal of its own too, on
which nothing is typed: the module waits for the gesture as it would for a person, and no password
can be taken for a face.
"""

import ctypes
import fcntl
import json
import os
import subprocess
import sys
import termios
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import pam
from pam.__internals import PamConv, conv_func

from shadeface.cli.running import printable
from shadeface.errors import ShadefaceError
from shadeface.policy.gesture import PROMPT
from shadeface.reasons import Reason

_FOLDERS = (Path("/etc/pam.d"), Path("/usr/lib/pam.d"))
_TAPS_ONLY = "Tap Ctrl twice for face."  # a password typed here would land in the shell
_PROMPTS = (pam.PAM_PROMPT_ECHO_OFF, pam.PAM_PROMPT_ECHO_ON)


class Result(NamedTuple):
    outcome: str  # face, password, open (it asked for neither) or refused
    message: str
    messages: list[str]  # PAM's own


def check_service(service: str, folder: Path | None) -> None:
    """libpam would quietly use the service `other`."""
    folders = [folder] if folder else _FOLDERS
    if "/" in service or not any(os.path.isfile(each / service) for each in folders):  # noqa: PTH113
        raise ShadefaceError(f"there is no PAM service {service!r} in {folders[0]}")


def attempt(service: str, user: str, folder: Path | None, show: Callable[[str], None]) -> Result:
    command = [sys.executable, "-P", "-m", __name__, service, user, str(folder or "")]
    messages, ending = [], {"refused": "a PAM module crashed"}
    ours, theirs = os.openpty()
    try:
        with subprocess.Popen(
            command, stdin=theirs, stdout=subprocess.PIPE, start_new_session=True
        ) as child:
            try:
                for event in map(json.loads, child.stdout or ()):
                    if "message" in event:
                        messages.append(event["message"])
                        show(_TAPS_ONLY if messages[-1] == PROMPT else printable(messages[-1]))
                    else:
                        ending = event
            finally:
                child.kill()
    finally:
        os.close(ours)
        os.close(theirs)
    return Result(*_conclude(service, messages, ending), messages)


def _conclude(service: str, messages: list[str], ending: dict[str, str]) -> tuple[str, str]:
    recognised = Reason.MATCH.advice in messages
    if "admitted" in ending:
        if recognised:
            return "face", f"Match: {service} accepts your face, with no password."
        return "open", f"Not tested: {service} let you in without asking for a face or a password."
    if "refused" in ending:
        return "refused", f"No match: {service} refused ({ending['refused']})."
    if recognised:
        return "password", f"Your face matched, but {service} asks for a password as well."
    if not messages:
        return "password", (
            f"No scan: {service} asked for the password at once. Face log-in is off for it, or "
            "cannot be used from here (see `shadeface doctor`). Most lock screens always ask "
            "first: to test one, lock the screen and press Enter."
        )
    lacking = "No scan: two taps of Ctrl were not seen" if messages[-1] == PROMPT else "No match"
    return "password", f"{lacking}, so {service} would now ask for the password."


def _authenticate(service: str, user: str, folder: str) -> None:
    """In the child. Each event is a line of JSON."""
    fcntl.ioctl(sys.stdin, termios.TIOCSCTTY, 0)
    events = os.fdopen(os.dup(sys.stdout.fileno()), "w")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # a module may print

    def tell(**event: str) -> None:
        print(json.dumps(event), file=events, flush=True)

    def start(name: bytes, login: bytes, conversation: Any, handle: object) -> int:
        """python-pam's own conversation answers every prompt, and keeps messages until the end."""
        usual = conversation._obj

        def converse(count: int, messages: Any, responses: Any, data: int) -> int:
            for message in (messages[index].contents for index in range(count)):
                text = (message.msg or b"").decode(errors="replace")
                if message.msg_style in _PROMPTS:
                    tell(prompt=text)
                    os._exit(0)
                tell(message=text)
            return int(usual.conv(count, messages, responses, data))

        kept.append(PamConv(conv_func(converse), usual.appdata_ptr))
        start_in = ctypes.CDLL("libpam.so.0").pam_start_confdir
        confdir = os.fsencode(folder) or None
        return int(start_in(name, login, ctypes.byref(kept[-1]), confdir, handle))

    kept: list[Any] = []  # for as long as libpam may call them
    authenticator = pam.PamAuthenticator()
    authenticator.pam_start = start
    names = os.fsencode(user), b"", os.fsencode(service)
    if authenticator.authenticate(*names, encoding="latin-1", resetcreds=False):
        tell(admitted="")
    else:
        tell(refused=str(authenticator.reason))


if __name__ == "__main__":
    _authenticate(*sys.argv[1:])
