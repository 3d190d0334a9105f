"""A PAM service of our own, run by the real libpam: the face first, then a password."""

import ctypes
import secrets
import time
from pathlib import Path
from typing import NamedTuple

import pam

from shadeface.errors import ShadefaceError

MODULE = Path(__file__).with_name("pam_shadeface.so")  # setup.py builds it
SERVICE = "shadeface-demo"

# Shaped like Debian's common-auth, with grep in place of pam_unix.
_STACK = """\
auth [success=2 cred_insufficient=die default=ignore] [{module}] {arguments}
auth [success=1 default=ignore] pam_exec.so expose_authtok quiet /bin/grep -qzxF {password}
auth requisite pam_deny.so
auth required pam_permit.so
auth [default=ignore] [{module}] succeeded {arguments}
account required pam_permit.so
"""


class Attempt(NamedTuple):
    admitted: bool
    messages: list[str]  # all that PAM said, the password prompt included
    seconds: float


class PamStack:
    def __init__(self, folder: Path, *arguments: str, module: Path = MODULE) -> None:
        if not module.is_file():
            raise ShadefaceError(f"{str(module)!r} is missing: install shadeface again")
        self.folder = folder
        self.password = secrets.token_hex(8)
        folder.mkdir(exist_ok=True)
        (folder / SERVICE).write_text(
            _STACK.format(module=module, arguments=" ".join(arguments), password=self.password)
        )
        (folder / "other").write_text("auth required pam_deny.so\n")

    def start(self, service: bytes, user: bytes, conversation: object, handle: object) -> int:
        """In place of pam_start, which would read the machine's own /etc/pam.d."""
        libpam = ctypes.CDLL("libpam.so.0")
        return int(
            libpam.pam_start_confdir(service, user, conversation, bytes(self.folder), handle)
        )

    def authenticate(self, user: str, password: str = "") -> Attempt:
        authenticator = pam.PamAuthenticator()
        authenticator.pam_start = self.start
        began = time.monotonic()
        admitted = authenticator.authenticate(user, password, SERVICE)
        return Attempt(admitted, authenticator.messages, time.monotonic() - began)
