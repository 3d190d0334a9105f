import asyncio

import pytest

from shadeface.camera import discovery, node, webcam
from shadeface.configuration import Configuration
from tests.support.fake_laptops import Machine


@pytest.fixture
def machine(tmp_path, monkeypatch):
    machine = Machine(tmp_path / "root")
    machine.state = tmp_path / "state"
    machine.cameras = discovery.Cameras(machine.state, machine.root)
    machine.find = lambda **choices: machine.cameras.find(Configuration(**choices))
    monkeypatch.setattr(node, "Device", machine.open)
    # A loaded machine must not look like a hung camera.
    monkeypatch.setattr(discovery, "SURVEY_SECONDS", 30)
    monkeypatch.setattr(webcam, "CLOSE_SECONDS", 30)
    monkeypatch.setattr(webcam, "STALL_SECONDS", 30)
    yield machine
    asyncio.run(webcam.all_closed())
    assert not any(node.handles for node in machine.nodes.values()), "a camera was left open"
