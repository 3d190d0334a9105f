"""What each process may load."""

import subprocess
import sys

import pytest

HEAVY = {"numpy", "cv2", "scipy", "PIL"}


def loaded_by(module):
    code = f"import sys, {module}; print(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-c", code], text=True).split())


@pytest.mark.parametrize("module", ["service.__main__", "overlay.__main__", "cli.main"])
def test_the_daemon_the_agent_and_help_stay_light(module):
    assert not loaded_by(f"shadeface.{module}") & {*HEAVY, "shadeface.simulation"}


def test_the_worker_is_heavy_but_knows_no_simulation_or_bus():
    loaded = loaded_by("shadeface.worker.main")
    assert {"numpy", "cv2"} <= loaded
    assert not loaded & {"shadeface.simulation", "dbus_next"}
