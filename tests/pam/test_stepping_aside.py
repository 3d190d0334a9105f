"""With any part missing, the password prompt comes at once, and the password works."""

import sys

import pytest

from shadeface.bus.interface import DAEMON
from shadeface.obstacles import Obstacle
from shadeface.simulation.demo.pam_stack import PamStack
from shadeface.simulation.demo.private_bus import OWNER_POLICY, start_bus
from shadeface.simulation.demo.virtual_screen import start_screen
from shadeface.store.looks import StoredLook
from tests.support.pam_clients import CLIENTS
from tests.support.project import ME

DEMO_DAEMON = "shadeface.simulation.demo.daemon"
PROMPT = "Password: "


@pytest.fixture
def stack(place):
    return PamStack(place.layout.pam, f"bus={place.layout.bus_address}")


def enrol(layout):
    layout.store().add(ME, StoredLook("usual", "simulated", 0, b"never read"))


def plug_in_camera(layout):
    layout.camera_socket.touch()


def check_password(stack):
    for client in CLIENTS:
        assert client(stack, ME.name, stack.password)
        assert not client(stack, ME.name, "wrong")


def check_steps_aside(stack, messages, record_property):
    check_password(stack)
    # The best of several, since a busy machine can only add time.
    attempts = [stack.authenticate(ME.name, stack.password) for _ in range(10)]
    record_property("seconds", sorted(attempt.seconds for attempt in attempts))
    assert all(attempt.messages == [*messages, PROMPT] for attempt in attempts)
    assert min(attempt.seconds for attempt in attempts) < 0.1


def test_no_bus(stack, record_property):
    check_steps_aside(stack, [], record_property)


def test_no_daemon(stack, bus_address, record_property):
    check_steps_aside(stack, [], record_property)


@pytest.mark.parametrize(
    ("present", "messages"),
    [
        ([plug_in_camera], []),
        ([enrol], [Obstacle.NO_CAMERA.advice]),
        ([enrol, plug_in_camera], [Obstacle.NO_AGENT.advice]),
    ],
    ids=["no enrolment", "no camera", "no agent"],
)
def test_a_running_daemon(present, messages, stack, place, bus_address, record_property):
    for provide in present:
        provide(place.layout)
    daemon = place.children.start_module("daemon", DEMO_DAEMON, place.layout.folder)
    if plug_in_camera not in present:  # the want of an agent would be noticed first
        display = start_screen(place.children, place.layout)
        options = ["--bus", bus_address, "--display", display]
        agent = place.children.start_module("agent", "shadeface.overlay", *options)
        agent.wait_until(lambda: "registered" in agent.last_words())
    daemon.wait_until(lambda: stack.authenticate(ME.name) and "verify" in daemon.last_words())
    check_steps_aside(stack, messages, record_property)


def start_activating_bus(place, command):
    services = place.layout.folder / "services"
    services.mkdir(exist_ok=True)
    (services / f"{DAEMON.name}.service").write_text(
        f"[D-BUS Service]\nName={DAEMON.name}\nExec={command}\n"
    )
    extra = f"{OWNER_POLICY}<servicedir>{services}</servicedir>"
    return start_bus(place.children, place.layout, extra)


def test_a_daemon_that_must_start(stack, place, record_property):
    """The slowest case: it starts, and then gives its agents a moment to register."""
    enrol(place.layout)
    plug_in_camera(place.layout)
    attempts = []
    while not any(a.seconds < 1 and Obstacle.NO_AGENT.advice in a.messages for a in attempts):
        assert len(attempts) < 5, attempts
        place.children.close()
        start_activating_bus(place, f"'{sys.executable}' -m {DEMO_DAEMON} {place.layout.folder}")
        attempts.append(stack.authenticate(ME.name, stack.password))
        assert attempts[-1].admitted
    record_property("seconds", [attempt.seconds for attempt in attempts])


@pytest.mark.parametrize("command", ["/bin/false", "/bin/sleep 2"], ids=["fails", "hangs"])
def test_a_daemon_that_cannot_start(command, stack, place, record_property):
    start_activating_bus(place, command)
    attempt = stack.authenticate(ME.name, stack.password)
    record_property("seconds", [attempt.seconds])
    assert (attempt.admitted, attempt.messages) == (True, [PROMPT])
    assert attempt.seconds < 1.5
