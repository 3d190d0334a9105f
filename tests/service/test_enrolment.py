"""Enrolment's framing, retakes and check, and who is shown them."""

import json
from contextlib import contextmanager
from itertools import groupby
from types import SimpleNamespace

import pytest

from shadeface.bus.connection import BusError
from shadeface.bus.guidance import PREVIEW_BYTES, Place, Prompt
from shadeface.bus.interface import DAEMON
from shadeface.configuration import Configuration
from shadeface.light.challenge import Challenge, Step
from shadeface.service import framing, scanner
from shadeface.service.enrolment import CHECKS, RETAKES
from tests.support.project import ME

FAR = Place(0, 0, 0.05)._asdict()
OLD = [b"template"]


@pytest.fixture(autouse=True)
def brief(rig, monkeypatch):
    monkeypatch.setattr(scanner, "draw_challenge", lambda _: Challenge((Step(0, ()),), 0.3))
    rig.enrol()
    rig.password_given.put_nowait(True)


@contextmanager
def watching(bus, daemon):
    seen = SimpleNamespace(guidance=[], previews=[])
    with (
        bus.hearing(daemon, DAEMON, "Guidance", lambda *values: seen.guidance.append(values)),
        bus.hearing(daemon, DAEMON, "Preview", lambda *values: seen.previews.append(values)),
    ):
        yield seen


async def enrol(rig, poses=1):
    with watching(rig.bus, await rig.bus.owner_of(DAEMON.name)) as seen:
        await rig.call("Enroll", ME.name, "usual", poses, "")
    return seen


def templates(rig):
    return [look.template for look in rig.store.looks(ME)]


async def test_the_caller_alone_is_guided_through_each_pose_and_the_check(rig):
    async with rig.running(places=[None, FAR]):
        bystander = await rig.connect()
        await bystander._ask_broker("AddMatch", "type='signal'")
        with watching(bystander, await bystander.owner_of(DAEMON.name)) as overheard:
            seen = await enrol(rig, poses=2)
            await rig.call("List", ME.name, bus=bystander)
    assert seen.guidance == [
        *((1, 3, prompt) for prompt in (Prompt.STRAIGHT, Prompt.FIND, Prompt.CLOSER, Prompt.STILL)),
        *((2, 3, prompt) for prompt in (Prompt.TURN_LEFT, Prompt.STILL)),
        *((3, 3, prompt) for prompt in (Prompt.STRAIGHT, Prompt.STILL)),
    ]
    assert {len(pixels) for pixels, _ in seen.previews} == {PREVIEW_BYTES}
    assert [placed for placed, _ in groupby(placed for _, placed in seen.previews)] == [False, True]
    assert (overheard.guidance, overheard.previews) == ([], [])


async def test_the_camera_is_woken_once(rig, monkeypatch):
    stream, wakings = rig.camera.stream, []
    monkeypatch.setattr(rig.camera, "stream", lambda patient: wakings.append(1) or stream(patient))
    async with rig.running():
        await enrol(rig, poses=3)
        assert (len(wakings), rig.camera.is_on) == (1, False)


async def test_stripes_wait_for_a_moving_face_to_rest(rig):
    swaying = [Place(0.1 * (-1) ** view, 0, 0.15)._asdict() for view in range(8)]
    async with rig.running(places=swaying, poses=[{"refused": "flat"}]):
        with (
            watching(rig.bus, await rig.bus.owner_of(DAEMON.name)) as seen,
            pytest.raises(BusError, match="flat"),
        ):
            await rig.call("Enroll", ME.name, "usual", 1, "")
    assert len(seen.previews) > len(swaying)


async def test_a_face_that_never_shows_in_the_preview_is_still_enrolled(rig, monkeypatch):
    monkeypatch.setattr(framing, "FIRST_WAIT_SECONDS", 0.3)
    async with rig.running(places=[None] * 1000):
        seen = await enrol(rig, poses=2)
    assert not any(placed for _, placed in seen.previews)
    assert templates(rig) != OLD


async def test_a_covered_camera_is_named_before_any_flash(rig):
    async with rig.running(meter={"level": 0, "blank": True}):
        with pytest.raises(BusError, match="covered"):
            await enrol(rig)
    assert rig.painter.changes == []


@pytest.mark.parametrize("answers", [{"places": [{"right": "x"}]}, {"poses": [{"refused": []}]}])
async def test_a_workers_nonsense_is_a_fault(rig, answers):
    async with rig.running(**answers):
        with pytest.raises(BusError, match="bad evidence"):
            await enrol(rig)
    assert templates(rig) == OLD


async def test_a_spoilt_pose_is_taken_again(rig):
    async with rig.running(poses=[{}, {"refused": "hold-still"}, {"refused": "no-face"}]):
        seen = await enrol(rig, poses=2)
    assert len(json.loads(templates(rig)[0])) == 2
    assert [step for step, _, prompt in seen.guidance if "Once more" in prompt] == [2, 2]


@pytest.mark.parametrize(
    ("reason", "tries"), [("hold-still", 1 + RETAKES), ("flat", 1), ("no-face", 1)]
)
async def test_a_hopeless_pose_is_refused_with_its_reason(rig, reason, tries):
    async with rig.running(poses=[{"refused": reason}] * 9):
        with pytest.raises(BusError, match=rf"enrolment refused \({reason}\)"):
            await enrol(rig)
    assert (len(rig.painter.prepared), templates(rig)) == (tries, OLD)


@pytest.mark.parametrize("failures", [CHECKS - 1, CHECKS])
async def test_a_look_replaces_the_old_only_if_it_passes_a_scan(rig, failures, caplog):
    caplog.set_level("INFO", "shadeface.service")
    async with rig.running(verdicts=["stranger"] * failures):
        if failures < CHECKS:
            await enrol(rig)
        else:
            with pytest.raises(BusError, match=r"\(stranger\): the new look failed"):
                await enrol(rig)
    assert (templates(rig) == OLD) == (failures == CHECKS)
    (line,) = [message for message in caplog.messages if message.startswith("enrol ")]
    assert ("outcome=enrolled" if failures < CHECKS else "refused (stranger)") in line
    assert not (rig.folder.parent / "attempts" / f"{ME.uid}.json").exists()
    assert rig.painter.most_changes_in_a_second() <= 6


async def test_a_stretched_enrolment_works_as_an_ordinary_one(rig):
    rig.configuration = Configuration(patience=3, stretch=3)
    async with rig.running():
        await enrol(rig, poses=2)
    assert all(times[0] < 0 and times[-1] >= 0.3 for times in json.loads(templates(rig)[0]))
