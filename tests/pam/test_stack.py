"""The module among others: faillock, and the line that only a success reaches."""

import asyncio
import ctypes

import pam
import pamela
import pytest

from shadeface.simulation.demo.pam_stack import MODULE, SERVICE, PamStack
from tests.pam.test_module import ACCEPTED, PROMPT, scripted_daemon
from tests.pam.test_password_first import authenticate
from tests.support.project import ME, ROOT

REFUSED = ("refused", "stranger", "No.")
GESTURE, TAPPED = ("gesture", "Tap.", 60), ("tapped", "", 60)


@pytest.fixture
def stack(tmp_path, bus_address):
    return PamStack(tmp_path, f"bus={bus_address}")


async def test_only_a_success_is_reported(stack, bus_address):
    successes = []
    async with scripted_daemon(bus_address, REFUSED, successes=successes):
        assert not (await asyncio.to_thread(stack.authenticate, "alice", "wrong")).admitted
        assert successes == []
        assert (await asyncio.to_thread(stack.authenticate, "alice", stack.password)).admitted
        assert successes == [("alice", SERVICE, "")]


async def test_a_match_needs_no_report(stack, bus_address):
    successes = []
    async with scripted_daemon(bus_address, ACCEPTED, successes=successes):
        assert (await asyncio.to_thread(stack.authenticate, "alice", "wrong")).admitted
    assert successes == []


async def test_a_password_after_a_match_on_the_same_handle_is_reported(stack, bus_address):
    (stack.folder / "i3lock").symlink_to(SERVICE)
    typing = pamela.new_simple_password_conv(["", stack.password], "utf-8")

    def try_twice():
        libpam, handle = ctypes.CDLL("libpam.so.0"), ctypes.c_void_p()
        conversation = pamela.PamConv(typing, 0)
        stack.start(b"i3lock", b"alice", ctypes.byref(conversation), ctypes.byref(handle))
        results = [libpam.pam_authenticate(handle, pam.PAM_SILENT) for _ in range(2)]
        libpam.pam_end(handle, 0)
        return results

    successes = []
    async with scripted_daemon(bus_address, ACCEPTED, successes=successes) as asked:
        assert await asyncio.to_thread(try_twice) == [pam.PAM_SUCCESS] * 2
    assert asked == successes == [("alice", "i3lock", "")]


async def test_the_second_line_admits_nobody(stack, bus_address):
    (stack.folder / SERVICE).write_text(
        f"auth sufficient [{MODULE}] bus={bus_address} succeeded\naccount required pam_permit.so\n"
    )
    async with scripted_daemon(bus_address, ACCEPTED) as asked:
        assert not (await asyncio.to_thread(stack.authenticate, "alice")).admitted
    assert asked == []


@pytest.mark.parametrize("authenticated", [True, False])
async def test_setcred_reports_a_success_only_after_authentication(
    authenticated, stack, bus_address
):
    (stack.folder / SERVICE).write_text(
        f"auth [default=ignore] [{MODULE}] bus={bus_address} succeeded_at_setcred\n"
        "auth sufficient pam_permit.so\n"
    )

    def use_pam():
        libpam, handle = ctypes.CDLL("libpam.so.0"), ctypes.c_void_p()
        stack.start(SERVICE.encode(), b"alice", (ctypes.c_void_p * 2)(), ctypes.byref(handle))
        if authenticated:
            assert libpam.pam_authenticate(handle, pam.PAM_SILENT) == pam.PAM_SUCCESS
        for _ in range(2):
            assert libpam.pam_setcred(handle, 0) == pam.PAM_SUCCESS
        libpam.pam_end(handle, 0)

    successes = []
    async with scripted_daemon(bus_address, REFUSED, successes=successes):
        await asyncio.to_thread(use_pam)
    assert len(successes) == authenticated


async def test_a_face_miss_never_counts_towards_faillock(stack, bus_address):
    control = (ROOT / "packaging/pam/shadeface").read_text().split("\t")[1].replace("end", "2")
    faillock = f"pam_faillock.so dir={stack.folder} deny=1 even_deny_root nodelay"
    (stack.folder / SERVICE).write_text(
        f"auth required {faillock} preauth\n"
        f"auth {control} [{MODULE}] bus={bus_address}\n"
        "auth [success=1 default=ignore] pam_exec.so expose_authtok quiet"
        f" /bin/grep -qzxF {stack.password}\n"
        f"auth [default=die] {faillock} authfail\n"
        "auth required pam_permit.so\naccount required pam_permit.so\n"
    )

    async def admits(password, reply):
        async with scripted_daemon(bus_address, reply):
            return (await asyncio.to_thread(authenticate, stack, "i3lock", password, ME.name))[0]

    for reply in (REFUSED, ("unavailable", "camera-busy", "Busy.")):
        assert not await admits("", reply)
    assert await admits(stack.password, REFUSED)
    assert await admits("", ACCEPTED)
    assert not await admits("wrong", REFUSED)
    assert not await admits("", ACCEPTED)  # now locked, face or no face


@pytest.mark.parametrize(("progress", "admitted"), [([GESTURE], False), ([GESTURE, TAPPED], True)])
async def test_a_dialog_waits_three_seconds_unless_the_user_has_tapped(
    progress, admitted, stack, bus_address
):
    verdict = asyncio.Future()
    async with scripted_daemon(bus_address, verdict, progress=progress) as asked:
        attempt = asyncio.create_task(asyncio.to_thread(stack.authenticate, "alice"))
        while not asked:
            await asyncio.sleep(0.01)
        await asyncio.sleep(3)
        verdict.set_result(ACCEPTED)
        assert (await attempt)[:2] == (admitted, ["Tap.", "Welcome." if admitted else PROMPT])
