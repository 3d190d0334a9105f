"""What a camera says of itself, which any USB device can choose."""

import errno
import struct
from types import SimpleNamespace

from shadeface.camera._v4l2 import lib
from shadeface.camera.emitter import MicrosoftUnit, find_unit, lit_flag
from shadeface.camera.exposure import Exposure
from shadeface.camera.modes import ENCODINGS, Mode, choose_mode
from shadeface.camera.node import Limits
from tests.fuzz.mutation import cases, damaged_bytes
from tests.support import usb_descriptors as usb

SELECTORS = (usb.FACE_AUTHENTICATION, usb.METADATA)
DESCRIPTORS = usb.control_interface(0, exposure=True, microsoft=SELECTORS)
DESCRIPTORS += usb.streaming_interface(1, 1, usb.INFRARED_GREY, 340, 340, 1, 30)
EXTREMES = [0, 1, -1, 3, 255, 10_000, 2**31 - 1, -(2**31)]


def test_a_unit_is_found_only_by_microsofts_guid():
    found = []
    for number, chance in cases(3000):
        descriptors = damaged_bytes(chance, DESCRIPTORS)
        if unit := find_unit(descriptors, 0):
            assert bytes([unit.number]) + usb.MICROSOFT.bytes_le in descriptors, number
        found.append(bool(unit))
    assert set(found) == {True, False}


def test_metadata():
    items = struct.pack("<IIQ", 3, 16, 0) + struct.pack("<IIII", 6, 16, 1, 0)
    good = b"".join(
        bytes(10) + bytes([12 + len(part), 0x0C]) + bytes(10) + part
        for part in (items[:20], items[20:])
    )
    assert lit_flag(good) is True
    flags = {lit_flag(damaged_bytes(chance, good)) for _, chance in cases(3000)}
    assert flags == {True, False, None}


def test_a_unit_is_sent_only_bits_that_it_offered_even_if_its_answers_change():
    def query_unit(_unit, selector, query, data):
        if chance.random() < 0.1:
            raise OSError(errno.EIO, "no answer")
        if query == lib.UVC_GET_LEN:
            good = usb.face_modes(1, 0b011) if selector == usb.FACE_AUTHENTICATION else b"\1\0\0\0"
            pending[:] = [damaged_bytes(chance, good) if chance.random() < 0.5 else good]
            return struct.pack("<H", len(pending[0]))
        offered[selector] = pending[0]
        return pending[0]

    node, pending, sent = SimpleNamespace(query_unit=query_unit), [], 0
    for number, chance in cases(2000):  # noqa: B007 (`query_unit` uses it)
        offered = {}
        for selector, value in MicrosoftUnit(14, 0xFFFF, b"\1").wanted(node).items():
            assert len(value) == len(offered[selector]), number
            assert not any(a & ~b for a, b in zip(value, offered[selector], strict=True)), number
            sent += 1
    assert sent


def test_whatever_modes_and_limits_are_claimed_the_settings_fit_the_kernels_fields():
    exposed = 0
    for number, chance in cases(2000):
        sides, rates = [0, 64, 480, 640, 65535], [0, 1e-3, 1, 30, 1e7]
        modes = [
            Mode(chance.choice(ENCODINGS), *chance.choices(sides, k=2), chance.choice(rates))
            for _ in range(4)
        ]
        if mode := choose_mode(modes):
            assert 0 < round(1000 * mode.rate) < 2**32, number
            times, gains = (Limits(*chance.choices(EXTREMES, k=3)) for _ in range(2))
            exposure = Exposure(times, gains, 10_000 / mode.rate, 100)
            setting = exposure.nearest(times.default)
            for level in chance.choices([0, 1e-9, 0.3, 1], k=3):
                swing = max(exposure.swing(setting, [level, chance.random()], 0), 0)
                setting = exposure.corrected(setting, level, chance.choice([0, swing]))
                assert all(-(2**31) <= value < 2**31 for value in setting), number
            exposed += 1
    assert exposed
