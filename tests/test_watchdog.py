import signal
import subprocess
import sys

import pytest

PROGRAM = """
import asyncio, os, signal, time
from shadeface import tasks, watchdog

watchdog.FROZEN_SECONDS, watchdog._BEAT_SECONDS = 2, 0.05

async def work():
    with watchdog.killed_if_frozen():
        {during}
    {after}

{run}(work())
"""
SERVICE = "(lambda work: tasks.run_service('', work))"


def start(during="pass", after="pass", run=SERVICE):
    program = PROGRAM.format(during=during, after=after, run=run)
    return subprocess.Popen([sys.executable, "-c", program])


@pytest.mark.parametrize("freeze", ["os.kill(os.getpid(), signal.SIGSTOP)", "time.sleep(60)"])
def test_a_frozen_service_is_killed(freeze):
    process = start(during=freeze)
    try:
        assert process.wait(30) == -signal.SIGKILL
    finally:
        process.kill()


def test_one_that_waits_or_holds_nothing_or_is_not_ours_is_spared():
    processes = [
        start(during="await asyncio.sleep(2.5)"),
        start(after="time.sleep(2.5)"),
        start(during="time.sleep(2.5)", run="asyncio.run"),
    ]
    assert [process.wait() for process in processes] == [0, 0, 0]
