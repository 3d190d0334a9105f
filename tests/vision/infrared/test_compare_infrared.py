import argparse
import json
import shutil
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from shadeface.cli import compare
from shadeface.cli.running import run_command
from shadeface.errors import MalformedInputError
from shadeface.light.draw import Purpose, draw_challenge
from shadeface.reasons import Reason
from shadeface.vision.offline import judge_recording
from shadeface.vision.recording import INDEX, read_any_recording, read_recording, write_recording
from shadeface.vision.template import Look


def write_infrared_recording(folder, frames):
    folder.mkdir()
    entries = []
    for number, (time, image, lit) in enumerate(frames):
        entries.append(
            {"file": f"{number:04d}.png", "time": time} | ({} if lit is None else {"lit": lit})
        )
        cv2.imwrite(str(folder / entries[-1]["file"]), image)
    (folder / INDEX).write_text(json.dumps({"format": 1, "camera": "infrared", "frames": entries}))


@pytest.fixture(scope="module")
def folders(tmp_path_factory, film):
    root = tmp_path_factory.mktemp("infrared")
    takes = {
        "enrolled": film(flagged=True)[0].record(0.5),
        "owner": film(azimuth=-60, yaw=4)[0].record(0.9),
        "stranger": film(person=2)[0].record(0.3),
        "empty": [],
    }
    for name, frames in takes.items():
        write_infrared_recording(root / name, frames)
    write_recording(root / "colour", draw_challenge(Purpose.VERIFY, 1), [])
    return SimpleNamespace(**{folder.name: folder for folder in root.iterdir()})


@pytest.fixture
def run(models_dir, capsys):
    def run(enrolled, *probes):
        probes = [str(probe) for probe in probes]
        args = argparse.Namespace(enrolled=enrolled, models=models_dir, json=True, probes=probes)
        status = run_command("shadeface", compare.run, args)
        output = capsys.readouterr()
        return status, [json.loads(line) for line in output.out.splitlines()], output.err

    return run


def test_the_owner_is_accepted_from_early_frames_with_a_warning(run, folders, tmp_path):
    short = shutil.copytree(folders.owner, tmp_path / "short")
    for path in sorted(short.glob("*.png"))[10:]:
        path.unlink()
    status, (whole, cut), note = run([folders.enrolled], folders.owner, short)
    assert status == 0
    assert whole["decided_at"] <= 0.6
    assert whole["scores"] == cut["scores"]
    assert "proves no liveness" in note


def test_other_probes_are_refused(run, folders):
    status, lines, note = run([folders.enrolled], folders.stranger, folders.empty, folders.colour)
    assert status == 1
    assert [line["reason"] for line in lines] == ["stranger", "ended-early", "stranger"]
    assert "cannot be compared" in note


def test_infrared_is_no_fallback_for_a_colour_enrolment(folders, networks):
    verdict = judge_recording(read_any_recording(folders.owner), Look(()), networks)
    assert (verdict.reason, verdict.decided_at) == (Reason.WRONG_LIGHT, None)


def test_a_mixed_enrolment_is_an_error(run, folders):
    status, _, message = run([folders.enrolled, folders.colour], folders.owner)
    assert status == 2
    assert "all colour or all infrared" in message


def test_frames_and_flags_survive_the_disk(folders, film):
    written = film(flagged=True)[0].record(0.5)
    for one, other in zip(written, read_any_recording(folders.enrolled).frames(1), strict=True):
        assert (one.time, one.lit) == (other.time, other.lit)
        assert np.array_equal(one.image, other.image)
    with pytest.raises(MalformedInputError, match="a colour recording is needed"):
        read_recording(folders.enrolled)


def test_a_flag_must_be_true_or_false(tmp_path):
    frames = [{"file": "0.png", "time": 0, "lit": 1}]
    index = {"format": 1, "camera": "infrared", "frames": frames}
    (tmp_path / "recording.json").write_text(json.dumps(index))
    with pytest.raises(MalformedInputError, match='"lit" of frame 0'):
        read_any_recording(tmp_path)
