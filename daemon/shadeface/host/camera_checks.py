"""The doctor's checks of the camera. They only read from it, and never switch it on."""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from shadeface.bus.client import Status
from shadeface.camera import Kind
from shadeface.camera._v4l2 import lib
from shadeface.camera.discovery import companion_of, survey
from shadeface.camera.node import Node
from shadeface.camera.sensor import Sensor
from shadeface.configuration import Configuration
from shadeface.host.findings import Finding, fault, ok, skipped, warning
from shadeface.obstacles import Obstacle

_LIST = "shadeface cameras"


def check_cameras(
    root: Path, configuration: Configuration, status: Status | None
) -> Iterator[Finding]:
    sensors = survey(configuration, root)
    usable = [sensor for sensor in sensors if not sensor.fault]
    colour = [sensor.identity for sensor in usable if sensor.kind is Kind.COLOUR]
    identity = status.camera if status else next(iter(colour), "")
    sensor = next((sensor for sensor in usable if sensor.identity == identity), None)
    if sensor:
        try:
            yield from _check_sensor(sensor, usable)
            return
        except OSError as error:
            yield fault("camera", f"{identity}: {error.strerror}", _LIST)
    elif identity:
        yield ok("camera", identity)
    elif colour and status and status.looks:
        yield fault("camera", Obstacle.OTHER_CAMERA.advice, "shadeface-enroll --look other-camera")
    else:
        causes = (str(sensor.fault) for sensor in sensors if sensor.fault)
        yield fault("camera", next(causes, "No colour camera was found."), _LIST)
    for check in ("exposure", "emitter"):
        yield skipped(check, "needs a camera that this user can open")


def _check_sensor(sensor: Sensor, sensors: list[Sensor]) -> list[Finding]:
    with closing(Node(sensor.path)) as node:
        busy, manual = node.is_busy(), node.limits(lib.V4L2_CID_EXPOSURE_ABSOLUTE)
    wanted = sensor.identity if sensor.kind is Kind.INFRARED else companion_of(sensor, sensors)
    infrared = next((other for other in sensors if other.identity == wanted), None)
    return [
        fault("camera", Obstacle.CAMERA_BUSY.advice, f"fuser -v {sensor.path}")
        if busy
        else ok("camera", f"{sensor.identity}, {sensor.mode}"),
        ok("exposure", "can be fixed for a scan")
        if manual
        else warning("exposure", "The camera sets its own, which weakens the stripes."),
        _check_emitter(infrared),
    ]


def _check_emitter(infrared: Sensor | None) -> Finding:
    if infrared is None:
        return ok("emitter", "there is no infrared camera, and none is needed")
    with closing(Node(infrared.path)) as node:
        if infrared.unit and infrared.unit.infrared_streams(node):
            return ok("emitter", "is switched on for each scan")
    return warning(
        "emitter", "It has no standard switch. Unless it lights by itself, infrared is left out."
    )
