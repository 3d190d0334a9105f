"""Which cameras a request uses: several colour ones, infrared beside them, and infrared alone."""

import asyncio
import time
from contextlib import asynccontextmanager

import pytest

from shadeface.bus.connection import BusError
from shadeface.camera import Camera, CameraError, Kind, RawFrame, resume
from shadeface.configuration import Configuration, ConfigurationError
from shadeface.light.challenge import Challenge
from shadeface.obstacles import Obstacle
from shadeface.service import capture, scanner
from shadeface.service.equipment import Setup, setups_to_verify, use_first_working
from shadeface.store.looks import StoredLook
from shadeface.vision.infrared.decision import ALONE, JOINED
from tests.support.project import ME

ACCEPTED = ("accepted", "match")
BRIEF = Challenge.from_json({"steps": [{"time": 0, "bands": []}], "end": 0.3})
INFRARED_ONLY = Configuration(infrared_only_users=(ME.name,))


class OtherCamera(Camera):
    def __init__(self, identity, kind=Kind.COLOUR, obstacle=lambda: None):
        self.identity, self.kind, self.obstacle, self.uses = identity, kind, obstacle, 0

    @asynccontextmanager
    async def stream(self, patient):
        self.uses += 1
        yield self._frames()

    async def _frames(self):
        while True:
            await asyncio.sleep(0.02)
            if obstacle := self.obstacle():
                raise CameraError(obstacle)
            yield RawFrame(time.monotonic(), 1, 1, "GREY", b"g")


def look(name="usual", camera="ticking", infrared="infrared", together=False):
    return StoredLook(name, camera, 0, b"colour", infrared, infrared.encode(), together)


@pytest.fixture
def infrared(rig, monkeypatch):
    monkeypatch.setattr(capture, "INFRARED_SECONDS", 0.05)
    monkeypatch.setattr(scanner, "draw_challenge", lambda _purpose: BRIEF)
    rig.cameras.append(OtherCamera("infrared", Kind.INFRARED))
    rig.camera.companion = "infrared"
    return rig.cameras[-1]


async def test_the_first_enrolled_camera_that_works_is_used(rig):
    stranger, busy = OtherCamera("never enrolled"), OtherCamera("desk")
    busy.obstacle = lambda: Obstacle.CAMERA_BUSY
    rig.cameras[:0] = stranger, busy
    rig.store.add(ME, look("desk", "desk", infrared=""))
    async with rig.running():
        assert await rig.verify() == ("unavailable", "camera-busy")
        assert rig.painter.changes == []
        rig.enrol()
        assert await rig.verify() == ACCEPTED
    assert (stranger.uses, busy.uses) == (0, 2)


async def test_a_camera_lost_after_the_flash_is_not_followed_by_another(rig):
    rig.cameras.append(OtherCamera("desk"))
    rig.store.add(ME, look("desk", "desk", infrared=""))
    rig.enrol()
    rig.camera.unplugged = lambda: rig.painter.showing
    async with rig.running(None):
        assert await rig.verify() == ("unavailable", "camera-unplugged")
    assert rig.cameras[1].uses == 0


@pytest.mark.parametrize("blank", [True, False])
async def test_a_black_picture_causes_no_flash(rig, blank):
    rig.enrol()
    async with rig.running(meter={"level": 0, "blank": blank}):
        assert await rig.verify() == (("unavailable", "camera-covered") if blank else ACCEPTED)
    assert bool(rig.painter.changes) != blank


@pytest.mark.parametrize(
    ("levels", "believed"),
    [([0.5], 0.5), ([0.2, 0.2], 0.2), ([0.01, 0.1, 0.2, 0.3, 0.3], 0.3), ([0.01, 0.5], 0.5)],
)
async def test_a_waking_camera_is_believed_once_its_level_suits_or_repeats(
    rig, monkeypatch, levels, believed
):
    exposed = []

    async def expose(level):
        exposed.append(level)
        return False

    monkeypatch.setattr(capture, "_WAKING_SECONDS", 3600)
    rig.camera.suits, rig.camera.expose = lambda level: level == 0.5, expose
    rig.enrol()
    async with rig.running(meters=[{"level": level} for level in levels]):
        assert await rig.verify() == ACCEPTED
    assert exposed == [believed]


async def test_a_level_that_never_settles_is_believed_once_the_camera_is_awake(rig, monkeypatch):
    monkeypatch.setattr(capture, "_WAKING_SECONDS", 1.5)
    rig.configuration = Configuration(patience=4)
    rig.enrol()
    async with rig.running(meters=[{"level": 0.1}, {"level": 0.2}] * 500):
        began = time.monotonic()
        assert await rig.verify() == ACCEPTED
    assert time.monotonic() - began > 1.5


async def test_a_first_frame_that_clips_shortens_the_exposure_at_once(rig, monkeypatch):
    exposed = asyncio.Event()

    async def expose(_level):
        exposed.set()
        return True

    monkeypatch.setattr(capture, "_WAKING_SECONDS", 3600)
    rig.camera.expose = expose
    rig.enrol()
    async with rig.running(meter={"level": 1}), rig.asking():
        await exposed.wait()
    assert rig.painter.changes == []


async def test_no_camera_is_looked_for_without_an_agent(rig):
    rig.enrol()
    rig.find_cameras = None  # to call it would be an internal error
    async with rig.running(agent=False):
        assert await rig.verify() == ("unavailable", "no-agent")


async def test_a_mistake_in_the_configuration_stops_every_scan(rig, tmp_path, caplog):
    def mistaken(_rig):
        raise ConfigurationError(tmp_path, "virtual_cameras is wrong")

    caplog.set_level("INFO")
    rig.enrol()
    async with rig.running():
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(type(rig), "configuration", property(mistaken), raising=False)
            assert await rig.verify() == ("unavailable", "fault")
        assert "virtual_cameras is wrong" in caplog.text
        assert await rig.verify() == ACCEPTED


@pytest.mark.parametrize("resumed", [True, False])
async def test_a_camera_is_waited_for_only_after_a_sleep(monkeypatch, resumed):
    monkeypatch.setattr(resume, "WAIT_SECONDS", 30)
    absent = Setup(None, fault=CameraError(Obstacle.NO_CAMERA))
    found = iter([[absent], [Setup(OtherCamera("back"))]])

    async def find():
        return next(found)

    async def use(setup):
        return setup.identity, setup.patient

    if resumed:
        assert await use_first_working(find, use, resumed=True) == ("back", True)
    else:
        with pytest.raises(CameraError):
            await use_first_working(find, use, resumed=False)


async def test_each_sleep_is_noticed_once_and_the_wait_ends(rig, monkeypatch):
    searches = []

    async def find_cameras(_configuration):
        searches.append(time.monotonic())
        return []

    monkeypatch.setattr(resume, "WAIT_SECONDS", 0.2)
    monkeypatch.setattr(resume, "seconds_slept", lambda: 600)
    rig.find_cameras = find_cameras
    rig.enrol()
    async with rig.running():
        began = time.monotonic()
        assert await rig.verify() == ("unavailable", "no-camera")
        assert time.monotonic() - began >= 0.2
        searches.clear()
        assert await rig.verify() == ("unavailable", "no-camera")
    assert len(searches) == 1


@pytest.mark.parametrize(
    ("colour", "score", "verdict"),
    [
        ("match", JOINED, ACCEPTED),
        ("match", JOINED - 0.01, ("refused", "stranger")),
        ("match", None, ("refused", "no-face")),
        ("match", float("inf"), ("unavailable", "fault")),
        ("flat", 1, ("refused", "flat")),
    ],
)
async def test_both_cameras_must_agree(rig, infrared, colour, score, verdict):
    rig.store.add(ME, look(together=True))
    async with rig.running(colour, score=score):
        assert await rig.verify() == verdict
    assert infrared.uses == 1


@pytest.mark.parametrize("together", [True, False])
async def test_cameras_that_cannot_stream_together_take_turns(rig, infrared, together):
    infrared.obstacle = lambda: rig.camera.is_on and Obstacle.CAMERA_BUSY
    rig.store.add(ME, look(together=together))
    async with rig.running(score=1):
        assert await rig.verify() == ACCEPTED
    assert infrared.uses == 1 + together


async def test_neither_camera_stands_in_for_the_other(rig, infrared):
    rig.store.add(ME, look())
    async with rig.running(score=1):
        for only in (rig.camera, infrared):
            rig.cameras = [only]
            assert (await rig.verify())[0] == "unavailable"
        assert (rig.painter.changes, infrared.uses) == ([], 0)
        rig.cameras = [rig.camera, infrared]
        infrared.obstacle = lambda: Obstacle.CAMERA_STALLED
        assert await rig.verify() == ("unavailable", "camera-stalled")


def test_infrared_is_asked_for_only_if_every_look_of_that_camera_has_it():
    cameras = [OtherCamera("ticking"), OtherCamera("infrared", Kind.INFRARED)]
    for other, expected in [(look("b"), cameras[1]), (look("b", infrared=""), None)]:
        (setup,) = setups_to_verify(cameras, [look(), other], infrared_only=False)
        assert setup.infrared is expected


@pytest.mark.parametrize(("score", "outcome"), [(ALONE, "accepted"), (JOINED, "refused")])
async def test_infrared_alone_needs_the_administrators_choice(rig, infrared, score, outcome):
    rig.configuration = INFRARED_ONLY
    rig.password_given.put_nowait(True)
    async with rig.running(agent=False, score=score, scores=[ALONE]):
        await rig.call("Enroll", ME.name, "usual", 2, "")
        assert (await rig.verify())[0] == outcome
        rig.configuration = Configuration(infrared_only_users=("someone else",))
        assert await rig.verify() == ("unavailable", "no-agent")
    async with rig.running(score=score):
        assert await rig.verify() == ("unavailable", "other-camera")
    assert rig.painter.changes == []


async def test_enrolment_takes_the_camera_named_and_the_infrared_beside_it(rig, infrared):
    rig.cameras.insert(0, OtherCamera("desk"))
    for _ in range(2):
        rig.password_given.put_nowait(True)
    async with rig.running(score=1):
        with pytest.raises(BusError, match="no colour camera is named 'infrared'"):
            await rig.call("Enroll", ME.name, "usual", 1, "infrared")
        assert await rig.call("Enroll", ME.name, "usual", 1, "ticking") == [""]
    (kept,) = rig.store.looks(ME)
    assert (kept.camera, kept.infrared_camera, kept.together) == ("ticking", "infrared", True)
    assert kept.infrared_template == b"infrared"


@pytest.mark.parametrize(("scores", "kept"), [([0, 1], "infrared"), ([0, 0, 0], "")])
async def test_infrared_is_kept_only_if_it_passes_the_check(rig, infrared, scores, kept):
    infrared.obstacle = lambda: rig.camera.is_on and Obstacle.CAMERA_BUSY
    rig.password_given.put_nowait(True)
    async with rig.running(scores=scores):
        (remark,) = await rig.call("Enroll", ME.name, "usual", 2, "")
    (look,) = rig.store.looks(ME)
    assert (look.infrared_camera, look.infrared_template) == (kept, kept.encode())
    assert ("did not recognise" in remark) == (not kept)


async def test_enrolment_says_why_it_left_infrared_out(rig, infrared):
    infrared.obstacle = lambda: rig.camera.is_on and Obstacle.CAMERA_BUSY
    rig.password_given.put_nowait(True)
    async with rig.running(learn={"refused": "no-face"}):
        (remark,) = await rig.call("Enroll", ME.name, "usual", 1, "")
    assert "No face" in remark
    (kept,) = rig.store.looks(ME)
    assert (kept.camera, kept.infrared_camera, kept.together) == ("ticking", "", False)
