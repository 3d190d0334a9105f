"""What the daemon, its worker and the agents send to each other."""

import json
import math
import time
from contextlib import suppress
from dataclasses import fields
from io import BytesIO
from types import SimpleNamespace

from shadeface.light.challenge import Band, Challenge, Step
from shadeface.light.safety import FlashLedger, violation
from shadeface.obstacles import UnavailableError
from shadeface.overlay.player import parse_challenge
from shadeface.reasons import Reason
from shadeface.service import agents
from shadeface.service.screens import Screen, enrolled_screen
from shadeface.vision.decision import Evidence, Scores, decide
from shadeface.worker.wire import Channel, Packet
from tests.fuzz.mutation import NUMBERS, TEXTS, cases, damaged_bytes, damaged_json, fuzz

CHALLENGE = Challenge(
    (Step(0.0, (Band(0.0, 0.0, 0.5, 1.0),)), Step(0.4, (Band(0.5, 0.0, 1.0, 1.0),)), Step(0.8, ())),
    1.2,
)
EVIDENCE = {
    "time": 0.6,
    "final": False,
    "saw_face": True,
    "scores": {entry.name: 0.01 if "error" in entry.name else 0.9 for entry in fields(Scores)},
}


def test_packets():
    good = Packet({"level": 0.5, "evidence": EVIDENCE}, b"payload").encode()

    def use(data):
        with suppress(EOFError):
            packet = Channel(BytesIO(data)).receive()
            assert isinstance(packet.header, dict)
            assert packet.payload in data

    fuzz(2000, lambda chance: damaged_bytes(chance, good), use)


def test_evidence_matches_only_on_finite_scores():
    def use(record):
        evidence = Evidence.from_json(record)
        if decide(evidence, appearance_required=True) is Reason.MATCH:
            assert all(map(math.isfinite, vars(evidence.scores).values()))
            matches.append(record)

    matches = []
    assert fuzz(2000, lambda chance: damaged_json(chance, EVIDENCE), use) > len(matches) > 0


def test_a_challenge_that_an_agent_takes_can_be_judged_and_sent_on():
    def damage(chance):
        if chance.random() < 0.3:
            text = json.dumps(CHALLENGE.to_json()).encode()
            return damaged_bytes(chance, text).decode(errors="replace")
        return json.dumps(damaged_json(chance, CHALLENGE.to_json()))

    def use(text):
        challenge = parse_challenge(text)
        assert parse_challenge(json.dumps(challenge.to_json(), allow_nan=False)) == challenge
        if not violation(challenge):
            assert math.isfinite(FlashLedger().earliest_start(challenge, 0.0))

    fuzz(1500, damage, use)


async def test_an_agents_replies():
    """The bus has checked their types already."""

    async def call(_peer, _interface, method, *_values):
        if method == "Screens":
            return [chance.choices([*TEXTS, "eDP-1", "HDMI-A-1"], k=chance.choice([0, 1, 3, 500]))]
        offset = chance.choice([0, 0, -1, 1, *(n for n in NUMBERS if isinstance(n, float))])
        return [chance.choice([0, time.monotonic()]) + offset]

    agent, shown = agents._Agent(SimpleNamespace(call=call), ":1.1", locked=False), 0
    for number, chance in cases(500):  # noqa: B007 (`call` uses it)
        began = time.monotonic()
        with suppress(UnavailableError):
            names = await agent.screen_names()
            assert 0 < len(names) <= agents.MAX_SCREENS, number
            screen = enrolled_screen("eDP-1", [Screen(n, agent, FlashLedger()) for n in names])
            async with screen.showing(CHALLENGE) as zero:
                assert began <= zero <= time.monotonic(), number
                shown += 1
    assert shown
