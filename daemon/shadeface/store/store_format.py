"""An account's looks as the bytes of a file. docs/storage.md gives the layout."""

import base64
import hmac
import json
import os
import re
import reprlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from io import BytesIO
from typing import NamedTuple

from shadeface import fields
from shadeface.errors import MalformedInputError
from shadeface.store import cipher

FORMAT = 2
MAX_LOOKS = 5
MAX_TEMPLATE_BYTES = 2 << 20
MAX_FILE_BYTES = 3 * MAX_LOOKS * MAX_TEMPLATE_BYTES
# Format 1 named no model, and was only ever written with this one.
FORMAT_1_MODEL = "fb143eea07838aa532d1c95df5f69899974ea0140e1fba05e94204be13ed74ee"
_LAST_DATE = 2**35
_VERSION = re.compile(rb"shadeface looks (\d{1,9})\n")
_HEADER = re.compile(rb".*\nuser (.*)\nuid (.*)\nmodel (.*)\nkey (.*)\n")


class Account(NamedTuple):
    name: str
    uid: int


@dataclass(frozen=True)
class StoredLook:
    """Its colour half or its infrared half may be empty."""

    name: str
    camera: str
    enrolled: int  # seconds since 1970
    template: bytes  # opaque here: only the worker parses it
    infrared_camera: str = ""
    infrared_template: bytes = b""
    together: bool = False  # whether the two cameras could stream at once
    screen: str = ""  # the connector of the screen that the colour camera sits on


def encode(looks: Sequence[StoredLook], account: Account, model: str, key: bytes) -> bytes:
    header = os.fsencode(
        f"shadeface looks {FORMAT}\nuser {account.name}\nuid {account.uid}\n"
        f"model {model}\nkey {_fingerprint(key)}\n"
    )
    entries = [
        {
            name: len(value) if isinstance(value, bytes) else value
            for name, value in vars(look).items()
        }
        for look in looks
    ]
    templates = [half for look in looks for half in (look.template, look.infrared_template)]
    content = b"".join([json.dumps({"looks": entries}).encode(), b"\n", *templates])
    return header + cipher.encrypt(key, header, content)


def decode(data: bytes, account: Account, model: str, key: bytes) -> list[StoredLook]:
    version, header = _VERSION.match(data), _HEADER.match(data)
    if version and int(version[1]) != FORMAT:
        raise MalformedInputError(f"format {int(version[1])} is not known to this release")
    if not (version and header):
        raise MalformedInputError("its header is damaged")
    user, uid, its_model, its_key = map(os.fsdecode, header.groups())
    if its_key != _fingerprint(key):
        raise MalformedInputError("it was encrypted under another key")
    content = BytesIO(cipher.decrypt(key, header[0], data[header.end() :]))
    if (user, uid) != (account.name, str(account.uid)):
        raise MalformedInputError("it was enrolled for another account")
    if its_model != model:
        raise MalformedInputError("it was enrolled with another recognition model")

    def template(entry: object, name: str) -> bytes:
        return content.read(int(fields.number(entry, name, "a look", 0, MAX_TEMPLATE_BYTES)))

    return _looks(fields.parse(content.readline(), "it"), template)


def decode_format_1(data: bytes) -> tuple[str, list[StoredLook]]:
    """The user's name and looks, from plain JSON."""
    record = fields.parse(data, "it")
    version = fields.field(record, "format", "the enrolment")
    if version != 1:
        raise MalformedInputError(f"format {reprlib.repr(version)} is not known to this release")
    user = fields.field(record, "user", "the enrolment")
    if not (isinstance(user, str) and user.isprintable()):
        raise MalformedInputError("its user's name is damaged")
    return user, _looks(record, _base64_template)


def _base64_template(entry: object, name: str) -> bytes:
    try:
        template = base64.b64decode(str(fields.field(entry, name, "a look")), validate=True)
    except ValueError as error:
        raise MalformedInputError(f'"{name}" of a look is not base64') from error
    if len(template) > MAX_TEMPLATE_BYTES:
        raise MalformedInputError(f'"{name}" of a look is over {MAX_TEMPLATE_BYTES} bytes')
    return template


def _looks(record: object, template: Callable[[object, str], bytes]) -> list[StoredLook]:
    return [
        StoredLook(
            str(fields.field(entry, "name", "a look")),
            str(fields.field(entry, "camera", "a look")),
            int(fields.number(entry, "enrolled", "a look", 0, _LAST_DATE)),
            template(entry, "template"),
            str(fields.field(entry, "infrared_camera", "a look")),
            template(entry, "infrared_template"),
            fields.field(entry, "together", "a look") is True,
            str(fields.field(entry, "screen", "a look")),
        )
        for entry in fields.items(record, "looks", "the enrolment", MAX_LOOKS)
    ]


def _fingerprint(key: bytes) -> str:
    """Tells a lost key from a damaged file."""
    return hmac.digest(key, b"fingerprint", "sha256")[:8].hex()
