"""Real processes from libpam to the pixels, with the simulated camera."""

import json
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest
from PIL import Image

from shadeface.reasons import Reason
from shadeface.simulation.demo.stage import open_stage
from shadeface.simulation.demo.story import ENROLMENT, OWNER, PRINT, STRANGER
from shadeface.simulation.demo.virtual_screen import DESKTOP_COLOUR, map_pixels, start_screen
from tests.support.pam_clients import CLIENTS
from tests.support.processes import descendants, status, wait_for
from tests.support.project import ME, NOBODY, needs_root

# Plays a taped job to the worker, printing each file opened after confinement, then its replies.
WATCHED_WORKER = """
import sys
from shadeface.worker import wire
from shadeface.worker import main as worker
worker.confine = lambda _: sys.addaudithook(lambda event, args: event == "open" and print(args[0]))
channel, replies = wire.Channel(open(sys.argv[1], "rb")), []
channel.send = replies.append
worker.main(channel, ["--account=nobody", *sys.argv[2:]])
print(replies)
"""


def command(stage, module, *arguments, answer=""):
    options = ["--bus", stage.layout.bus_address, "--user", ME.name]
    return subprocess.run(
        [sys.executable, "-m", f"shadeface.cli.{module}", *arguments, *options],
        input=answer,
        capture_output=True,
        text=True,
    )


@pytest.fixture(scope="module")
def stage(models_dir):
    with open_stage(models_dir) as stage:
        stage.seat(ENROLMENT)
        enrolment = command(stage, "enroll", "--look", "usual", "--poses", "2", answer="y\n")
        assert enrolment.returncode == 0, enrolment.stderr
        yield stage


@pytest.mark.parametrize("client", CLIENTS)
def test_the_owner_needs_no_password_and_a_stranger_does(stage, client):
    stage.seat(OWNER)
    assert client(stage.pam, ME.name)
    stage.seat(STRANGER)
    assert not client(stage.pam, ME.name, "wrong")
    assert stage.client.status().last_reason == Reason.STRANGER
    assert client(stage.pam, ME.name, stage.pam.password)


def test_the_camera_sees_only_what_is_really_on_the_screen(stage, place):
    """The newest agent gets the challenge, and this one paints another display."""
    display = start_screen(place.children, place.layout)
    options = ["--bus", stage.layout.bus_address, "--display", display]
    agent = place.children.start_module("agent", "shadeface.overlay", *options)
    agent.wait_until(lambda: agent.last_words() == "registered with the daemon")
    stage.seat(OWNER)
    attempt, reason = stage.log_in()
    assert not attempt.admitted
    assert reason in (Reason.SCREEN_HIDDEN, Reason.TOO_BRIGHT)
    agent.stop()
    assert stage.log_in()[0].admitted


def test_a_print_cannot_be_enrolled(stage):
    stage.seat(replace(PRINT, seed=3))
    refusal = command(stage, "enroll", "--look", "print", "--poses", "1", "--yes")
    assert refusal.returncode == 2
    assert refusal.stderr.startswith("shadeface-enroll: enrolment refused (flat)")
    assert [look.name for look in stage.client.looks()] == ["usual"]


def test_a_test_tells_the_owner_from_a_print_and_saves_a_private_picture(stage, tmp_path):
    stage.seat(OWNER)
    picture = tmp_path / "seen.png"
    owner = command(stage, "main", "test", "--json", f"--picture={picture}")
    assert owner.returncode == 0, owner.stdout + owner.stderr
    names = ("response", "relief", "shade", "appearance")
    assert json.loads(owner.stdout)["checks"] == dict.fromkeys(names, True)
    assert picture.stat().st_mode & 0o777 == 0o600
    with Image.open(picture) as sheet:
        sheet.load()
        assert sheet.width > 2.5 * sheet.height  # the maps are beside the frame
    stage.seat(PRINT)
    printed = command(stage, "main", "test")
    assert printed.returncode == 1
    assert ["relief", "FAIL"] in [line.split()[:2] for line in printed.stdout.splitlines()]


def test_an_interrupted_enrolment_clears_its_preview_and_keeps_the_look(stage):
    stage.seat(replace(OWNER, distance=0.8))
    before = stage.layout.store().looks(ME)
    options = ["--yes", "--look=usual", "--bus", stage.layout.bus_address, "--user", ME.name]
    terminal = {"TERM": "xterm", "LINES": "24", "COLUMNS": "80", "PYTHONUTF8": "1", "NO_COLOR": ""}
    ours, theirs = os.openpty()
    with (
        os.fdopen(ours, "rb", buffering=0) as screen,
        subprocess.Popen(
            [sys.executable, "-m", "shadeface.cli.enroll", *options],
            stdout=theirs,
            env=os.environ | terminal,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        ) as enrolling,
    ):
        os.close(theirs)
        shown = b""
        while b"Come closer." not in shown:
            shown += screen.read(1 << 16)
        enrolling.send_signal(signal.SIGINT)
        while b"is kept" not in shown:
            shown += screen.read(1 << 16)
    assert enrolling.returncode == 130
    assert shown.index(b"will flash") < shown.index("▀".encode())
    assert b"\x1b[0m\x1b8\x1b[J\rStopped" in shown
    assert stage.layout.store().looks(ME) == before
    stage.seat(OWNER)
    wait_for(lambda: stage.log_in()[1] != "busy")


@needs_root
def test_the_worker_gives_up_root(stage):
    stage.seat(OWNER)
    assert stage.log_in()[0].admitted
    (worker,) = descendants(stage.daemon.process.pid)
    rights = status(worker)
    assert set(rights["Uid"].split()) == {str(NOBODY.uid)}
    assert "0" not in rights["Gid"].split() + rights["Groups"].split()
    assert (int(rights["CapPrm"], 16), rights["NoNewPrivs"], rights["Threads"]) == (0, "1", "1")
    assert "numpy" not in Path(f"/proc/{stage.daemon.process.pid}/maps").read_text()


def test_the_worker_opens_no_file_once_it_is_confined(stage, models_dir):
    stage.seat(OWNER)
    assert stage.log_in()[0].admitted
    command = [sys.executable, "-c", WATCHED_WORKER, stage.layout.tape, f"--models={models_dir}"]
    *opened, replies = subprocess.check_output(command, text=True).splitlines()
    assert opened == []
    assert "scores" in replies


def test_a_frozen_worker_is_replaced(stage):
    stage.seat(OWNER)
    assert stage.log_in()[0].admitted
    (worker,) = descendants(stage.daemon.process.pid)
    pixels = map_pixels(stage.layout.framebuffer)
    with ThreadPoolExecutor() as pool:
        logging_in = pool.submit(stage.log_in, stage.pam.password)
        wait_for(lambda: pixels[0, 0, 0] != DESKTOP_COLOUR & 0xFF)
        os.kill(worker, signal.SIGSTOP)
        attempt, reason = logging_in.result()
    assert (attempt.admitted, attempt.messages[-1], reason) == (True, "Password: ", "fault")
    wait_for(lambda: not status(worker))
    assert stage.log_in()[0].admitted
