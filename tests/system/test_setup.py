"""`shadeface setup` with the real daemon, agent, enrolment and scan, and a simulated camera."""

import json
import shlex
import sys

from shadeface.cli.main import main
from shadeface.simulation.demo.stage import open_stage
from shadeface.simulation.demo.story import ENROLMENT, PRINT
from tests.support import systems
from tests.support.processes import wait_for

# On a starved machine a stripe comes late, which rightly fails a scan.
TRIES = 6


def test_it_starts_the_agent_and_turns_on_only_for_a_face_that_passes(tmp_path, models_dir, capsys):
    root = systems.build(tmp_path, "arch")
    before = systems.snapshot(root)
    with open_stage(models_dir) as stage:
        address = stage.layout.bus_address
        agent = shlex.join([sys.executable, "-m", "shadeface.overlay", "--bus", address])
        systems.write(root, {"etc/xdg/autostart/shadeface-agent.desktop": f"Exec={agent}\n"})
        systems.write(root, {"proc/7/environ": f"DISPLAY={stage.display}\0"})
        stage.agent.stop()
        wait_for(lambda: not stage.client.status().agent, 60)

        def run(*arguments):
            capsys.readouterr()
            where = [f"--bus={address}", f"--root={root}", f"--user={stage.account.name}"]
            return main([*arguments, *where])

        def set_up():
            return run("setup", "--yes", "--poses=1", f"--models-from={models_dir}")

        stage.seat(ENROLMENT)
        assert any(set_up() == 0 for _ in range(TRIES))
        assert run("status", "--json") == 0
        assert json.loads(capsys.readouterr().out)["uses"] == ["lock-screen"]
        assert run("doctor") == 0

        assert main(["disable", f"--root={root}"]) == 0
        stage.seat(PRINT)
        assert set_up() == 1
        assert "the scan failed" in " ".join(capsys.readouterr().out.split())
        assert systems.snapshot(root) == before
