"""Taking the last layers off an ONNX file. Only for a file whose hash has been checked.

The `onnx` package would take more memory than the cut saves. The numbers are those of onnx.proto.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from shadeface.vision.arrays import Floats

_GRAPH = 7
_NODE, _INITIALIZER, _INPUT, _OUTPUT, _VALUE_INFO = 1, 5, 11, 12, 13
# The field that names each. A node goes by its output.
_NAME = {_NODE: 2, _INITIALIZER: 8, _INPUT: 1, _OUTPUT: 1, _VALUE_INFO: 1}
_DATA_TYPE, _FLOAT_DATA, _RAW_DATA = 2, 4, 9
_DTYPES = {1: "<f4", 3: "i1", 7: "<i8"}
_SIZED = 2  # protobuf's wire type for bytes. The only other in these messages is a number.


class _Field(NamedTuple):
    number: int
    content: memoryview
    whole: memoryview


def cut(model: bytes, marker: str, output: str) -> tuple[bytes, dict[str, Floats]]:
    """The model without whatever has `marker` in its name, and those layers' weights, flat."""
    parts = list(_fields(memoryview(model)))
    kept: list[bytes | memoryview] = []
    weights = {}
    for entry in _fields(next(part.content for part in parts if part.number == _GRAPH)):
        inside = (
            {f.number: f.content for f in _fields(entry.content)} if entry.number in _NAME else {}
        )
        name = str(inside[_NAME[entry.number]], "ascii") if inside else ""
        if entry.number == _VALUE_INFO and name == output:
            kept.append(_sized(_OUTPUT, entry.content))
        elif marker not in name:
            kept.append(entry.whole)
        elif entry.number == _INITIALIZER:
            data = inside.get(_RAW_DATA) or inside[_FLOAT_DATA]
            weights[name] = np.frombuffer(data, _DTYPES[inside[_DATA_TYPE][0]]).copy()
    others = (part.whole for part in parts if part.number != _GRAPH)
    return b"".join([*others, _sized(_GRAPH, b"".join(kept))]), weights


def _fields(message: memoryview) -> Iterator[_Field]:
    while message:
        key, after_key = _varint(message, 0)
        value, after_value = _varint(message, after_key)
        start, end = (
            (after_value, after_value + value) if key & 7 == _SIZED else (after_key, after_value)
        )
        yield _Field(key >> 3, message[start:end], message[:end])
        message = message[end:]


def _varint(data: memoryview, at: int) -> tuple[int, int]:
    """The number that starts there, and where it ends."""
    if data[at] < 0x80:
        return data[at], at + 1
    rest, end = _varint(data, at + 1)
    return rest << 7 | data[at] & 0x7F, end


def _sized(number: int, content: bytes | memoryview) -> bytes:
    head, size = [number << 3 | _SIZED], len(content)
    while size >= 0x80:
        head.append(size & 0x7F | 0x80)
        size >>= 7
    return bytes([*head, size]) + content
