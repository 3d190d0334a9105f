"""list, remove, status and enrol's warning, against a daemon on a private bus."""

import io
import json

import pytest

from shadeface.bus.client import Client
from shadeface.cli.main import main
from shadeface.store.looks import StoredLook
from tests.support.project import ME


@pytest.fixture
def run(bus_address, capsys):
    def run(*arguments):
        status = main([arguments[0], "--bus", bus_address, "--user", ME.name, *arguments[1:]])
        return status, *capsys.readouterr()

    return run


@pytest.fixture
def daemon(place, run):
    for name in ("usual", "glasses"):
        place.layout.store().add(ME, StoredLook(name, "cam\x1b[2J", 0, b"template"))
    child = place.children.start_module(
        "daemon", "shadeface.simulation.demo.daemon", place.layout.folder
    )
    child.wait_until(lambda: run("list")[0] == 0)


def test_looks_are_listed_and_removed(daemon, run):
    _, listed, _ = run("list")
    assert [line.split()[0] for line in listed.splitlines()] == ["usual", "glasses"]
    assert "\x1b" not in listed
    assert run("remove", "usual")[0] == 0
    assert [look["name"] for look in json.loads(run("list", "--json")[1])] == ["glasses"]
    assert run("remove", "") == (2, "", "shadeface: there is no look named ''\n")
    assert run("remove", "--all")[0] == 0
    assert "No face is enrolled" in run("list")[1]


def test_status_says_what_is_missing(daemon, run, tmp_path):
    status, output, _ = run("status", "--json", f"--root={tmp_path}")
    assert status == 1
    released = {"camera": "", "agent": False, "looks": 2, "last_reason": ""}
    assert json.loads(output) == released | {"paused": False, "keyboard": False, "uses": []}
    assert "camera:        none" in run("status", f"--root={tmp_path}")[1]


def test_mistakes_get_one_line(daemon, run):
    for arguments, cause in [
        (("list", "--user", "no\nbody"), "there is no user"),
        (("remove", "\udcff"), "UTF-8"),
        (("list", "--bus", "nonsense"), "cannot reach the bus"),
        (("enroll", "--yes"), "No camera"),
    ]:
        status, _, complaint = run(*arguments)
        assert (status, complaint.count("\n")) == (2, 1)
        assert cause in complaint


def test_before_setup_it_says_so_without_waiting_for_the_daemon(
    run, bus_address, tmp_path, monkeypatch
):
    monkeypatch.setattr("shadeface.bus.client.SYSTEM_BUS", bus_address)
    monkeypatch.setattr("shadeface.models.SYSTEM_FOLDER", tmp_path / "models")
    assert "not set up yet" in run("list")[2]
    (tmp_path / "models").mkdir()
    assert "the daemon is not installed" in run("list")[2]


def test_a_missing_daemon_is_named(run):
    status, _, complaint = run("status")
    assert status == 2
    assert "the daemon is not installed" in complaint


@pytest.mark.parametrize(("answer", "status"), [("y\n", 0), ("\n", 1), ("no\n", 1), ("", 2)])
def test_enrolling_starts_only_after_the_warning_is_accepted(
    answer, status, run, capsys, monkeypatch
):
    said_before = []
    monkeypatch.setattr(Client, "enroll", lambda *_: said_before.append(capsys.readouterr().out))
    monkeypatch.setattr("sys.stdin", io.StringIO(answer))
    assert run("enroll")[0] == status
    assert ["will flash" in text for text in said_before] == ([True] if status == 0 else [])
