"""The infrared camera's part in a scan: taking its frames, and having the worker study them."""

from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager

from shadeface import fields
from shadeface.camera import CameraError, RawFrame
from shadeface.obstacles import UnavailableError
from shadeface.service.capture import Cue, film_briefly
from shadeface.service.equipment import Setup
from shadeface.service.jobs import (
    FRAME_SECONDS,
    JOB_SECONDS,
    NO_MORE_FRAMES,
    SCORE_LIMIT,
    unless_refused,
)
from shadeface.service.supervisor import Worker
from shadeface.tasks import alongside
from shadeface.worker.wire import Packet, pack_frame, pack_templates


@asynccontextmanager
async def filming_infrared(
    setup: Setup, cue: Cue
) -> AsyncIterator[Callable[[], Awaitable[list[RawFrame]]]]:
    """Gives a way to get the frames: taken during the block if possible, or else when asked."""

    async def film() -> list[RawFrame]:
        await cue.given.wait()
        return await film_briefly(setup.infrared, patient=setup.patient) if setup.infrared else []

    async def early() -> list[RawFrame]:
        try:
            return await film() if setup.together else []
        except CameraError:
            return []

    async def frames() -> list[RawFrame]:
        try:
            return await taken or await film()
        except CameraError as error:
            if setup.colour:  # the stripes have shown: too late to try another camera
                raise UnavailableError(error.obstacle, f"infrared: {error.cause}") from error
            raise

    async with alongside(early()) as taken:
        yield frames


async def score_infrared(
    worker: Worker, frames: list[RawFrame], templates: Sequence[bytes]
) -> float | None:
    """None without a face."""
    job = pack_templates("score-infrared", templates)
    answer = (await _ask_about(worker, job, [frames])).header
    if fields.field(answer, "score", "the infrared evidence") is None:
        return None
    return fields.number(answer, "score", "the infrared evidence", -SCORE_LIMIT, SCORE_LIMIT)


async def learn_infrared(worker: Worker, captures: Sequence[list[RawFrame]]) -> bytes:
    job = Packet({"job": "learn-infrared", "captures": len(captures)})
    return unless_refused(await _ask_about(worker, job, captures))


async def _ask_about(worker: Worker, job: Packet, captures: Sequence[list[RawFrame]]) -> Packet:
    reply = await worker.ask(job, JOB_SECONDS)
    for frames in captures:
        for frame in frames:
            await worker.ask(pack_frame(frame), FRAME_SECONDS)
        reply = await worker.ask(NO_MORE_FRAMES, JOB_SECONDS)
    return reply
