"""Asking the nodes of one piece of hardware what they are."""

from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import quote

from shadeface.camera import CameraError, Kind
from shadeface.camera._v4l2 import lib
from shadeface.camera.device import fault_of
from shadeface.camera.emitter import MicrosoftUnit, find_unit
from shadeface.camera.hardware import Hardware
from shadeface.camera.modes import GREY, Mode, choose_mode
from shadeface.camera.node import Capabilities, Node
from shadeface.obstacles import Obstacle

_CAPTURES = lib.V4L2_CAP_VIDEO_CAPTURE | lib.V4L2_CAP_VIDEO_CAPTURE_MPLANE
_COLOUR_CONTROLS = (
    lib.V4L2_CID_AUTO_WHITE_BALANCE,
    lib.V4L2_CID_SATURATION,
    lib.V4L2_CID_EXPOSURE_AUTO,
)


@dataclass(frozen=True)
class Sensor:
    hardware: Hardware
    path: Path
    identity: str
    name: str = ""  # chosen by the device: not safe to print as it is
    kind: Kind = Kind.COLOUR
    mode: Mode | None = None
    fault: CameraError | None = None
    metadata: Path | None = None
    unit: MicrosoftUnit | None = None
    featureless: bool = False  # one YUYV size and no controls, like some infrared cameras


def sensors_of(hardware: Hardware) -> list[Sensor]:
    sensors: list[Sensor] = []
    for path in hardware.nodes:
        try:
            with closing(Node(path)) as node:
                capabilities = node.capabilities()
                if capabilities.flags & _CAPTURES:
                    sensors.append(_examine(node, capabilities, hardware, path, len(sensors)))
                elif capabilities.flags & lib.V4L2_CAP_META_CAPTURE and sensors:
                    sensors[-1] = replace(sensors[-1], metadata=sensors[-1].metadata or path)
        except OSError as error:
            if not sensors:
                identity = _identity(hardware, Capabilities("", "", 0), 0)
                sensors.append(Sensor(hardware, path, identity, fault=fault_of(error)))
            break
        if sensors and sensors[-1].mode is None:
            break  # an image processor has dozens of such nodes
    return sensors


def _examine(
    node: Node, capabilities: Capabilities, hardware: Hardware, path: Path, ordinal: int
) -> Sensor:
    sensor = Sensor(hardware, path, _identity(hardware, capabilities, ordinal), capabilities.card)
    # A node that is configured through the media controller gives nothing by itself.
    modes = [] if capabilities.flags & lib.V4L2_CAP_IO_MC else node.modes()
    mode = choose_mode(modes)
    if mode is None:
        if hardware.descriptors:
            fault = CameraError(Obstacle.CAMERA_FAULT, "it offers no format that can be decoded")
        else:
            fault = CameraError(Obstacle.NEEDS_LIBCAMERA)
        return replace(sensor, fault=fault)

    unit = find_unit(hardware.descriptors, hardware.interface)
    grey = [mode for mode in modes if mode.encoding in GREY]
    others = [mode for mode in modes if mode.encoding not in GREY]
    # A node with several colour formats is the colour camera, whatever else it can become.
    plain = len({mode.encoding for mode in others}) == 1
    if hardware.descriptors and (not others or (plain and _is_listed(node, unit, ordinal))):
        sensor, mode = replace(sensor, kind=Kind.INFRARED), choose_mode(grey) or mode
    else:
        mode = choose_mode(others) or mode
    return replace(
        sensor,
        mode=mode,
        unit=unit,
        fault=CameraError(Obstacle.CAMERA_COVERED) if node.get(lib.V4L2_CID_PRIVACY) else None,
        featureless={mode[:3] for mode in modes} == {("YUYV", mode.width, mode.height)}
        and not any(map(node.limits, _COLOUR_CONTROLS)),
    )


def _is_listed(node: Node, unit: MicrosoftUnit | None, ordinal: int) -> bool:
    """Microsoft's face authentication control lists the streams that can be infrared."""
    if unit is None or ordinal >= len(unit.streams):
        return False
    return unit.streams[ordinal] in unit.infrared_streams(node)


def _identity(hardware: Hardware, capabilities: Capabilities, ordinal: int) -> str:
    if hardware.device:
        return f"{hardware.device}/{hardware.interface}.{ordinal}"
    driver, card = (quote(name, safe="") for name in (capabilities.driver, capabilities.card))
    return f"virtual:{driver}:{card}/{ordinal}"
