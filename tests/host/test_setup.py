"""Setup's steps and their order, with enrolment and the scan scripted."""

import io
import os
import pwd
from types import SimpleNamespace

import pytest

from shadeface.bus.client import Client
from shadeface.cli import setup
from shadeface.host import gnome, state
from shadeface.host.desktop import Desktop, find_desktop
from shadeface.host.pam_files import PamFiles
from tests.support.project import ME
from tests.support.systems import HOWDY, snapshot, write


def uses_on(root):
    return state.uses_on(PamFiles(root), state.configuration_of(root))


@pytest.fixture(autouse=True)
def commands(daemon, root, monkeypatch):
    """`statuses` are each command's next exit statuses; after them, it succeeds."""
    daemon.looks = 0
    commands = SimpleNamespace(ran=[], statuses={"enroll": [], "test": []})

    def main(arguments):
        commands.ran.append((arguments[0], "--yes" in arguments, uses_on(root)))
        status = (commands.statuses[arguments[0]] or [0]).pop(0)
        daemon.looks |= arguments[0] == "enroll" and not status
        return status

    monkeypatch.setattr(setup, "main", main)
    return commands


@pytest.fixture
def answering(run, monkeypatch):
    def answering(*answers):
        monkeypatch.setattr("sys.stdin", io.StringIO("".join(f"{a}\n" for a in answers)))
        return run("setup")

    return answering


def test_it_enrols_and_proves_before_it_turns_anything_on_and_can_run_twice(root, run, commands):
    assert run("setup", "--yes")[0] == 0
    assert commands.ran == [("enroll", True, []), ("test", False, [])]
    assert uses_on(root) == ["lock-screen"]

    once = snapshot(root)
    assert run("setup", "--yes")[0] == 0
    assert snapshot(root) == once
    status, said = run("setup", "--yes", "--again", "--use=log-in")
    assert (status, "keyring" in said) == (0, True)
    assert [name for name, _, _ in commands.ran[2:]] == ["test", "enroll", "test"]
    assert uses_on(root) == ["lock-screen", "log-in"]


@pytest.mark.parametrize(
    ("failing", "given", "status"), [("enroll", 2, 1), ("test", 1, 1), ("test", 130, 130)]
)
def test_a_failed_step_turns_nothing_on(failing, given, status, root, run, commands):
    before = snapshot(root)
    commands.statuses[failing] = [given]
    assert run("setup", "--yes")[0] == status
    assert snapshot(root) == before


@pytest.mark.parametrize(("lacking", "cause"), [("camera", "cameras"), ("agent", "cannot be lit")])
def test_it_stops_before_any_flash_if_something_is_lacking(lacking, cause, run, daemon, commands):
    setattr(daemon, lacking, "")
    status, said = run("setup", "--yes")
    assert (status, cause in said, commands.ran) == (1, True, [])


def test_each_use_is_asked_about_and_a_failed_scan_can_be_repeated(root, answering, commands):
    commands.statuses = {"enroll": [2], "test": [1]}
    status, said = answering(*["y"] * 3, "", "", "n", "", "")
    assert (status, uses_on(root)) == (0, ["lock-screen", "polkit"])
    assert commands.ran[0] == ("enroll", False, [])  # so that it asks about the flashing
    assert said.index("keyring") < said.index("Log in by face?")


def test_declining_the_flashing_ends_it(answering, commands):
    commands.statuses["enroll"] = [1]
    assert answering()[0] == 1
    assert len(commands.ran) == 1


def test_what_cannot_work_here_is_not_offered(root, answering, daemon, log_in):
    daemon.keyboard = False
    log_in(WAYLAND_DISPLAY="wayland-1", XDG_CURRENT_DESKTOP="sway")
    status, said = answering("y", "y", "y")
    assert (status, uses_on(root)) == (0, ["log-in"])
    assert all(f"{use} is not offered" in said for use in ("lock-screen", "sudo", "polkit"))
    assert "Have your window manager run /bin/false" in said


def test_a_pause_is_ended_so_that_the_scan_can_be_proved(run, daemon, monkeypatch):
    daemon.paused = True
    monkeypatch.setattr(Client, "resume", lambda _: setattr(daemon, "paused", False))
    assert (run("setup", "--yes")[0], daemon.paused) == (0, False)


def test_the_gesture_is_tried_once_sudo_is_on(root, answering, commands, monkeypatch):
    programs = []
    monkeypatch.setattr(setup, "SYSTEM_ROOT", root)
    monkeypatch.setattr(setup, "run_program", programs.append)
    commands.statuses["test"] = [0, 1]
    status, said = answering("y", "n", "n", "y", "n", "y", "y", "n")
    assert (status, commands.ran[-1]) == (0, ("test", False, ["sudo"]))
    assert "The gesture has not worked yet" in said
    assert ["systemctl", "enable", "--now", "shadeface.service"] in programs


@pytest.mark.parametrize(
    ("option", "control", "goes"),
    [("off", "sufficient", True), ("keep", "sufficient", False), ("off", "required", False)],
)
def test_howdy_is_turned_off_by_its_own_switch(option, control, goes, root, run):
    write(root, {name: text.replace("sufficient", control) for name, text in HOWDY.items()})
    status, said = run("setup", "--yes", f"--howdy={option}")
    before = HOWDY["etc/howdy/config.ini"]
    expected = before.replace("disabled = false", "disabled = true") if goes else before
    assert (status, (root / "etc/howdy/config.ini").read_text()) == (0, expected)
    assert ("Howdy is still on" in said) != goes


@pytest.mark.parametrize("loads", [True, False])
def test_gnome_s_extension_is_enabled_and_a_new_log_in_asked_for(loads, run, log_in, monkeypatch):
    settings = {"enabled-extensions": "['b', 'a']", "disable-user-extensions": "false"}
    settings["disabled-extensions"] = f"['{gnome.EXTENSION}']"

    def as_user(_desktop, program, *words):
        if program == "gdbus":
            return f"({str(loads).lower()},)"
        if words[0] == "set":
            settings[words[2]] = words[3].replace("[]", "@as []")
        return settings[words[2]]

    monkeypatch.setattr(Desktop, "run", as_user)
    monkeypatch.setattr(setup, "_EXTENSION_SECONDS", 0)
    log_in(WAYLAND_DISPLAY="wayland-0", XDG_CURRENT_DESKTOP="ubuntu:GNOME")
    status, said = run("setup", "--yes")
    assert (status, "Log out and in" in said) == (0, not loads)
    assert settings["enabled-extensions"] == f"['b', 'a', '{gnome.EXTENSION}']"


def test_the_desktop_is_that_of_the_shell_that_ran_setup(root, log_in):
    user = pwd.getpwuid(ME.uid)
    log_in(3, DISPLAY="localhost:10.0")
    assert find_desktop(root, user) is None
    log_in(4, DISPLAY=":4")
    log_in(5, DISPLAY=":5", XDG_CURRENT_DESKTOP="XFCE", LD_PRELOAD="x")
    assert find_desktop(root, user).variables == {"DISPLAY": ":5", "XDG_CURRENT_DESKTOP": "XFCE"}
    write(root, {f"proc/{os.getpid()}/status": "PPid:\t4\n"})
    assert find_desktop(root, user).variables == {"DISPLAY": ":4"}


@pytest.mark.skipif(ME.uid != 0, reason="only root can act as a second user")
def test_root_touches_a_desktop_only_as_its_user():
    user = pwd.getpwnam("nobody")
    said = Desktop(user, {"DISPLAY": ":5"}).run("sh", "-c", "id -u; id -G; echo $DISPLAY")
    assert said.split() == [str(user.pw_uid), str(user.pw_gid), ":5"]
