"""Splitting a D-Bus stream into messages, and reading no more of each than its header.

Any local user can send the daemon 32 MB at a time, or a million small messages. dbus-next would
decode them all, remember every signature, and leave the bus at the first that it cannot read.
"""

import struct
from collections.abc import Iterator
from enum import IntEnum
from typing import Any, NamedTuple

MAX_MESSAGE_BYTES = 1 << 16

# The layout and the codes are those of "Message Format" in the D-Bus specification.
_FIXED = {ord("l"): struct.Struct("<xBBxIII"), ord("B"): struct.Struct(">xBBxIII")}
_NUMBER = {ord("l"): struct.Struct("<I"), ord("B"): struct.Struct(">I")}
_FIXED_BYTES = 16
_NO_REPLY_EXPECTED = 1
_PATH, _INTERFACE, _MEMBER, _ERROR, _REPLY_SERIAL, _, _SENDER, _SIGNATURE = range(1, 9)


class Kind(IntEnum):
    CALL = 1
    RETURN = 2
    ERROR = 3
    SIGNAL = 4


class Envelope(NamedTuple):
    kind: int
    serial: int
    wants_reply: bool
    sender: str  # written by the bus, so no peer can pass for another
    path: str
    interface: str
    member: str
    error: str
    reply_serial: int
    signature: str
    size: int
    message: bytes  # the whole of it; empty if it is over the limit


class Splitter:
    def __init__(self) -> None:
        self._kept = b""
        self._to_skip = 0

    def feed(self, data: bytes) -> Iterator[Envelope]:
        """A message whose very header is too long, or unreadable, gives nothing."""
        data, start = self._kept + data, self._to_skip
        while len(data) - start >= _FIXED_BYTES:
            _, _, body, _, fields = _FIXED[data[start]].unpack_from(data, start)
            header = _FIXED_BYTES + fields
            size = _aligned(header) + body
            if header <= MAX_MESSAGE_BYTES:
                needed = size if size <= MAX_MESSAGE_BYTES else header
                if len(data) - start < needed:
                    break
                if envelope := _read(data[start : start + needed], size):
                    yield envelope
            start += size
        self._kept, self._to_skip = data[start:], max(start - len(data), 0)


def _read(data: bytes, size: int) -> Envelope | None:
    kind, flags, _, serial, length = _FIXED[data[0]].unpack_from(data)
    try:
        field = _fields(data, _FIXED_BYTES + length).get
    except (ValueError, IndexError, struct.error):
        return None
    return Envelope(
        kind,
        serial,
        not flags & _NO_REPLY_EXPECTED,
        field(_SENDER, ""),
        field(_PATH, ""),
        field(_INTERFACE, ""),
        field(_MEMBER, ""),
        field(_ERROR, ""),
        field(_REPLY_SERIAL, 0),
        field(_SIGNATURE, ""),
        size,
        data if size <= MAX_MESSAGE_BYTES else b"",
    )


def _fields(data: bytes, end: int) -> dict[int, Any]:
    fields: dict[int, Any] = {}
    number, at = _NUMBER[data[0]].unpack_from, _FIXED_BYTES
    while at < end:
        code, form = data[at], data[at + 1 : at + 3]
        if form == b"\1u":
            (fields[code],), stop = number(data, at + 4), at + 7
        elif form == b"\1g":
            stop = at + 5 + data[at + 4]
            fields[code] = data[at + 5 : stop].decode()
        elif form in (b"\1s", b"\1o"):
            stop = at + 8 + number(data, at + 4)[0]
            fields[code] = data[at + 8 : stop].decode()
        else:
            raise ValueError("no known field has this type")
        at = _aligned(stop + 1)
    return fields


def _aligned(offset: int) -> int:
    return offset + -offset % 8
