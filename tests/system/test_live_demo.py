"""`demo --live`: V4L2, exposure, decoding and both kinds of vision together, on a fake kernel."""

import json
import subprocess
import sys
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from shadeface.camera import RawFrame
from shadeface.cli import live_demo
from shadeface.cli.main import main
from shadeface.service.supervisor import ONE_THREAD
from shadeface.simulation.demo.children import Children
from shadeface.simulation.demo.stage import open_stage
from shadeface.simulation.demo.story import ENROLMENT, OWNER, STRANGER
from shadeface.simulation.infrared import InfraredCamera, InfraredSensor
from shadeface.simulation.layers import Room
from shadeface.simulation.mesh import Placement
from shadeface.simulation.scene import Motion
from shadeface.worker.wire import Packet, pack_frame
from tests.support import simulated_laptop
from tests.support.project import ROOT

WATCHED_WORKER = """
import sys
from shadeface.worker import wire
from shadeface.worker import main as worker
worker.confine = lambda _: sys.addaudithook(lambda event, args: event == "open" and print(args[0]))
channel, replies = wire.Channel(sys.stdin.buffer), []
channel.send = replies.append
worker.main(channel, ["--account=nobody", *sys.argv[1:]])
print(len(replies[-1].payload))
"""


def in_infrared(sitting):
    room = Room(20)
    face = sitting.face(Placement(), room)
    return InfraredCamera(face, room, Motion(seed=sitting.seed), InfraredSensor()).record(0.8)


@pytest.fixture
def laptop(monkeypatch):
    """Borrows a stage's virtual screen, and the simulated camera that watches it."""
    start_module = Children.start_module

    def start_on_the_laptop(children, name, module, *arguments):
        module = simulated_laptop.__name__ if name == "daemon" else module
        return start_module(children, name, module, *arguments)

    def seat(sitting, infrared_covered=False):
        stage.seat(sitting)
        frames = [frame.image * (not infrared_covered) for frame in in_infrared(sitting)]
        np.save(stage.layout.folder / "infrared", frames)

    with open_stage(None) as stage:
        monkeypatch.setattr(Children, "start_module", start_on_the_laptop)
        monkeypatch.setattr("signal.signal", lambda *_: None)
        monkeypatch.setattr(live_demo, "POSES", 2)
        monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
        places = {"DISPLAY": stage.display, simulated_laptop.FOLDER: stage.layout.folder}
        for name, value in (places | ONE_THREAD | {"PYTHONPATH": ROOT}).items():
            monkeypatch.setenv(name, str(value))
        yield SimpleNamespace(seat=seat)


def test_the_owner_passes_only_in_both_cameras_and_compare_reads_the_recordings(
    laptop, models_dir, tmp_path, monkeypatch, capsys
):
    def visits():
        laptop.seat(ENROLMENT)
        yield "y"
        for sitting, infrared_covered in [(OWNER, False), (STRANGER, False), (OWNER, True)]:
            laptop.seat(sitting, infrared_covered)
            yield ""
        yield "q"

    answers, kept, models = visits(), tmp_path / "kept", f"--models={models_dir}"
    monkeypatch.setattr("builtins.input", lambda _prompt: next(answers))
    status = main(["demo", "--live", models, "--record", str(kept)])
    output, errors = capsys.readouterr()
    assert status == 0, output + errors
    verdicts = [line.split(" in ")[0].strip() for line in output.splitlines() if " s. " in line]
    assert verdicts == ["accepted (match)", "refused (stranger)", "refused (no-face)"]
    assert output.index("will show your face") < output.index("will flash")
    assert kept.stat().st_mode & 0o077 == 0

    assert not (kept / "enrolment-3").exists()  # the check is no pose
    enrolled = [f"--enrolled={kept}/enrolment-{number}" for number in (1, 2)]
    main(["compare", models, "--json", *enrolled, *(f"{kept}/attempt-{n}" for n in (1, 2, 3))])
    by_colour = [json.loads(line)["accepted"] for line in capsys.readouterr().out.splitlines()]
    assert by_colour == [True, False, True]


def test_the_confined_worker_opens_no_file_for_mjpeg_a_preview_or_infrared(models_dir):
    frames = [
        RawFrame(time, 640, 360, "MJPG", cv2.imencode(".jpg", image)[1].tobytes())
        for time, image, _ in in_infrared(OWNER)
    ]
    frames[-1] = frames[-1]._replace(data=b"damaged")
    view = pack_frame(frames[0], "view")
    view.header["job"] = "view"
    job = [view, Packet({"job": "learn-infrared", "captures": 1})]
    job += [*map(pack_frame, frames), Packet({})]
    *opened, template_size = subprocess.check_output(
        [sys.executable, "-c", WATCHED_WORKER, f"--models={models_dir}"],
        input=b"".join(packet.encode() for packet in job),
    ).splitlines()
    assert opened == []
    assert int(template_size) > 0


@pytest.mark.parametrize(
    ("options", "cause"), [(["--record=."], "need --live"), (["--live", "--record=."], "exists")]
)
def test_a_mistake_is_named_before_anything_starts(options, cause, monkeypatch, capsys):
    monkeypatch.setattr("signal.signal", lambda *_: None)
    assert main(["demo", "--no-models", *options]) == 2
    assert cause in capsys.readouterr().err
