"""`shadeface test --service`, through the real libpam and module, on a private stack."""

import asyncio
import json

import pytest

from shadeface.cli import pam_trial
from shadeface.cli.main import main
from shadeface.policy import gesture
from shadeface.simulation.demo.pam_stack import MODULE
from tests.support.project import ME

# Shaped like a stack with faillock: whatever gets past the password unadmitted leaves a mark.
STACK = """\
auth [success=done cred_insufficient=die default=ignore] [{module}] bus={bus} timeout=30
auth sufficient pam_exec.so expose_authtok quiet /bin/false
auth optional pam_exec.so quiet /bin/touch {mark}
auth requisite pam_deny.so
account required pam_permit.so
"""


@pytest.fixture
def folder(rig, tmp_path):
    folder = tmp_path / "pam"
    folder.mkdir()
    (folder / "other").write_text("auth required pam_deny.so\n")
    for service in ("test", "sudo", "swaylock", "unserved"):
        stack = STACK.format(module=MODULE, bus=rig.address, mark=folder / "failure")
        (folder / service).write_text(stack)
    rig.enrol()
    return folder


@pytest.fixture
def command(folder, capsys):
    async def command(service):
        options = ["--json", "--user", ME.name, f"--service={service}", f"--pam-folder={folder}"]
        status = await asyncio.to_thread(main, ["test", *options])
        output, errors = capsys.readouterr()
        return status, json.loads(output)["outcome"] if output else errors

    return command


async def test_a_face_is_told_from_a_password_and_no_failure_is_recorded(rig, folder, command):
    async with rig.running("match", verdicts=["stranger"]):
        for service in ("test", "swaylock", "unserved"):
            assert await command(service) == (1, "password")
        assert await command("test") == (0, "face")
    assert not (folder / "failure").exists()


async def test_a_stack_that_asks_nothing_is_no_match(folder, command):
    (folder / "open").write_text("auth required pam_permit.so\naccount required pam_permit.so\n")
    assert await command("open") == (1, "open")
    (folder / "shut").write_text(
        "".join(line for line in (folder / "test").read_text().splitlines(True)[2:])
    )
    assert await command("shut") == (1, "refused")
    assert (folder / "failure").exists()  # so the mark does work


@pytest.mark.parametrize("service", ["missing", "../pam/test", "", "a" * 300])
async def test_an_unknown_service_is_a_mistake(command, service):
    status, complaint = await command(service)
    assert (status, "there is no PAM service" in complaint) == (2, True)


async def test_the_gesture_prompt_is_shown_while_it_can_be_obeyed(rig, folder, monkeypatch):
    monkeypatch.setattr(gesture, "DEAF_SECONDS", 0)
    keyboard, shown = rig.inputs.plug(), []

    def show(message):
        shown.append(message)
        if message.startswith("Tap Ctrl twice"):
            keyboard.tap_twice()

    async with rig.running():
        result = await asyncio.to_thread(pam_trial.attempt, "sudo", ME.name, folder, show)
    assert (result.outcome, result.messages) == ("face", [gesture.PROMPT, "Face recognised."])
    assert not any("password" in message for message in shown)
