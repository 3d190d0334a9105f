import struct
from io import BytesIO

import pytest

from shadeface.camera import RawFrame
from shadeface.errors import MalformedInputError
from shadeface.worker.wire import Channel, pack_frame, unpack_frame

FRAME = RawFrame(-0.125, 2, 1, "BGR3", bytes(range(6)))


def receive(data):
    return Channel(BytesIO(data)).receive()


def test_a_frame_survives():
    assert unpack_frame(receive(pack_frame(FRAME).encode())) == FRAME


def test_a_cut_packet_is_an_end_of_file():
    with pytest.raises(EOFError):
        receive(pack_frame(FRAME).encode()[:-1])


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (struct.pack("<II", 2**31, 0), "too large"),
        (struct.pack("<II", 2, 2**31) + b"{}", "too large"),
        (struct.pack("<II", 2, 0) + b"\x80\x04", "not valid JSON"),
        (struct.pack("<II", 2, 0) + b"[]", "not an object"),
    ],
)
def test_a_malformed_packet_is_refused(data, cause):
    with pytest.raises(MalformedInputError, match=cause):
        receive(data)
