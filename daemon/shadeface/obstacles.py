"""Why no scan could be made, and what the user is told."""

from enum import StrEnum

from shadeface.errors import ShadefaceError


class Obstacle(StrEnum):
    NOT_ENROLLED = "not-enrolled"
    REMOTE = "remote"
    NOT_AT_SEAT = "not-at-seat"
    NOT_SERVED = "not-served"
    ACCOUNT_SHUT = "account-shut"
    PASSWORD_NEEDED = "password-needed"
    PAUSED = "paused"
    NO_KEYBOARD = "no-keyboard"
    NO_GESTURE = "no-gesture"
    TWO_REQUESTS = "two-requests"
    CANCELLED = "cancelled"
    NO_CAMERA = "no-camera"
    OTHER_CAMERA = "other-camera"
    VIRTUAL_CAMERA = "virtual-camera"
    NEEDS_LIBCAMERA = "needs-libcamera"
    CAMERA_BUSY = "camera-busy"
    CAMERA_UNPLUGGED = "camera-unplugged"
    CAMERA_STALLED = "camera-stalled"
    CAMERA_COVERED = "camera-covered"
    CAMERA_FAULT = "camera-fault"
    LID_SHUT = "lid-shut"
    NO_AGENT = "no-agent"
    JUST_LOCKED = "just-locked"
    RESTING = "resting"
    BUSY = "busy"
    FAULT = "fault"

    @property
    def advice(self) -> str:
        return _ADVICE[self]


_ADVICE = {
    # Someone who does not use face log-in, or is not at this machine, hears nothing of it.
    Obstacle.NOT_ENROLLED: "",
    Obstacle.REMOTE: "",
    Obstacle.NOT_AT_SEAT: "",
    Obstacle.NOT_SERVED: "",
    Obstacle.ACCOUNT_SHUT: "",
    # Nor does someone who has chosen the password.
    Obstacle.NO_GESTURE: "",
    Obstacle.CANCELLED: "",
    Obstacle.PAUSED: "Face log-in is paused after too many tries. Your password resumes it.",
    Obstacle.NO_KEYBOARD: "Face log-in has no keyboard that it trusts. See `shadeface doctor`.",
    Obstacle.TWO_REQUESTS: "Two programs asked for your face at once, so neither gets it.",
    Obstacle.PASSWORD_NEEDED: "Changing an enrolled face needs the password.",
    Obstacle.NO_CAMERA: "No camera is available for face log-in.",
    Obstacle.OTHER_CAMERA: "The camera that enrolled this face is not connected.",
    Obstacle.VIRTUAL_CAMERA: "Face log-in does not accept a virtual camera.",
    Obstacle.NEEDS_LIBCAMERA: "This camera needs libcamera, which face log-in cannot use.",
    Obstacle.CAMERA_BUSY: "Another program is using the camera.",
    Obstacle.CAMERA_UNPLUGGED: "The camera was disconnected.",
    Obstacle.CAMERA_STALLED: "The camera sends no pictures.",
    Obstacle.CAMERA_COVERED: "The camera is covered, or its privacy switch is on.",
    Obstacle.CAMERA_FAULT: "The camera does not work. See `shadeface cameras`.",
    Obstacle.LID_SHUT: "The camera is behind the shut lid.",
    Obstacle.NO_AGENT: "Face log-in cannot light this screen.",
    Obstacle.JUST_LOCKED: "Only just locked. Press Enter to use your face.",
    Obstacle.RESTING: "Too many scans in a row. Type the password, or wait half a minute.",
    Obstacle.BUSY: "Another face scan is under way.",
    Obstacle.FAULT: "Face log-in has a fault. See `journalctl -u shadeface`.",
}


class UnavailableError(ShadefaceError):
    def __init__(self, obstacle: Obstacle, cause: str = "") -> None:
        advice = obstacle.advice or obstacle.value
        super().__init__(f"{advice} ({cause})" if cause else advice)
        self.obstacle = obstacle
        self.cause = cause
