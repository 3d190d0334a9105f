"""Packets between our own processes: a JSON header and opaque bytes, both of limited size."""

import json
import struct
from collections.abc import Sequence
from io import BufferedIOBase, BytesIO
from typing import TYPE_CHECKING, Any, NamedTuple

from shadeface import fields
from shadeface.camera import RawFrame
from shadeface.errors import MalformedInputError

if TYPE_CHECKING:  # the worker has no other use for asyncio
    from asyncio import StreamReader

MAX_HEADER_BYTES = 1 << 18
MAX_PAYLOAD_BYTES = 1 << 25
_SIZES = struct.Struct("<II")


class Packet(NamedTuple):
    header: dict[str, Any]
    payload: bytes = b""

    def encode(self) -> bytes:
        return self.head() + self.payload

    def head(self) -> bytes:
        """All that goes before the payload."""
        header = json.dumps(self.header).encode()
        return _SIZES.pack(len(header), len(self.payload)) + header


def pack_frame(frame: RawFrame, key: str = "frame") -> Packet:
    description = frame._asdict()
    data = description.pop("data")
    return Packet({key: description}, data)


def unpack_frame(packet: Packet, key: str = "frame") -> RawFrame:
    return RawFrame(**packet.header[key], data=packet.payload)


def pack_templates(job: str, templates: Sequence[bytes]) -> Packet:
    return Packet({"job": job, "sizes": list(map(len, templates))}, b"".join(templates))


def unpack_templates(packet: Packet) -> list[bytes]:
    templates = BytesIO(packet.payload)
    return [templates.read(size) for size in packet.header["sizes"]]


async def receive(reader: "StreamReader") -> Packet:
    """Raises EOFError when the other side has gone."""
    header, payload = _sizes(await reader.readexactly(_SIZES.size))
    return Packet(_header(await reader.readexactly(header)), await reader.readexactly(payload))


class Channel:
    """The blocking end, over a buffered stream."""

    def __init__(self, stream: BufferedIOBase) -> None:
        self._stream = stream

    def send(self, packet: Packet) -> None:
        self._stream.write(packet.encode())
        self._stream.flush()

    def receive(self) -> Packet:
        """Raises EOFError when the other side has gone."""
        header, payload = _sizes(self._read(_SIZES.size))
        return Packet(_header(self._read(header)), self._read(payload))

    def _read(self, size: int) -> bytes:
        data = self._stream.read(size)
        if len(data) < size:
            raise EOFError
        return data


def _sizes(data: bytes) -> tuple[int, int]:
    header, payload = _SIZES.unpack(data)
    if header > MAX_HEADER_BYTES or payload > MAX_PAYLOAD_BYTES:
        raise MalformedInputError("a packet is too large")
    return header, payload


def _header(data: bytes) -> dict[str, Any]:
    header = fields.parse(data, "a packet's header")
    if not isinstance(header, dict):
        raise MalformedInputError("a packet's header is not an object")
    return header
