"""Which cameras a request uses, and with which of the user's templates."""

import asyncio
import reprlib
import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from shadeface.camera import Camera, CameraError, Kind, resume
from shadeface.obstacles import Obstacle
from shadeface.store.looks import StoredLook

_RETRY_SECONDS = 0.15
_NOT_MENDED_BY_WAITING = (Obstacle.CAMERA_BUSY, Obstacle.CAMERA_COVERED)

T = TypeVar("T")


@dataclass(frozen=True)
class Setup:
    """Without a colour camera, it is for a user whom the administrator excused the stripes."""

    colour: Camera | None
    infrared: Camera | None = None
    templates: Sequence[bytes] = ()
    infrared_templates: Sequence[bytes] = ()
    together: bool = False  # whether the two can stream at once
    patient: bool = False
    fault: CameraError | None = None
    screen: str = ""  # where the colour camera sat at its last enrolment

    @property
    def identity(self) -> str:
        camera = self.colour or self.infrared
        return camera.identity if camera else ""


def setups_to_verify(
    cameras: Sequence[Camera], looks: Sequence[StoredLook], *, infrared_only: bool
) -> list[Setup]:
    setups = []
    for camera in _of_kind(cameras, infrared_only):
        if infrared_only:
            if own := [look for look in looks if look.infrared_camera == camera.identity]:
                templates = [look.infrared_template for look in own]
                setups.append(Setup(None, camera, (), templates, fault=camera.fault))
        elif own := [look for look in looks if look.camera == camera.identity]:
            setups.append(_with_colour(camera, own, cameras))
    return setups or [_lacking(cameras, "no look was enrolled with a camera that is here")]


def setups_to_enrol(cameras: Sequence[Camera], wanted: str, *, infrared_only: bool) -> list[Setup]:
    """`wanted` is a camera's identity, or empty for any."""
    setups = [
        Setup(None, camera, patient=True, fault=camera.fault)
        if infrared_only
        else Setup(camera, _named(cameras, camera.companion), patient=True, fault=camera.fault)
        for camera in _of_kind(cameras, infrared_only)
        if wanted in ("", camera.identity)
    ]
    kind = Kind.INFRARED if infrared_only else Kind.COLOUR
    cause = f"no {kind} camera is " + (f"named {reprlib.repr(wanted)}" if wanted else "here")
    return setups or [Setup(None, fault=CameraError(Obstacle.NO_CAMERA, cause))]


async def use_first_working(
    find: Callable[[], Awaitable[list[Setup]]],
    use: Callable[[Setup], Awaitable[T]],
    *,
    resumed: bool,
) -> T:
    """Passes over each setup that fails before it flashes. Raises the first one's fault."""
    deadline = time.monotonic() + (resume.WAIT_SECONDS if resumed else 0)
    while True:
        faults = []
        for setup in sorted(await find(), key=lambda setup: setup.fault is not None):
            try:
                if setup.fault:
                    raise setup.fault
                return await use(replace(setup, patient=setup.patient or resumed))
            except CameraError as fault:
                faults.append(fault)
        if time.monotonic() >= deadline or faults[0].obstacle in _NOT_MENDED_BY_WAITING:
            raise faults[0]
        await asyncio.sleep(_RETRY_SECONDS)


def _with_colour(camera: Camera, looks: list[StoredLook], cameras: Sequence[Camera]) -> Setup:
    templates = [look.template for look in looks]
    setup = Setup(camera, templates=templates, fault=camera.fault, screen=looks[-1].screen)
    # The evidence does not say which look matched, so one without infrared could never pass it.
    if len({look.infrared_camera for look in looks}) > 1 or not looks[0].infrared_camera:
        return setup
    infrared = _named(cameras, looks[0].infrared_camera)
    missing = CameraError(Obstacle.NO_CAMERA, "the enrolled infrared camera is not here")
    return replace(
        setup,
        infrared=infrared,
        infrared_templates=[look.infrared_template for look in looks],
        together=all(look.together for look in looks),
        fault=camera.fault or (infrared.fault if infrared else missing),
    )


def _lacking(cameras: Sequence[Camera], cause: str) -> Setup:
    faults = [camera.fault for camera in cameras if camera.fault]
    if faults and len(faults) == len(cameras):
        return Setup(None, fault=faults[0])
    obstacle = Obstacle.OTHER_CAMERA if cameras else Obstacle.NO_CAMERA
    return Setup(None, fault=CameraError(obstacle, cause))


def _of_kind(cameras: Sequence[Camera], infrared: bool) -> list[Camera]:
    return [camera for camera in cameras if (camera.kind is Kind.INFRARED) == infrared]


def _named(cameras: Sequence[Camera], identity: str) -> Camera | None:
    return next((c for c in _of_kind(cameras, True) if c.identity == identity), None)
