"""What the daemon needs of a camera. Frames stay bytes until they reach the worker."""

from collections.abc import AsyncIterator, Sequence
from contextlib import AbstractAsyncContextManager
from enum import StrEnum
from typing import NamedTuple

from shadeface.obstacles import UnavailableError

PACKED_BGR = "BGR3"


class Kind(StrEnum):
    COLOUR = "colour"
    INFRARED = "infrared"


class RawFrame(NamedTuple):
    time: float  # seconds on the monotonic clock, until the daemon moves it to the challenge's
    width: int
    height: int
    encoding: str  # a V4L2 four-character code
    data: bytes
    stride: int = 0  # bytes from one row to the next; 0 when there is no padding
    full_range: bool = True  # otherwise black is 16 and white 235
    lit: bool | None = None  # whether the infrared emitter was on, if the camera says


class CameraError(UnavailableError):
    """A camera's fault before any flash, after which another camera may be tried."""


class Camera:
    """One sensor. The defaults suit one with nothing to adjust."""

    identity: str  # the same across boots; a look is used only with the camera that enrolled it
    kind = Kind.COLOUR
    companion = ""  # the identity of the infrared camera beside this one
    fault: CameraError | None = None  # what is known to stand in the way, without streaming

    def stream(self, *, patient: bool) -> AbstractAsyncContextManager[AsyncIterator[RawFrame]]:
        """Frames in time order; the camera is on only inside. A fault is a CameraError.

        `patient` gives the first frame longer than this camera usually needs.
        """
        raise NotImplementedError

    async def expose(self, level: float) -> bool:
        """Suit the exposure to a face at `level` of full linear light. True if it changed."""
        return False

    def suits(self, level: float) -> bool:
        """Whether the exposure is fixed, and `expose` would leave it as it is."""
        return False

    def learn(self, levels: Sequence[float]) -> None:
        """Note the face's levels under the stripes, to leave room for them next time."""
