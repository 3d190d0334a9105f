"""The daemon's reason for its last verdict, in words."""

from shadeface.obstacles import Obstacle
from shadeface.reasons import Reason

# What a password prompt keeps quiet about.
_UNSPOKEN = {
    Obstacle.NOT_ENROLLED: "No face was enrolled.",
    Obstacle.REMOTE: "It came from a remote session.",
    Obstacle.NOT_AT_SEAT: "It did not come from the session in front of the screen.",
    Obstacle.NOT_SERVED: "Face log-in is not on for that program.",
    Obstacle.ACCOUNT_SHUT: "The account is locked or has expired.",
    Obstacle.NO_GESTURE: "Ctrl was not tapped twice in time.",
    Obstacle.CANCELLED: "A key was pressed, so the password was asked for.",
}
_WORDS: dict[str, str] = {
    **{reason.value: reason.advice for reason in Reason},
    **{obstacle.value: _UNSPOKEN.get(obstacle, obstacle.advice) for obstacle in Obstacle},
}


def explain(reason: str) -> str:
    if not reason:
        return "none since the daemon started"
    return f"{_WORDS.get(reason, '')} ({reason})".strip()
