import sys

import pytest

from shadeface.obstacles import UnavailableError
from shadeface.service.supervisor import Supervisor
from shadeface.worker.wire import Packet
from tests.support.buses import eventually
from tests.support.processes import status

OBEDIENT = """
import os, socket, time
from shadeface.worker.wire import Channel, Packet
channel = Channel(socket.socket(fileno=0).makefile("rwb"))
while True:
    match channel.receive().header.get("do"):
        case "hang": time.sleep(100)
        case "die": os._exit(1)
        case "babble": os.write(0, b"\\xff" * 8)
    channel.send(Packet({"pid": os.getpid(), "threads": os.environ["OPENBLAS_NUM_THREADS"]}))
"""
COMMAND = [sys.executable, "-c", OBEDIENT]


async def pid_of_worker(supervisor, uid):
    async with supervisor.worker_for(uid) as worker:
        reply = (await worker.ask(Packet({}), 10)).header
    assert reply["threads"] == "1"
    return reply["pid"]


async def test_a_worker_is_kept_for_its_user_and_replaced_for_another():
    supervisor = Supervisor(COMMAND)
    first = await pid_of_worker(supervisor, 1000)
    assert await pid_of_worker(supervisor, 1000) == first
    second = await pid_of_worker(supervisor, 1001)
    assert second != first
    supervisor.dismiss()
    await eventually(lambda: not status(first) and not status(second))


async def test_an_idle_worker_is_ended():
    pid = await pid_of_worker(Supervisor(COMMAND, idle_seconds=0.1), 1000)
    assert status(pid)
    await eventually(lambda: not status(pid))


@pytest.mark.parametrize(
    ("fault", "cause", "seconds"),
    [("hang", "stuck", 0.2), ("die", "failed", 10), ("babble", "failed", 10)],
)
async def test_a_faulty_worker_is_killed_and_the_next_works(fault, cause, seconds):
    supervisor = Supervisor(COMMAND)
    faulty = await pid_of_worker(supervisor, 1000)
    with pytest.raises(UnavailableError, match=cause):
        async with supervisor.worker_for(1000) as worker:
            await worker.ask(Packet({"do": fault}), seconds)
    await eventually(lambda: not status(faulty))
    healthy = await pid_of_worker(supervisor, 1000)
    supervisor.dismiss()
    await eventually(lambda: not status(healthy))
