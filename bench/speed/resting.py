"""The rows in which the daemon makes no scan: stepping aside, the commands, and idling."""

import sys
import time
from statistics import median

from bench.speed import owner, usage
from bench.speed.figures import Figure, milliseconds
from bench.speed.rig import open_rig
from bench.speed.system import REMOTE
from shadeface.service.supervisor import IDLE_SECONDS

SHADEFACE = [sys.executable, "-I", "-m", "shadeface.cli.main"]  # as the installed launcher runs it


def aside(rounds):
    with open_rig() as rig:
        yield _stepping_aside(rig, rounds, "not enrolled", "not-enrolled")
        rig.store.add(rig.account, owner.look())
        (rig.layout.folder / REMOTE).touch()
        yield _stepping_aside(rig, rounds, "remote", "remote")
        (rig.layout.folder / REMOTE).unlink()
        rig.agent.stop()
        yield _stepping_aside(rig, rounds, "no agent", "no-agent")


def commands(rounds):
    with open_rig() as rig:
        rig.store.add(rig.account, owner.look())
        ours = ["--bus", rig.layout.bus_address, "--user", rig.account.name]
        for name, options in {"--help": [], "status": ours, "list": ours}.items():
            runs = [usage.run([*SHADEFACE, name, *options]) for _ in range(2 * rounds)]
            yield milliseconds(f"`shadeface {name}`", median(run.seconds for run in runs), 0.15)


def idle(rounds):
    with open_rig() as rig:
        rig.store.add(rig.account, owner.look())
        rig.seat(owner.sitting())
        rig.unlock()
        agent, daemon, _worker = rig.processes()
        time.sleep(IDLE_SECONDS + 1)
        wake_ups = -usage.wake_ups(daemon) - usage.wake_ups(agent)
        time.sleep(rounds)
        wake_ups += usage.wake_ups(daemon) + usage.wake_ups(agent)
        size, workers = usage.megabytes(daemon, "VmRSS"), len(usage.children_of(daemon))
    yield Figure("Idle, a minute after a scan: the daemon", size, "MB", 35)
    yield Figure(f"- wake-ups of the daemon and the agent in {rounds} s", wake_ups, "", 0)
    yield Figure("- workers", workers, "", 0)


def _stepping_aside(rig, rounds, case, reason):
    seconds = []
    for _ in range(5 * rounds):
        time.sleep(0.05)  # any quicker, and the daemon would ration a user's calls
        began, ended, _ = rig.authenticate()
        seconds.append(ended - began)
    if (given := rig.client.status().last_reason) != reason:
        raise RuntimeError(f"the daemon stepped aside as {given}, not as {reason}")
    return milliseconds(f"Stepping aside: {case}", median(seconds), 0.01)
