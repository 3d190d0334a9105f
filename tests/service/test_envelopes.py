import struct
from random import Random

import pytest
from dbus_next import Message, MessageFlag

from shadeface.bus.envelopes import MAX_MESSAGE_BYTES, Kind, Splitter


def call(serial, text="", path="/test", **options):
    message = Message("test.Name", path, "test.Face", "Echo", signature="s", body=[text], **options)
    message.serial = serial
    return bytes(message._marshall())


def test_a_header_is_read_as_dbus_next_wrote_it():
    message = call(7, "text", flags=MessageFlag.NO_REPLY_EXPECTED)
    (envelope,) = Splitter().feed(message)
    assert envelope == (
        *(Kind.CALL, 7, False, "", "/test", "test.Face", "Echo", "", 0, "s"),
        *(len(message), message),
    )


def test_a_big_endian_header_is_read():
    fields = b"\5\1u\0" + struct.pack(">I", 9) + b"\7\1s\0" + struct.pack(">I", 4) + b":1.5\0"
    message = struct.pack(">cBBBIII", b"B", 2, 0, 1, 0, 3, len(fields)) + fields + bytes(3)
    (envelope,) = Splitter().feed(message)
    assert (envelope.serial, envelope.reply_serial, envelope.sender) == (3, 9, ":1.5")


@pytest.mark.parametrize("seed", range(10))
def test_however_the_stream_is_cut_only_what_is_small_and_readable_is_kept(seed):
    chance, splitter, envelopes = Random(seed), Splitter(), []
    largest = "x" * (MAX_MESSAGE_BYTES - len(call(1)))
    messages = [
        call(1),
        call(2, largest),
        call(3, largest + "x"),
        call(4, path="/" + "x" * MAX_MESSAGE_BYTES),
        call(5).replace(b"\1\1o", b"\1\1v"),
        call(6, "x" * 5 * MAX_MESSAGE_BYTES),
        call(7, "last"),
    ]
    stream = b"".join(messages)
    while stream:
        cut = chance.choice([1, 7, 16, 100, 5000, 200_000])
        envelopes += splitter.feed(stream[:cut])
        stream = stream[cut:]
    kept = {envelope.serial: envelope.message for envelope in envelopes}
    assert kept == {1: messages[0], 2: messages[1], 3: b"", 6: b"", 7: messages[6]}
