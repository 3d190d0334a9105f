"""Floods, crowds and long service."""

import asyncio
import pwd
import signal
from collections import Counter
from contextlib import AsyncExitStack
from pathlib import Path

import pytest

from shadeface.bus.connection import LIMITS_EXCEEDED, BusError
from shadeface.bus.interface import DAEMON
from shadeface.store.looks import Account, StoredLook
from shadeface.tasks import alongside
from tests.support.buses import connected, eventually
from tests.support.processes import descendants, status
from tests.support.project import needs_root
from tests.system.faults import traps
from tests.system.faults.venue import HANG_SECONDS, LOCKER, OWNER, open_venue, until

pytestmark = needs_root

OTHER = Account("daemon", pwd.getpwnam("daemon").pw_uid)
FLOODS = ("reading", "never-reading", "unanswerable", "large", "signals", "many-connections")


def kilobytes(venue, field):
    return int(status(venue.running["daemon"].process.pid)[field].split()[0])


def descriptors(venue, role="daemon"):
    return len(list(Path(f"/proc/{venue.running[role].process.pid}/fd").iterdir()))


async def objects(venue):
    count = venue.folder / "objects"
    count.unlink(missing_ok=True)
    venue.running["daemon"].process.send_signal(signal.SIGUSR1)
    await until(count.exists, "the daemon has counted its objects")
    return int(count.read_text())


@pytest.mark.parametrize(
    ("account", "kind"),
    [*((OTHER, kind) for kind in FLOODS), (OWNER, "reading")],
    ids=lambda value: getattr(value, "name", value),
)
async def test_the_owner_gets_in_during_a_flood_and_after_it(account, kind):
    async with open_venue() as venue:
        venue.layout.store().add(OTHER, StoredLook("usual", "simulated", 0, bytes(100_000)))
        await venue.assert_face_admits()
        owner, peak = await venue.bus.owner_of(DAEMON.name), kilobytes(venue, "VmHWM")
        flooder = venue.start_script(
            "flooder", venue.layout.bus_socket, str(account.uid), account.name, kind
        )
        await until(lambda: "flooding" in flooder.log.read_text(), "the flood begins")
        if account == OTHER:
            for service in ("sudo", LOCKER):
                await venue.assert_face_admits(service)
        await until(lambda: "20,000" in flooder.log.read_text(), "the flood is long enough")
        assert flooder.process.poll() is None
        flooder.stop()
        await venue.until_camera_off()
        # The owner's own requests for sudo void the gesture for a while.
        await venue.assert_face_admits("sudo" if account == OTHER else LOCKER)
        assert await venue.bus.owner_of(DAEMON.name) == owner
        print(f"the peak grew by {kilobytes(venue, 'VmHWM') - peak} kB")
        assert kilobytes(venue, "VmHWM") - peak < 16_000
        assert "Traceback" not in venue.journal


@pytest.mark.parametrize("service", [LOCKER, "sudo"])
async def test_fifty_log_ins_at_once_all_end_and_the_owner_then_gets_in(service):
    async with open_venue() as venue, AsyncExitStack() as stack:
        buses = [await stack.enter_async_context(connected(venue.address)) for _ in range(50)]
        answers = await asyncio.gather(
            *(bus.call(DAEMON.name, DAEMON, "Verify", OWNER.name, service, "") for bus in buses),
            return_exceptions=True,
        )
        reasons = Counter(a.name if isinstance(a, BusError) else a[1] for a in answers)
        assert reasons.pop("match", 0) == (service == LOCKER)  # nobody has tapped
        assert set(reasons) <= {LIMITS_EXCEEDED, "busy", "two-requests"}
        await venue.until_camera_off()
        await venue.assert_face_admits(LOCKER)

        attempts = await asyncio.gather(*(venue.log_in(service) for _ in range(50)))
        assert all(attempt.admitted for attempt in attempts)
        assert sum(a.by_face for a in attempts) <= venue.journal.count("outcome=accepted") - 1
        await venue.until_camera_off()
        await venue.assert_face_admits(LOCKER)
        assert "Traceback" not in venue.journal


async def authenticate(venue, number):
    """One in ten is left by its caller, one in fifty loses its worker, and half need the taps."""
    service = "sudo" if number % 2 else LOCKER
    leaves, loses_worker = number % 20 in (4, 5), number % 50 == 7
    if loses_worker:
        traps.lay(venue.folder, "stripes", "worker", signal.SIGKILL)
    journal = venue.running["daemon"].log
    size = journal.stat().st_size

    def hear(stage, *_):
        if stage == "gesture" and not leaves:
            venue.keyboard.tap_twice()

    async with connected(venue.address) as bus:
        with bus.hearing(await bus.owner_of(DAEMON.name), DAEMON, "Progress", hear):
            call = bus.call(DAEMON.name, DAEMON, "Verify", OWNER.name, service, "")
            async with alongside(call) as verdict:
                if leaves:
                    await eventually((venue.folder / "camera-on").exists, HANG_SECONDS)
                else:
                    assert (await verdict)[1] == ("fault" if loses_worker else "match"), number
    await eventually(lambda: journal.stat().st_size > size, HANG_SECONDS)
    await eventually(lambda: not (venue.folder / "camera-on").exists(), HANG_SECONDS)
    await venue.call("Succeeded", OWNER.name, service, "")


def test_descriptors_and_memory_are_flat_over_a_thousand_authentications():
    async def measure(venue, numbers):
        for number in numbers:
            await asyncio.wait_for(authenticate(venue, number), HANG_SECONDS)
        await venue.assert_face_admits(LOCKER)
        await venue.until_camera_off()
        opened = descriptors(venue), descriptors(venue, "agent")
        return opened, await objects(venue), kilobytes(venue, "VmRSS")

    async def run():
        async with open_venue(hasty=True) as venue:
            first = await measure(venue, range(100))
            last = await measure(venue, range(100, 1100))
            print(f"descriptors, objects and kB went from {first} to {last}")
            assert last[0] == first[0]
            assert last[1] - first[1] < 700  # the last 512 callers are remembered
            assert last[2] - first[2] < 5000  # garbage and gaps in the heap come and go
            assert len(descendants(venue.running["daemon"].process.pid)) == 1
            assert venue.journal.count("reason=cancelled") >= 55
            assert "Traceback" not in venue.journal

    asyncio.run(run())
