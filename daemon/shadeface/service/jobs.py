"""The daemon's side of what all the worker's jobs share. worker.py has the protocol."""

from shadeface import fields
from shadeface.errors import EnrolmentRefusedError, MalformedInputError
from shadeface.reasons import Reason
from shadeface.service.capture import Reading
from shadeface.worker.wire import Packet

JOB_SECONDS = 8.0  # for the worker to load, or to learn a pose
FRAME_SECONDS = 3.0
SCORE_LIMIT = 1e9
NO_MORE_FRAMES = Packet({})


def reading_of(reply: Packet) -> Reading | None:
    if "level" not in reply.header:  # the frame was damaged
        return None
    level = fields.number(reply.header, "level", "a reading", 0, 1)
    return Reading(level, reply.header.get("blank") is True)


def refusal_in(reply: Packet) -> Reason | None:
    if "refused" not in reply.header:
        return None
    try:
        return Reason(reply.header["refused"])
    except ValueError:
        raise MalformedInputError("a refusal has no known reason") from None


def unless_refused(reply: Packet) -> bytes:
    if reason := refusal_in(reply):
        raise EnrolmentRefusedError(reason)
    return reply.payload
