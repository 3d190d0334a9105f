"""Frames, faults, and the controls that are changed and put back."""

import asyncio
import errno
import shutil
import threading
from struct import pack

import pytest

from shadeface.camera import CameraError, webcam
from shadeface.camera._v4l2 import lib
from shadeface.camera.emitter import lit_flag
from tests.support import fake_laptops as laptops
from tests.support.fake_laptops import colour_node, infrared_node, microsoft_unit
from tests.support.fake_v4l2 import GAIN, MODE, TIME, Shot
from tests.support.usb_descriptors import MICROSOFT_UNIT, face_modes


def showing(*shots):
    return lambda _node: (shot for shot in shots)


async def take(machine, count=1, index=0, patient=False):
    camera = (await machine.find())[index]
    try:
        async with camera.stream(patient=patient) as frames:
            return [await anext(frames) for _ in range(count)]
    finally:
        await webcam.all_closed()


async def obstacle_of(work):
    with pytest.raises(CameraError) as raised:
        await work
    return raised.value.obstacle


async def test_only_whole_frames_in_time_order_come_out(machine):
    shots = [
        Shot(b"a", 5.25),
        Shot(b"x", 6, damaged=True),
        Shot(b"", 7),
        Shot(b"y", 5),
        Shot(b"b", 8),
    ]
    machine.plug(colour_node(film=showing(*shots)))
    assert [(f.time, f.data) for f in await take(machine, 2)] == [(5.25, b"a"), (8, b"b")]


async def test_all_that_is_automatic_stops_for_the_stream(machine):
    (node,) = machine.plug(colour_node())
    (camera,) = await machine.find()
    async with camera.stream(patient=False):
        assert node.priority == lib.V4L2_PRIORITY_RECORD
        assert node.values[MODE] == lib.V4L2_EXPOSURE_MANUAL
        assert node.values[lib.V4L2_CID_AUTO_WHITE_BALANCE] == 0
        assert node.values[lib.V4L2_CID_EXPOSURE_AUTO_PRIORITY] == 0


@pytest.mark.parametrize("limits", [{}, {MODE: (3, 3, 3), TIME: (1, 500, 100), GAIN: (0, 9, 4)}])
async def test_a_camera_without_manual_exposure_works(machine, limits):
    (node,) = machine.plug(colour_node(limits=limits))
    (camera,) = await machine.find()
    async with camera.stream(patient=False) as frames:
        assert (await anext(frames)).data
        assert not await camera.expose(1.0)
        assert not camera.suits(0.3)
        assert node.values == {control: limit[2] for control, limit in limits.items()}


@pytest.mark.parametrize(
    "laptop", [laptops.dell_latitude_7420, laptops.hp_wide_vision, laptops.realtek_integrated]
)
@pytest.mark.parametrize(("room", "stripes"), [(0.01, 1), (0.01, 6), (2, 1), (40, 1)])
async def test_exposure_settles_with_headroom_and_starts_there_next_time(
    machine, laptop, room, stripes
):
    node = laptop(machine)[0]

    def level(light):
        least, most, _ = node.limits.get(GAIN, (0, 1, 0))
        gain = 6 ** ((node.values.get(GAIN, 0) - least) / (most - least))  # not what is guessed
        return min(light * node.values[TIME] * gain / 1000, 1)

    for _ in range(5):
        camera, changes = (await machine.find())[0], 0
        async with camera.stream(patient=False):
            suited = camera.suits(level(room))
            while changes < 4 and await camera.expose(level(room)):
                changes += 1
            assert suited == (changes == 0)
            levels, time = [level(room), level(room + stripes)], node.values[TIME]
        camera.learn(levels)
    assert changes == 0
    assert 0.25 < levels[1] < 0.9
    assert time <= 333
    assert time < 100 or time % 100 == 0  # whole flickers of a 50 Hz lamp


@pytest.mark.parametrize("mended_by", ["the next start", "the next stream"])
async def test_controls_are_restored_after_a_kill(machine, tmp_path, mended_by):
    nodes = laptops.dell_latitude_7420(machine)
    nodes[0].values[TIME] = 77

    def controls():
        return [(dict(node.values), dict(node.unit_values)) for node in nodes]

    before, (colour, infrared) = controls(), await machine.find()
    async with colour.stream(patient=False), infrared.stream(patient=False):
        await colour.expose(0)
        during = controls()
        shutil.copytree(machine.state, tmp_path / "at the kill")
    await webcam.all_closed()
    assert all(a != b for a, b in zip(before, during, strict=True))
    shutil.copytree(tmp_path / "at the kill", machine.state, dirs_exist_ok=True)
    for node, values in zip(nodes, during, strict=True):
        node.values, node.unit_values = values

    if mended_by == "the next start":
        await machine.cameras.restore()
    else:
        await take(machine, index=0)
        await take(machine, index=1)
    assert controls() == before
    assert not list(machine.state.glob("*.undo"))


async def test_nothing_is_changed_unless_it_can_be_noted_first(machine):
    (node,) = machine.plug(colour_node())
    before = dict(node.values)
    machine.state.write_text("not a folder")
    assert await obstacle_of(take(machine)) == "camera-fault"
    assert node.values == before


async def test_damaged_notes_are_ignored(machine):
    machine.plug(colour_node())
    await take(machine)
    (habits,) = machine.state.iterdir()
    for path in (habits, habits.with_suffix(".undo")):
        path.write_text("[1,")
    assert await take(machine)


async def test_a_cancelled_request_restores_and_closes_the_camera(machine):
    (node,) = machine.plug(colour_node())
    before, request = dict(node.values), asyncio.create_task(take(machine, 10**6))
    while not node.streaming:
        await asyncio.sleep(0.001)
    request.cancel()
    await asyncio.wait([request])
    assert (node.values, node.handles) == (before, [])


async def test_a_slow_closing_holds_up_the_next_camera_but_not_the_request(machine):
    may_close = threading.Event()

    def film(_node):
        try:
            while True:
                yield Shot(b"a")
        finally:
            may_close.wait(30)

    colour, infrared = machine.plug(colour_node(film=film), infrared_node())
    first, second = await machine.find()
    async with first.stream(patient=False) as frames:
        await anext(frames)
    assert colour.streaming
    asyncio.get_running_loop().call_later(0.05, may_close.set)
    async with second.stream(patient=False):
        assert (colour.streaming, infrared.streaming) == (False, True)


async def test_a_busy_camera_is_not_touched(machine):
    (node,) = machine.plug(colour_node(busy=True))
    assert await obstacle_of(take(machine)) == "camera-busy"
    assert (node.priority, machine.state.exists()) == (None, False)
    node.busy = False
    assert await take(machine)


async def test_a_camera_unplugged_mid_stream_is_restored_when_it_is_back(machine):
    def film(node):
        yield Shot(b"a")
        node.failure = errno.ENODEV
        yield Shot(b"b")

    (node,) = machine.plug(colour_node(film=film))
    before = dict(node.values)
    assert await obstacle_of(take(machine, 2)) == "camera-unplugged"
    assert node.values != before
    node.failure = 0
    assert await take(machine)
    assert node.values == before


@pytest.mark.parametrize("shots", [[], [Shot(b"a")], [Shot(b"a", damaged=True)] * 3])
async def test_a_stalled_camera_is_given_up(machine, monkeypatch, shots):
    monkeypatch.setattr(webcam, "STALL_SECONDS", 0.02)
    machine.plug(colour_node(film=showing(*shots)))
    assert await obstacle_of(take(machine, 2)) == "camera-stalled"


async def test_a_camera_is_given_the_time_that_it_needed_before(machine, monkeypatch):
    waits = []

    def read(_stream, seconds):
        waits.append(seconds)
        clock[0] += 1.2

    clock = [0.0]
    monkeypatch.setattr(webcam, "STALL_SECONDS", 0.8)
    monkeypatch.setattr(webcam, "time", type("Clock", (), {"monotonic": lambda: clock[0]}))
    monkeypatch.setattr(webcam.Stream, "read", read)
    machine.plug(colour_node())
    for patient in (False, True, False):
        await take(machine, patient=patient)
    assert waits == pytest.approx([0.8, 3, 1.8])


@pytest.mark.parametrize(("offered", "chosen"), [(0b011, 0b010), (0b101, 0b100), (0b111, 0b010)])
async def test_the_emitter_gets_a_mode_that_it_offers_for_every_stream(machine, offered, chosen):
    (node,) = machine.plug(infrared_node(unit=microsoft_unit(offered)))
    await take(machine)
    await take(machine)
    started = [(6, face_modes(3, chosen)), (9, b"\x01\0\0\0")]
    restored = [(6, face_modes(3, 1)), (9, bytes(4))]
    assert node.unit_writes == [(MICROSOFT_UNIT, *write) for write in started + restored] * 2


@pytest.mark.parametrize(
    "offer", [face_modes(3, 0b001), bytes(9), b"\x02" + face_modes(3, 2)[1:], b"\x01\x03\x02", b""]
)
async def test_an_offer_that_is_not_as_documented_gets_no_write(machine, offer):
    (node,) = machine.plug(infrared_node(unit={6: (bytes(len(offer)), offer)}))
    assert await take(machine)
    assert node.unit_writes == []


@pytest.mark.parametrize(
    ("formats", "flags"),
    [(["UVCM"], [True, None, False]), (["\0\0\0\0"], [True, None, False]), ([], [None] * 3)],
    ids=["Linux 6.17", "Linux 6.1", "no flag"],
)
async def test_the_lit_flag_is_read_where_the_kernel_passes_it(machine, formats, flags):
    shots = [
        Shot(b"x", 1, True, False),
        *(Shot(b"a", 2 + n, lit=x) for n, x in enumerate([1, None, 0])),
    ]
    (node,) = machine.plug(infrared_node(film=showing(*shots)))
    node.metadata.metadata_formats = formats
    assert [frame.lit for frame in await take(machine, 3)] == flags


def test_the_lit_flag_is_found_after_other_items_and_across_headers():
    items = pack("<II4x", 3, 12) + pack("<IIII", 6, 16, 1, 0)
    blocks = (
        pack("<10xBB10x", 12 + 14, 0x8C) + items[:14] + pack("<10xBB4x", 6 + 14, 0x84) + items[14:]
    )
    assert lit_flag(blocks) is True
    assert {lit_flag(blocks[:end]) for end in range(len(blocks) - 7)} == {None}
    assert lit_flag(bytes(64)) is None
    assert lit_flag(pack("<10xBB", 18, 0x80) + bytes(16)) is None
