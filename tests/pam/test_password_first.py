"""Lockers that take the password first: only an empty one asks for the face."""

import asyncio
import re

import pam
import pytest

from shadeface.simulation.demo.pam_stack import SERVICE, PamStack
from shadeface.uses import SERVICES, Use
from tests.pam.test_module import ACCEPTED, PROMPT, scripted_daemon
from tests.support.project import ROOT


def authenticate(stack, service, password, user="alice"):
    (stack.folder / service).write_text((stack.folder / SERVICE).read_text())
    authenticator = pam.PamAuthenticator()
    authenticator.pam_start = stack.start
    return authenticator.authenticate(user, password, service), authenticator.messages


@pytest.mark.parametrize("service", ["i3lock", "hyprlock", "sddm", "kde"])
async def test_a_typed_password_goes_on_with_no_scan_or_second_prompt(
    service, tmp_path, bus_address
):
    stack = PamStack(tmp_path, f"bus={bus_address}")
    async with scripted_daemon(bus_address, ACCEPTED) as asked:
        for password, admitted in [(stack.password, True), ("wrong", False)]:
            outcome = await asyncio.to_thread(authenticate, stack, service, password)
            assert outcome == (admitted, [PROMPT])
        assert asked == []
        assert await asyncio.to_thread(authenticate, stack, service, "") == (
            True,
            [PROMPT, "Welcome."],
        )


async def test_an_empty_password_alone_admits_nobody(tmp_path, bus_address):
    stack = PamStack(tmp_path, f"bus={bus_address}")
    async with scripted_daemon(bus_address, ("refused", "flat", "")) as asked:
        assert await asyncio.to_thread(authenticate, stack, "i3lock", "") == (False, [PROMPT])
    assert asked == [("alice", "i3lock", "")]


def test_the_daemon_serves_every_service_that_the_module_lists():
    """The module has its own list, since a typed password must not wait for the daemon."""
    source = (ROOT / "pam_shadeface/pam_shadeface.c").read_text()
    listed = re.findall(r'"([^"]+)"', re.search(r"services\[] = \{(.*?)}", source, re.S)[1])
    assert {"i3lock"} < set(listed) <= {*SERVICES[Use.LOCK_SCREEN], *SERVICES[Use.LOG_IN]}
