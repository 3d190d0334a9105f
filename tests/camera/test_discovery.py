import errno
import json
from functools import partial

import pytest

from shadeface.camera import discovery
from shadeface.camera._v4l2 import lib
from shadeface.camera.modes import Mode, choose_mode
from shadeface.camera.webcam import all_closed
from shadeface.cli.main import main
from tests.support import fake_laptops as laptops
from tests.support.fake_laptops import VGA, colour_node, infrared_node
from tests.support.fake_v4l2 import FakeNode

YUYV_VGA = ("colour", "YUYV 640x480 at 30 fps")
LAPTOPS = {
    laptops.dell_latitude_7420: [YUYV_VGA, ("infrared", "GREY 640x360 at 15 fps")],
    laptops.hp_wide_vision: [YUYV_VGA, ("infrared", "YUYV 340x340 at 30 fps")],
    laptops.realtek_integrated: [("colour", "MJPG 1280x720 at 30 fps")],
    laptops.surface_laptop_3: [("infrared", "GREY 480x480 at 60 fps")],
    laptops.asus_vivobook: [("infrared", "GREY 640x360 at 30 fps")],
    laptops.hp_spectre_x360: [YUYV_VGA],
}


async def obstacles(machine, **choices):
    return [camera.fault and camera.fault.obstacle for camera in await machine.find(**choices)]


@pytest.mark.parametrize("laptop", LAPTOPS)
async def test_each_laptops_cameras_are_found_stream_and_are_left_as_they_were(machine, laptop):
    nodes = laptop(machine)
    before = [(dict(node.values), dict(node.unit_values)) for node in nodes]
    cameras = await machine.find()
    assert [(camera.kind, str(camera.sensor.mode)) for camera in cameras] == LAPTOPS[laptop]
    assert cameras[0].companion == (cameras[1].identity if len(cameras) > 1 else "")
    for camera, node in zip(cameras, nodes, strict=True):
        async with camera.stream(patient=False) as frames:
            frame = await anext(frames)
        assert node.mode == (frame.encoding, frame.width, camera.sensor.mode.rate)
        assert frame.full_range == (frame.encoding != "YUYV")
        assert bool(node.unit_writes) == bool(node.unit)
    await all_closed()
    assert [(node.values, node.unit_values) for node in nodes] == before


async def test_an_image_processor_is_one_camera_that_needs_libcamera(machine):
    laptops.intel_ipu6(machine)
    assert await obstacles(machine) == ["needs-libcamera"]
    machine.plug(colour_node(), hops=["removable"])
    assert await obstacles(machine) == [None, "needs-libcamera"]


async def test_identity_follows_the_device_not_its_port_or_node(machine):
    machine.plug(colour_node(), infrared_node(), serial="../\x1b[2J")
    first = await machine.find()
    assert [camera.identity for camera in first] == [
        "usb:0bda:5520:..%2F%1B%5B2J/0.0",
        "usb:0bda:5520:..%2F%1B%5B2J/2.0",
    ]
    machine.unplug_all()
    machine.plug(colour_node(), serial="../\x1b[2J")
    machine.plug(colour_node(), serial="another")
    again, other = await machine.find()
    assert again.identity == first[0].identity != other.identity
    assert again.sensor.path != first[0].sensor.path


async def test_a_plain_yuyv_camera_is_infrared_only_if_it_says_so(machine):
    modes = {"YUYV": {(340, 340): [30]}}
    machine.plug(FakeNode(modes), product="0001")
    machine.plug(FakeNode(modes, unit=laptops.microsoft_unit(interface=1)), product="0002")
    assert [camera.kind for camera in await machine.find()] == ["colour", "infrared"]


async def test_a_monitors_camera_does_not_borrow_the_laptops_infrared(machine):
    machine.plug(colour_node(), product="0001")
    machine.plug(infrared_node(), product="0002")
    machine.plug(colour_node(), product="0003", hops=["removable"])
    monitor, laptop, infrared = await machine.find()
    assert (monitor.companion, laptop.companion) == ("", infrared.identity)


async def test_a_shut_lid_hides_only_the_built_in_camera(machine):
    machine.plug(colour_node(), product="0001")
    machine.plug(colour_node(), product="0002", hops=["removable", "fixed"])
    machine.set_lid("closed")
    assert await obstacles(machine) == [None, "lid-shut"]
    machine.set_lid("open")
    assert await obstacles(machine) == [None, None]


async def test_a_privacy_switch_is_seen_without_streaming(machine):
    (node,) = laptops.realtek_integrated(machine)
    assert await obstacles(machine) == [None]
    node.values[lib.V4L2_CID_PRIVACY] = 1
    assert await obstacles(machine) == ["camera-covered"]


async def test_a_virtual_camera_must_be_named(machine):
    node = FakeNode({"YUYV": {VGA: [30]}}, driver="v4l2 loopback", card="usb:0bda:5520/0.0")
    machine.add(machine.root / "sys/devices/platform/loop", "platform", node)
    (camera,) = await machine.find()
    assert camera.identity.startswith("virtual:")
    assert await obstacles(machine, virtual_cameras=("another",)) == ["virtual-camera"]
    assert await obstacles(machine, virtual_cameras=(camera.identity,)) == [None]


async def test_one_broken_camera_does_not_hide_another(machine):
    machine.plug(colour_node(failure=errno.EACCES), product="0001")
    machine.plug(colour_node(modes={"H264": {VGA: [30]}}), product="0002")
    machine.plug(colour_node(), product="0003")
    assert await obstacles(machine) == ["camera-fault", "camera-fault", None]


@pytest.mark.parametrize(
    ("best", "worse"),
    [
        (("MJPG", 1280, 720, 30), ("YUYV", 640, 480, 15)),
        (("MJPG", 1280, 720, 30), ("YUYV", 1280, 720, 30)),
        (("MJPG", 1280, 720, 30), ("YUYV", 320, 240, 30)),
        (("NV12", 640, 480, 30), ("MJPG", 640, 480, 30)),
        (("YUYV", 640, 480, 30), ("YUYV", 640, 480, 60)),
        (("YUYV", 320, 240, 15), ("MJPG", 4096, 2160, 30)),
    ],
)
def test_the_mode_chosen_is_smooth_quick_to_start_and_near_vga(best, worse):
    assert choose_mode([Mode(*worse), Mode(*best)]) == best


def test_the_command_shows_each_camera_and_its_obstacle(machine, monkeypatch, capsys):
    monkeypatch.setattr(discovery, "survey", partial(discovery.survey, root=machine.root))
    assert (main(["cameras"]), capsys.readouterr().out) == (1, "No camera was found.\n")
    (node,) = machine.plug(colour_node(card="Cam\x1b[2J", busy=True))
    assert main(["cameras"]) == 1
    shown = capsys.readouterr().out
    assert "Another program is using the camera." in shown
    assert "\x1b" not in shown
    node.busy = False
    assert main(["cameras", "--json"]) == 0
    (camera,) = json.loads(capsys.readouterr().out)
    assert (camera["kind"], camera["mode"], camera["state"]) == (*YUYV_VGA, "ready")
    assert node.mode is None
