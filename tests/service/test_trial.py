"""The Test method and `shadeface test`: what they tell whom, and the rules that bind them."""

import asyncio
import json
from dataclasses import asdict, replace

import pytest

from shadeface.bus.client import Client
from shadeface.bus.connection import BusError
from shadeface.cli.main import main
from shadeface.configuration import Configuration
from shadeface.policy.attempts import MAX_MISSES
from shadeface.policy.seat import Session
from shadeface.tasks import alongside
from shadeface.vision.decision import Evidence, Scores
from tests.support.project import ME, NOBODY, needs_root

OWNER = Scores(2, 0.9, 0.1, 0.4, 1, 0.03, 1, 0.03, 0.9, 0.9, 70, 0.02, 0)
STRANGER = replace(OWNER, shade=0, appearance=0.1)


def evidence(scores):
    return Evidence(0.6, True, scores, True).to_json()


@pytest.fixture
def rig(strict_rig):
    strict_rig.enrol()
    return strict_rig


@pytest.fixture
def command(rig, capsys):
    async def command(*options):
        arguments = ["test", "--bus", rig.address, "--user", ME.name, *options]
        return await asyncio.to_thread(main, arguments), *capsys.readouterr()

    return command


async def test_it_needs_no_use_or_gesture_and_logs_one_line(rig, caplog):
    caplog.set_level("INFO", "shadeface.service")
    rig.configuration = Configuration(uses=())
    async with rig.running(evidence(OWNER)):
        assert (await rig.call("Test", ME.name, False))[:2] == ["accepted", "match"]
        (line,) = [r.message for r in caplog.records if r.name.startswith("shadeface.service")]
        assert await rig.verify(service="shadeface test") == ("unavailable", "not-served")
    assert "service='shadeface test' outcome=accepted" in line


async def test_it_counts_towards_the_pause_and_obeys_it(rig):
    for _ in range(MAX_MISSES - 1):
        rig.attempts.charge(ME)
    rig.password_given.put_nowait(True)
    async with rig.running(evidence(OWNER), verdicts=[evidence(STRANGER)]):
        assert (await rig.call("Test", ME.name, False))[1] == "stranger"
        _, reason, _, checks, figures = await rig.call("Test", ME.name, False)
        assert (reason, checks, figures, len(rig.painter.prepared)) == ("paused", {}, {}, 1)
        await rig.call("Resume", ME.name)
        assert (await rig.call("Test", ME.name, False))[1] == "match"


@needs_root
async def test_resuming_needs_the_password(rig):
    for _ in range(MAX_MISSES):
        rig.attempts.charge(NOBODY)
    async with rig.running():
        user = await rig.connect(NOBODY)
        rig.password_given.put_nowait(False)
        with pytest.raises(BusError, match="password"):
            await rig.call("Resume", NOBODY.name, bus=user)
        assert rig.attempts.is_paused(NOBODY)
        rig.password_given.put_nowait(True)
        await rig.call("Resume", NOBODY.name, bus=user)
        assert not rig.attempts.is_paused(NOBODY)


@needs_root
async def test_scores_go_to_root_alone_and_pictures_to_the_seats_user(rig):
    rig.enrol(NOBODY)
    async with rig.running(evidence(STRANGER)):
        user = await rig.connect(NOBODY)  # as after su, in root's session
        *_, checks, figures = await rig.call("Test", NOBODY.name, False, bus=user)
        assert checks == {"response": True, "relief": True, "shade": False, "appearance": False}
        assert figures.keys() == {"strength", "eye_span", "speed"}
        assert (await rig.call("Test", NOBODY.name, False))[4] == asdict(STRANGER)
        assert (await rig.call("Test", NOBODY.name, True, bus=user))[1] == "not-at-seat"
        with pytest.raises(BusError, match="only root"):
            await rig.call("Test", ME.name, False, bus=user)

        rig.seated = NOBODY.uid
        assert (await rig.call("Test", NOBODY.name, True, bus=user))[1] == "no-agent"
        rig.caller_session = Session("2", NOBODY.uid, remote=True)
        assert (await rig.call("Test", NOBODY.name, False, bus=user))[1] == "remote"


async def test_a_withheld_verdict_leaks_no_check(rig):
    async with rig.running(evidence(OWNER)), alongside(rig.call("Test", ME.name, True)) as trial:
        active = rig.active

        async def switched():
            return None if rig.painter.changes else await active()

        rig.active = switched
        assert await trial == ["unavailable", "not-at-seat", "", {}, {}]


async def test_a_picture_is_sent_only_on_request(rig):
    client = Client(rig.address, ME.name)
    async with rig.running(evidence(OWNER)):
        assert (await asyncio.to_thread(client.test)).picture == b""
        assert (await asyncio.to_thread(client.test, picture=True)).picture == b"picture"


async def test_the_command_shows_each_check_and_exits_by_the_verdict(rig, command):
    async with rig.running(evidence(OWNER), verdicts=[evidence(STRANGER), evidence(None)]):
        status, output, _ = await command()
        rows = {line.split()[0]: line.split()[1] for line in output.splitlines() if line}
        assert status == 1
        assert (rows["relief"], rows["appearance"], rows["light"]) == ("pass", "FAIL", "40%")
        assert "No match (stranger)" in output
        status, output, _ = await command()
        assert (status, "pass" in output, "hold-still" in output) == (1, False, True)
        status, output, _ = await command("--json")
        report = json.loads(output)
        assert (status, report["reason"], report["picture"]) == (0, "match", None)
        assert report["seconds"] > 0
        rig.store.remove_all(ME)
        status, output, _ = await command()
        assert (status, "shadeface-enroll" in output) == (1, True)


async def test_a_bad_place_for_the_picture_is_named_before_any_flash(rig, command, tmp_path):
    (tmp_path / "link").symlink_to("elsewhere")
    (tmp_path / "old.png").write_bytes(b"old")
    async with rig.running(evidence(OWNER)):
        for name in ("link", "missing/seen.png", "."):
            status, _, complaint = await command(f"--picture={tmp_path / name}")
            assert (status, complaint.count("\n"), "cannot write" in complaint) == (2, 1, True)
        assert rig.painter.changes == []
        assert (await command(f"--picture={tmp_path / 'old.png'}"))[0] == 0
    assert (tmp_path / "old.png").read_bytes() == b"picture"
    assert (tmp_path / "old.png").stat().st_mode & 0o777 == 0o600
