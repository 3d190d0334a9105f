"""What someone who is enrolling is told and shown. The daemon, worker and command all share it."""

from enum import StrEnum
from typing import NamedTuple, Protocol

PREVIEW_WIDTH, PREVIEW_HEIGHT = 80, 60
PREVIEW_BYTES = PREVIEW_WIDTH * PREVIEW_HEIGHT * 3
# Lengths are in heights of the preview. At half a metre the eyes are about 0.13 apart.
GUIDE_HALF_WIDTH, GUIDE_HALF_HEIGHT = 0.27, 0.38
_FARTHEST_SPAN, _NEAREST_SPAN = 0.115, 0.27
_OFF_CENTRE = 0.2


class Prompt(StrEnum):
    """Left and right are the user's own, as in a mirror."""

    FIND = "Face the screen, so that the camera can see you."
    CLOSER = "Come closer."
    FURTHER = "Move back a little."
    LEFT = "Move left, into the centre."
    RIGHT = "Move right, into the centre."
    UP = "Sit higher, or tilt the screen towards you."
    DOWN = "Sit lower, or tilt the screen away."
    STILL = "Hold still until the stripes end."
    STILL_FOR_INFRARED = "Hold still."
    STRAIGHT = "Look straight at the screen."
    TURN_LEFT = "Turn your head a little to the left."
    TURN_RIGHT = "Turn your head a little to the right."
    CHIN_UP = "Look ahead, and lift your chin a little."
    CHIN_DOWN = "Lower your chin a little."


POSES = (Prompt.STRAIGHT, Prompt.TURN_LEFT, Prompt.TURN_RIGHT, Prompt.CHIN_UP, Prompt.CHIN_DOWN)


class Place(NamedTuple):
    """Of a face, from the centre of the mirrored preview."""

    right: float
    down: float
    eye_span: float

    def correction(self) -> Prompt | None:
        faults = {
            Prompt.CLOSER: self.eye_span < _FARTHEST_SPAN,
            Prompt.FURTHER: self.eye_span > _NEAREST_SPAN,
            Prompt.LEFT: self.right > _OFF_CENTRE,
            Prompt.RIGHT: self.right < -_OFF_CENTRE,
            Prompt.UP: self.down > _OFF_CENTRE,
            Prompt.DOWN: self.down < -_OFF_CENTRE,
        }
        return next((prompt for prompt, applies in faults.items() if applies), None)


class Audience(Protocol):
    def guide(self, step: int, steps: int, prompt: str) -> None:
        """Steps count from 1. Each is a pose, but the last is the check."""

    def preview(self, pixels: bytes, well_placed: bool) -> None:
        """Rows of RGB, mirrored."""
