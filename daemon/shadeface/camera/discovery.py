"""The machine's cameras, found afresh for each request since they come and go."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from shadeface.camera import CameraError, Kind
from shadeface.camera.controls import UNDO_SUFFIX
from shadeface.camera.hardware import find_hardware, lid_is_shut
from shadeface.camera.sensor import Sensor, sensors_of
from shadeface.camera.webcam import Webcam
from shadeface.configuration import Configuration
from shadeface.obstacles import Obstacle
from shadeface.pace import allow

SURVEY_SECONDS = 3.0


class Cameras:
    def __init__(self, state: Path, root: Path = Path("/")) -> None:
        self._state = state
        self._root = root

    async def find(self, configuration: Configuration) -> list[Webcam]:
        try:
            async with asyncio.timeout(allow(SURVEY_SECONDS)):
                sensors = await asyncio.to_thread(survey, configuration, self._root)
        except TimeoutError:
            raise CameraError(Obstacle.CAMERA_STALLED, "a camera does not answer") from None
        return [Webcam(sensor, companion_of(sensor, sensors), self._state) for sensor in sensors]

    async def restore(self) -> None:
        """Undo what a killed process left changed. No camera is opened if there is nothing."""
        if any(self._state.glob(f"*{UNDO_SUFFIX}")):
            # A camera that fails or hangs is tried again when it is next used.
            with suppress(CameraError, TimeoutError):
                work = [camera.restore() for camera in await self.find(Configuration())]
                await asyncio.wait_for(
                    asyncio.gather(*work, return_exceptions=True), allow(SURVEY_SECONDS)
                )


def survey(configuration: Configuration, root: Path = Path("/")) -> list[Sensor]:
    """Those plugged in come first: whoever docks a laptop faces the monitor's camera."""
    sensors = [sensor for hardware in find_hardware(root) for sensor in sensors_of(hardware)]
    lid_shut = lid_is_shut(root)

    def judged(sensor: Sensor) -> Sensor:
        device = sensor.hardware.device
        beside_colour = any(
            other.hardware.device == device and other.kind is Kind.COLOUR and not other.featureless
            for other in sensors
        )
        if device and sensor.featureless and beside_colour:
            sensor = replace(sensor, kind=Kind.INFRARED)
        if sensor.mode and not device and sensor.identity not in configuration.virtual_cameras:
            return replace(sensor, fault=CameraError(Obstacle.VIRTUAL_CAMERA))
        if sensor.mode and lid_shut and sensor.hardware.built_in:
            return replace(sensor, fault=CameraError(Obstacle.LID_SHUT))
        return sensor

    def preference(sensor: Sensor) -> tuple[bool, bool, str]:
        return not sensor.hardware.device, sensor.hardware.built_in, sensor.identity

    return sorted(map(judged, sensors), key=preference)


def companion_of(sensor: Sensor, sensors: Sequence[Sensor]) -> str:
    """The infrared camera in the same device; failing that, one that is a device by itself."""
    if sensor.kind is Kind.INFRARED or not sensor.hardware.device:
        return ""
    with_colour = {other.hardware.device for other in sensors if other.kind is Kind.COLOUR}
    infrared = [other for other in sensors if other.kind is Kind.INFRARED]
    inside = [other for other in infrared if other.hardware.device == sensor.hardware.device]
    beside = [
        other
        for other in infrared
        if other.hardware.device not in with_colour
        and other.hardware.built_in == sensor.hardware.built_in
    ]
    return next((other.identity for other in inside + beside), "")
