"""Show each camera, the mode chosen, and what stands in the way. None of them is switched on.

The exit status is 1 if no camera is usable.
"""

import argparse
import json
from collections.abc import Sequence
from contextlib import closing, suppress
from typing import TYPE_CHECKING

from shadeface.cli.running import printable
from shadeface.configuration import INFRARED_ONLY_WARNING, SYSTEM_FILE, read_configuration
from shadeface.obstacles import Obstacle

if TYPE_CHECKING:
    from shadeface.camera.sensor import Sensor


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print a JSON list")


def run(args: argparse.Namespace) -> int:
    from shadeface.camera.discovery import survey

    configuration = read_configuration()
    sensors = survey(configuration)
    cameras = [_describe(sensor, sensors) for sensor in sensors]
    if args.json:
        print(json.dumps(cameras))
    else:
        print("\n\n".join(map(_as_text, cameras)) or "No camera was found.")
        if users := ", ".join(configuration.infrared_only_users):
            print("\n" + printable(f"Infrared only: {users}. {INFRARED_ONLY_WARNING}"))
    return 0 if any(not camera["obstacle"] for camera in cameras) else 1


def _describe(sensor: "Sensor", sensors: Sequence["Sensor"]) -> dict[str, str]:
    from shadeface.camera import CameraError
    from shadeface.camera.discovery import companion_of
    from shadeface.camera.node import Node

    fault = sensor.fault
    with suppress(OSError), closing(Node(sensor.path)) as node:
        if not fault and node.is_busy():
            fault = CameraError(Obstacle.CAMERA_BUSY)
    return {
        "identity": sensor.identity,
        "name": sensor.name,
        "node": str(sensor.path),
        "kind": sensor.kind if sensor.mode else "",
        "mode": str(sensor.mode or ""),
        "infrared": companion_of(sensor, sensors),
        "obstacle": fault.obstacle if fault else "",
        "state": _explain(fault.obstacle, fault.cause) if fault else "ready",
    }


def _explain(obstacle: Obstacle, cause: str) -> str:
    if obstacle is Obstacle.CAMERA_FAULT:
        return f"It cannot be used: {cause}."
    if obstacle is Obstacle.VIRTUAL_CAMERA:
        return f"{obstacle.advice} To allow it, add it to virtual_cameras in {SYSTEM_FILE}."
    return obstacle.advice


def _as_text(camera: dict[str, str]) -> str:
    shown = [key for key in camera if camera[key] and key not in ("identity", "obstacle")]
    lines = [camera["identity"], *(f"  {key + ':':<10}{camera[key]}" for key in shown)]
    return "\n".join(map(printable, lines))
