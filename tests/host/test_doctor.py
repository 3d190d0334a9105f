"""Each fault that `doctor` knows, beside a healthy machine; and `status` in words."""

import json
import shlex

import pytest

from shadeface import models
from shadeface.camera import node
from shadeface.camera.discovery import survey
from shadeface.configuration import Configuration
from shadeface.host.attempt import explain
from shadeface.obstacles import Obstacle
from shadeface.reasons import Reason
from tests.support import fake_laptops
from tests.support.project import ME
from tests.support.systems import GDM, HOWDY, write

DETECTOR = models.DETECTOR


@pytest.fixture
def laptop(root, daemon, monkeypatch):
    machine = fake_laptops.Machine(root)
    monkeypatch.setattr(node, "Device", machine.open)
    machine.colour, machine.infrared = fake_laptops.dell_latitude_7420(machine)
    daemon.camera = survey(Configuration(), root)[0].identity
    return machine


@pytest.fixture
def doctor(run, laptop, log_in, enable):
    """Returns whatever is not in order, by its check."""
    log_in(DISPLAY=":0")
    enable()

    def doctor():
        status, said = run("doctor", "--json")
        findings = [finding for finding in json.loads(said) if finding["state"] != "ok"]
        faults = [finding for finding in findings if finding["state"] == "fault"]
        assert status == bool(faults)
        assert all(finding["mend"] for finding in faults)
        return {finding["check"]: finding for finding in findings}

    return doctor


def states(findings):
    return {check: finding["state"] for check, finding in findings.items()}


def test_a_healthy_machine_has_no_fault_and_its_camera_is_left_alone(doctor, run, laptop):
    assert doctor() == {}
    assert "No faults." in run("doctor")[1]
    assert not any(node.handles for node in laptop.nodes.values())


@pytest.mark.parametrize(
    ("key", "value", "check"),
    [
        ("agent", False, "agent"),
        ("looks", 0, "looks"),
        ("paused", True, "attempts"),
        ("keyboard", False, "keyboard"),
    ],
)
def test_what_the_daemon_lacks(key, value, check, doctor, daemon):
    setattr(daemon, key, value)
    assert states(doctor()) == {check: "fault"}


@pytest.mark.parametrize(
    ("files", "check"),
    [
        ({"etc/shadeface.toml": "threshold = 0\n"}, "configuration"),
        (HOWDY, "howdy"),
        ({"etc/pam.d/su": "auth sufficient pam_python.so /lib/security/howdy/pam.py\n"}, "howdy"),
        ({f"var/lib/systemd/home/{ME.name}.identity": ""}, "log-in"),
    ],
)
def test_what_is_wrong_in_a_file(files, check, doctor, root):
    write(root, files)
    assert states(doctor()) == {check: "fault"}


def test_howdy_that_is_switched_off_is_no_fault(doctor, root):
    write(root, {name: text.replace("= false", "= true") for name, text in HOWDY.items()})
    assert doctor() == {}


@pytest.mark.parametrize(
    "files",
    [
        {"etc/pam.d/system-login": "auth required pam_access.so\nauth include system-auth\n"},
        {"etc/pam.d/swaylock": "auth include system-auth\n"},
        GDM,
    ],
)
def test_the_command_that_it_gives_mends_stale_wiring(files, doctor, root, run):
    write(root, files)
    _, _, *command = shlex.split(doctor()["pam"]["mend"])
    assert run(*command, "--yes")[0] == 0
    assert doctor() == {}


def test_missing_parts(doctor, root, run, monkeypatch):
    monkeypatch.setattr(models, "MODELS", (DETECTOR,))
    (root / "usr/lib/security/pam_shadeface.so").unlink()
    assert states(doctor()) == {"models": "fault", "pam": "fault"}
    run("disable")
    assert "not on for anything" in doctor()["pam"]["detail"]


def test_the_camera_s_shortcomings(doctor, laptop, daemon):
    del laptop.colour.limits[fake_laptops.TIME]
    laptop.infrared.unit.clear()
    assert states(doctor()) == {"exposure": "warning", "emitter": "warning"}
    daemon.camera = ""
    assert "enrolled this face is not connected" in doctor()["camera"]["detail"]
    laptop.set_lid("closed")
    assert "lid" in doctor()["camera"]["detail"]


@pytest.mark.parametrize(
    ("desktop", "works"), [("KDE", True), ("sway", False), ("Hyprland", False)]
)
def test_which_lock_screens_can_be_lit(desktop, works, doctor, log_in):
    log_in(WAYLAND_DISPLAY="wayland-0", XDG_CURRENT_DESKTOP=desktop)
    assert states(doctor()) == ({} if works else {"lock-screen": "warning"})


def test_without_a_daemon_the_rest_is_still_checked(run, bus_address):
    status, said = run("doctor", "--json", f"--bus={bus_address}")
    findings = {finding["check"]: finding for finding in json.loads(said)}
    assert status == 1
    assert "systemctl restart" in findings["daemon"]["mend"]
    assert (findings["looks"]["state"], findings["howdy"]["state"]) == ("skipped", "ok")


def test_status_says_what_is_on_and_why_the_last_attempt_failed(run, enable, daemon):
    assert "on for: nothing" in run("status")[1]
    enable("sudo")
    daemon.last_reason = "no-gesture"
    status, said = run("status")
    assert (status, "on for: sudo" in said, "Ctrl was not tapped" in said) == (0, True, True)
    daemon.paused = True
    status, said = run("status", "--json")
    assert (status, json.loads(said)) == (1, vars(daemon) | {"uses": ["sudo"]})


@pytest.mark.parametrize("kind", [Reason, Obstacle])
def test_every_reason_has_words(kind):
    assert [reason for reason in kind if explain(reason).startswith("(")] == []
