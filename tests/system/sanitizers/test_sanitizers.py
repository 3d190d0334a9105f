"""The project's C under AddressSanitizer, LeakSanitizer and UndefinedBehaviorSanitizer."""

import asyncio
import os
import shutil
import signal
import subprocess
from asyncio.subprocess import PIPE
from pathlib import Path

import pytest

from shadeface.bus.connection import BusError
from shadeface.simulation.demo.pam_stack import SERVICE, PamStack
from tests.fuzz.mutation import cases
from tests.pam.test_module import ACCEPTED, scripted_daemon
from tests.support.project import ROOT

HERE = Path(__file__).parent
FILTER_BANK = ROOT / "daemon/shadeface/vision/filterbank"
FLAGS = ["-O1", "-g", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
TEXTS = ["", "accepted", "refused", "cancelled", "tapped", "%s%n", "é" * 200, "x" * 70_000]
# Erase, erase a word, kill the line, and what they must step over.
KEYS = [b"\x7f", b"\x17", b"\x15", b"\x7f" * 1100, b" ", b"\0", b"\x80", b"\xff", "é".encode()]
KEYS += [b"a", b"x" * 1022, b"\xbf" * 1030, b" " * 1030]
WAITING = [("gesture", "waiting", 60)]


def build(program, *arguments):
    # Without -no-pie, older sanitizers crash where the kernel randomises addresses widely.
    subprocess.run(["gcc", *FLAGS, "-no-pie", "-o", program, *arguments], check=True)
    return program


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sanitized")
    options = [f"MODULE={folder}/module.so", f"CFLAGS={' '.join(FLAGS)}"]
    subprocess.run(["make", "-s", "-C", ROOT / "pam_shadeface", *options], check=True)
    assert b"__asan_report" in (folder / "module.so").read_bytes()
    build(folder / "log_in", HERE / "log_in.c", "-lpam")
    return folder


@pytest.fixture
def stack_with(built, tmp_path, bus_address):
    def make(*arguments):
        stack = PamStack(tmp_path, f"bus={bus_address}", *arguments, module=built / "module.so")
        shutil.copy(tmp_path / SERVICE, tmp_path / "swaylock")
        return stack

    return make


@pytest.fixture
def log_in(built):
    async def run(stack, service=SERVICE, user="alice", typed=b""):
        """Its last word, or the signal that ended it. Any sanitizer's report fails the test."""
        keyboard, terminal = os.openpty()
        command = [built / "log_in", stack.folder, service, user]
        process = await asyncio.create_subprocess_exec(
            *command, stdin=terminal, stdout=PIPE, stderr=PIPE, start_new_session=True
        )
        try:
            if typed:
                assert await process.stdout.readline() == b"waiting\n"
                with os.fdopen(keyboard, "wb", buffering=0, closefd=False) as keys:
                    await asyncio.to_thread(keys.write, typed)
            output, report = await process.communicate()
        finally:
            os.close(keyboard)
            os.close(terminal)
        assert not report, report.decode(errors="replace")
        return process.returncode or output.split()[-1].decode()

    return run


def test_the_filter_bank(tmp_path):
    sources = [HERE / "split.c", *FILTER_BANK.glob("*.c")]
    program = build(tmp_path / "split", f"-I{FILTER_BANK}", *sources)
    result = subprocess.run([program], capture_output=True, text=True)
    assert (result.returncode, result.stderr, result.stdout) == (0, "", "6390 splits\n")
    overrun = subprocess.run([program, "short"], capture_output=True, text=True)
    assert "heap-buffer-overflow" in overrun.stderr


async def test_whatever_the_daemon_says(stack_with, log_in, bus_address):
    stack, seen = stack_with("timeout=30", "succeeded_at_setcred"), set()
    for number, chance in cases(40):
        outcome = chance.choice(["accepted", *TEXTS[:4]])
        reply, signature = chance.choice(
            [((outcome, *chance.choices(TEXTS, k=2)), "sss")] * 4
            + [((outcome,), "s"), (BusError(chance.choice(TEXTS)), "sss")]
        )
        progress = [
            (*chance.choices(TEXTS, k=2), chance.choice([0, 600, 2**32 - 1]))
            for _ in range(chance.randrange(4))
        ]
        user = chance.choice(["alice", "é" * 3000])
        async with scripted_daemon(bus_address, reply, signature, progress) as asked:
            result = await log_in(stack, chance.choice([SERVICE, "swaylock"]), user)
        welcome = asked and isinstance(reply, tuple) and (reply[0], len(reply)) == ("accepted", 3)
        assert result == ("admitted" if welcome else "refused"), number
        seen.add(result)
    assert seen == {"admitted", "refused"}


async def test_bad_arguments_and_names_and_an_absent_or_silent_daemon(
    stack_with, log_in, bus_address
):
    assert await log_in(stack_with()) == "refused"
    async with scripted_daemon(bus_address, None):
        assert await log_in(stack_with("timeout=1")) == "refused"
    async with scripted_daemon(bus_address, ACCEPTED):
        assert await log_in(stack_with(), user=b"\xff") == "refused"
        for argument in [
            "timeout=",
            "timeout=-1",
            f"timeout={'9' * 40}",
            "bus=",
            "bus=unix:%",
            "x",
        ]:
            assert await log_in(stack_with(argument)) == "refused"
        assert await log_in(stack_with()) == "admitted"


async def test_whatever_is_typed(stack_with, log_in, bus_address):
    stack = stack_with("timeout=30")
    endings = {
        b"\x15" + stack.password.encode() + b"\r": "admitted",
        b"\r": "refused",
        b"\x04": "refused",
        b"\x03": -signal.SIGINT,
    }
    async with scripted_daemon(bus_address, None, progress=WAITING):
        for number, chance in cases(40):
            ending, expected = list(endings.items())[number % len(endings)]
            typed = b"".join(chance.choices(KEYS, k=chance.randrange(12))) + ending
            assert await log_in(stack, typed=typed) == expected, number
