"""Each process is killed, and frozen, at each stage of a scan and of an enrolment.

Most of a case is waiting for a time-out, so several venues work through them.
"""

import asyncio
import signal
from contextlib import AsyncExitStack
from itertools import product
from typing import NamedTuple

import pytest

from shadeface.tasks import alongside
from tests.support.processes import status
from tests.support.project import needs_root
from tests.system.faults import traps
from tests.system.faults.venue import HANG_SECONDS, OWNER, open_venue, until

pytestmark = needs_root

VENUES = 16
STAGES = {
    "scan": ("waking", "metering", "gesture", "showing", "stripes", "last-frame", "verdict"),
    "enrolment": ("password", "waking", "framing", "stripes", "last-frame", "checking", "storing"),
}
AFTER_THE_EVIDENCE = (("scan", "last-frame"), ("scan", "verdict"), ("enrolment", "storing"))
WITHOUT_THE_CAMERA = ("password", "verdict", "storing")


class Case(NamedTuple):
    fault: str
    victim: str
    work: str
    stage: str


CASES = [
    Case(fault, victim, work, stage)
    for fault, victim in product(
        ("frozen", "killed"), ("daemon", "worker", "agent", "camera", "caller")
    )
    for work, stages in STAGES.items()
    for stage in stages
]


async def owner_gets_in(venue):
    await venue.assert_face_admits()
    await venue.until_dark()
    await venue.until_camera_off()


async def password_gets_in(venue):
    assert (attempt := await venue.log_in()).admitted, attempt
    assert not attempt.by_face


def check_earned(venue, case, result, old):
    matched, learnt = venue.folder / "matched", venue.folder / "learnt"
    if case.work == "scan":
        assert matched.exists() or not result.by_face
        assert result.admitted or case[:2] == ("killed", "caller"), result
        assert venue.template() == old
    else:
        new = [learnt.read_bytes()] if matched.exists() else []
        assert venue.template() in (new if result else [old, *new])


def check_stopped_short(venue, case):
    """Above all, a caller that has died is not filmed to the end."""
    if case[2:] not in AFTER_THE_EVIDENCE and case.victim in ("daemon", "agent", "caller"):
        assert not (venue.folder / "matched").exists()


async def after_a_kill(venue, case, request, old):
    result = await request
    await venue.until_dark()
    if case.victim != "camera":
        await venue.until_camera_off()
    check_earned(venue, case, result, old)
    check_stopped_short(venue, case)
    if case.victim == "daemon":
        worker = traps.pid_of(venue.folder, "worker")
        await until(lambda: not status(worker), "the worker has died with the daemon")
    if case.victim in venue.running:
        await password_gets_in(venue)
        await venue.start(case.victim)


async def until_killed(frozen):
    await until(lambda: not status(frozen), "the frozen process is killed")


async def while_frozen(venue, case, request, old, lines):
    frozen, agent = traps.victim_of(venue.folder), venue.running["agent"]
    painting = case.stage == "showing" or traps.picture(venue.folder)
    if case.victim == "caller":
        await until(lambda: venue.journal.count(" user=") > lines, "the daemon has finished")
        traps.thaw(frozen)
    if case[1:3] == ("daemon", "enrolment"):  # its caller waits, until Ctrl+C
        assert venue.template() == old
    else:
        check_earned(venue, case, await request, old)
    await venue.until_dark()
    if case.victim in ("daemon", "camera"):
        await password_gets_in(venue)
    else:
        await venue.until_camera_off()
    if case.victim == "agent" and painting:
        await until_killed(frozen)
        await venue.start("agent")
    elif case.victim == "agent":
        await venue.start("agent")
        await venue.assert_face_admits()
        await asyncio.to_thread(venue.running["agent"].stop)
        venue.running["agent"] = agent
    if case.victim == "worker":
        if case.stage in ("verdict", "storing"):  # it was already resting
            await password_gets_in(venue)
        await until_killed(frozen)
    traps.thaw(frozen)
    if case[1:3] == ("daemon", "enrolment"):
        check_earned(venue, case, await request, old)


async def run(venue, case):
    for note in ("matched", "learnt"):
        (venue.folder / note).unlink(missing_ok=True)
    old, lines = venue.template(), venue.journal.count(" user=")
    number = signal.SIGKILL if case.fault == "killed" else signal.SIGSTOP
    for role, child in venue.running.items():
        traps.announce(venue.folder, role, child.process.pid)
    traps.lay(venue.folder, case.stage, case.victim, number)
    async with alongside(venue.log_in() if case.work == "scan" else venue.enrol()) as request:
        await until((venue.folder / "sprung").exists, "the stage is reached")
        if case.fault == "killed":
            await after_a_kill(venue, case, request, old)
        elif case.victim == "daemon" and case.stage not in WITHOUT_THE_CAMERA:
            await until_killed(traps.victim_of(venue.folder))
            await after_a_kill(venue, case, request, old)
        else:
            await while_frozen(venue, case, request, old, lines)
    if case == ("frozen", "daemon", "scan", "verdict"):
        await until(lambda: venue.journal.count(" user=") > lines, "the daemon has caught up")
    await venue.call("Status", OWNER.name)
    await venue.until_dark()
    await venue.until_camera_off()
    await owner_gets_in(venue)
    assert "Traceback" not in venue.journal


async def work_through(cases, failures, opening):
    """A failure costs its venue, so that it cannot spoil another case."""
    while cases:
        case = cases.pop(0)
        try:
            async with AsyncExitStack() as stack:
                async with opening:
                    venue = await stack.enter_async_context(open_venue(patience=2))
                await owner_gets_in(venue)
                while case:
                    await asyncio.wait_for(run(venue, case), 2 * HANG_SECONDS)
                    failures[case] = None
                    case = cases.pop(0) if cases else None
        except Exception as error:
            failures[case] = error


@pytest.fixture(scope="module")
def failures(request):
    """Runs the cases that were selected."""
    tests = [item for item in request.session.items if "failures" in item.fixturenames]
    cases, failures = [test.callspec.params["case"] for test in tests], {}

    async def run_all():
        opening = asyncio.Semaphore(2)
        await asyncio.gather(*(work_through(cases, failures, opening) for _ in range(VENUES)))

    asyncio.run(run_all())
    return failures


@pytest.mark.parametrize("case", CASES, ids="-".join)
def test_nothing_is_gained_or_lost_and_the_next_request_works(case, failures):
    if failures[case]:
        raise failures[case]


async def test_the_venue_tells_a_face_from_a_password_and_enrols():
    async with open_venue() as venue:
        assert (await venue.log_in(password="wrong")).by_face
        assert await venue.enrol()
        assert venue.template() == (venue.folder / "learnt").read_bytes()
        venue.running["agent"].stop()
        assert not (await venue.log_in(password="wrong")).admitted
        await password_gets_in(venue)
