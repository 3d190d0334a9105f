"""The infrared emitter, through "Microsoft extensions to USB Video Class 1.5" and nothing else.

A guessed write to an extension unit can destroy a camera. So the unit is found by its GUID, the
control must be one that it declares, and every value written is one that the camera gave.
"""

import struct
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple
from uuid import UUID

from shadeface.camera._v4l2 import lib
from shadeface.camera.node import Node

_GUID = UUID("0f3f95dc-2632-4c4e-92c9-a04782f43bc8").bytes_le
_FACE_AUTHENTICATION, _METADATA = 6, 9
_ALTERNATE, _SUBTRACT = 0b010, 0b100
_ENTRY_BYTES = 8  # a streaming interface's number, then its flags

_INTERFACE, _CLASS_SPECIFIC = 0x04, 0x24
_VIDEO_CONTROL = b"\x0e\x01"
_HEADER, _EXTENSION_UNIT = b"\x01", b"\x06"

_BLOCK = struct.Struct("<10xBB")  # struct uvc_meta_buf: the payload header's length and flags
_HAS_PTS, _HAS_SCR = 0x04, 0x08
_ITEM = struct.Struct("<II")
_FRAME_ILLUMINATION = 6


class MicrosoftUnit(NamedTuple):
    number: int
    controls: int  # bit 0 is selector 1
    streams: bytes  # the numbers of the streaming interfaces that it governs

    def read(self, node: Node, selector: int, query: int = lib.UVC_GET_CUR) -> bytes:
        """Empty if the camera does not have the control, or will not say."""
        if self.controls >> (selector - 1) & 1:
            with suppress(OSError):
                length = node.query_unit(self.number, selector, lib.UVC_GET_LEN, bytes(2))
                blank = bytes(int.from_bytes(length, "little"))
                return node.query_unit(self.number, selector, query, blank)
        return b""

    def write(self, node: Node, selector: int, value: bytes) -> None:
        node.query_unit(self.number, selector, lib.UVC_SET_CUR, value)

    def infrared_streams(self, node: Node) -> list[int]:
        offer = self.read(node, _FACE_AUTHENTICATION, lib.UVC_GET_MAX)
        return list(_face_modes(offer)[1::_ENTRY_BYTES])

    def wanted(self, node: Node) -> dict[int, bytes]:
        """The value for each selector that starts the emitter or the lit flag."""
        values = {}
        value = bytearray(self.read(node, _FACE_AUTHENTICATION, lib.UVC_GET_MAX))
        if offer := _face_modes(bytes(value)):
            for flags in range(2, len(offer), _ENTRY_BYTES):
                mode = offer[flags] & _ALTERNATE or offer[flags] & _SUBTRACT
                value[flags : flags + _ENTRY_BYTES - 1] = mode.to_bytes(_ENTRY_BYTES - 1, "little")
            values[_FACE_AUTHENTICATION] = bytes(value)
        if any(most := self.read(node, _METADATA, lib.UVC_GET_MAX)) and len(most) == 4:
            values[_METADATA] = most
        return values


def _face_modes(offer: bytes) -> bytes:
    """A count and that many entries; empty unless they are just as documented."""
    size = 1 + offer[0] * _ENTRY_BYTES if offer else 0
    flags = offer[2:size:_ENTRY_BYTES]
    if flags and size <= len(offer) and all(f & (_ALTERNATE | _SUBTRACT) for f in flags):
        return offer[:size]
    return b""


def find_unit(descriptors: bytes, interface: int) -> MicrosoftUnit | None:
    streams = b""
    for entry in _control_descriptors(descriptors, interface):
        if entry[2:3] == _HEADER:
            streams = entry[12:]
        elif entry[2:3] == _EXTENSION_UNIT and entry[4:20] == _GUID:
            with suppress(IndexError):
                start = 23 + entry[21]  # after the input pins and the bitmap's size
                controls = entry[start : start + entry[start - 1]]
                return MicrosoftUnit(entry[3], int.from_bytes(controls, "little"), streams)
    return None


def _control_descriptors(descriptors: bytes, interface: int) -> Iterator[bytes]:
    inside = False
    while len(descriptors) >= 3 and descriptors[0] >= 3:
        entry, descriptors = descriptors[: descriptors[0]], descriptors[descriptors[0] :]
        if entry[1] == _INTERFACE:
            inside = entry[2] == interface and entry[5:7] == _VIDEO_CONTROL
        elif inside and entry[1] == _CLASS_SPECIFIC:
            yield entry


def lit_flag(metadata: bytes) -> bool | None:
    """From one frame's buffer on the metadata node. Its items may span payload headers."""
    items = b""
    while len(metadata) >= _BLOCK.size:
        length, flags = _BLOCK.unpack_from(metadata)
        clocks = 4 * bool(flags & _HAS_PTS) + 6 * bool(flags & _HAS_SCR)
        end = _BLOCK.size + max(length - 2, 0)
        items, metadata = items + metadata[_BLOCK.size + clocks : end], metadata[end:]
    while len(items) > _ITEM.size:
        kind, size = _ITEM.unpack_from(items)
        if size < _ITEM.size:
            break
        if kind == _FRAME_ILLUMINATION and size > _ITEM.size:
            return bool(items[_ITEM.size] & 1)
        items = items[size:]
    return None
