"""The owner sits at the camera, the real worker looks, and the agent lies about the light."""

import asyncio
import itertools
import time
from contextlib import ExitStack
from dataclasses import replace
from functools import partial

import pytest

from shadeface.bus.interface import AGENT, DAEMON
from shadeface.light.draw import Purpose, draw_challenge
from shadeface.overlay.choice import open_painter
from shadeface.overlay.player import Player, parse_challenge
from shadeface.reasons import Reason
from shadeface.simulation.demo.stage import open_stage
from shadeface.simulation.demo.story import ENROLMENT, OWNER
from tests.support.buses import connected


@pytest.fixture(scope="module")
def stage(models_dir):
    with open_stage(models_dir) as stage:
        stage.seat(ENROLMENT)
        stage.enrol()
        stage.agent.stop()
        stage.seat(OWNER)
        yield stage


async def honest(play, challenge):
    return await play(challenge)


async def no_light(_play, _challenge):
    return time.monotonic()


async def steady_light(play, challenge):
    return await play(replace(challenge, steps=challenge.steps[:1]))


async def replay(play, challenge):
    """Of one that begins differently, since two may be alike by chance."""

    def differs(old):
        return all(a.bands != b.bands for a, b in zip(old.steps[:5], challenge.steps, strict=False))

    olds = (draw_challenge(Purpose.VERIFY, seed) for seed in itertools.count())
    return await play(next(filter(differs, olds)))


async def false_time(play, challenge):
    claimed = time.monotonic()
    await asyncio.sleep(0.5)
    await play(challenge)
    return claimed


@pytest.mark.parametrize("lie", [no_light, steady_light, replay, false_time])
async def test_the_owner_gets_in_only_by_the_light_that_was_asked_for(lie, stage):
    async def screens(_peer, locked):
        return [await painter.screens(locked)]

    async def show(_peer, text, screen, locked):
        play = partial(player.start, screen=screen, locked=locked)
        return [await conduct(play, parse_challenge(text))]

    async def hide(_peer):
        await player.stop()

    async def log_in():
        attempt, reason = await asyncio.to_thread(stage.log_in)
        return attempt.admitted, reason

    with ExitStack() as cleanup:
        painter = await open_painter(stage.display, cleanup)
        player = Player(painter)
        async with connected(stage.layout.bus_address) as bus:
            bus.serve(AGENT, {"Screens": screens, "Show": show, "Hide": hide})
            await bus.call(DAEMON.name, DAEMON, "RegisterAgent")
            conduct = lie
            admitted, reason = await log_in()
            assert not admitted
            assert reason in set(Reason) - {Reason.MATCH}  # judged, not turned away before that
            conduct = honest
            assert (await log_in())[0] or (await log_in())[0]  # a stalled machine may spoil a scan
