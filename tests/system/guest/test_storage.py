"""The key under real systemd credentials and an emulated TPM, and the daemon's real sandbox."""

import json
import subprocess
from shlex import quote

import pytest

from shadeface.simulation.demo.children import private_folder
from tests.support.project import ROOT
from tests.system.guest.machine import CHECKOUT, PYTHON, boot
from tests.system.guest.units import installed_units

STATE = "/var/lib/shadeface"
RELEASED = f"{CHECKOUT}/tests/service/store-version-1.json"
CALL = (
    "busctl --timeout=200 call org.shadeface.Daemon1 /org/shadeface/Daemon1 org.shadeface.Daemon1"
)
RESTART = "systemctl restart shadeface"


@pytest.fixture(scope="module")
def machine(models_dir):
    """A guest of its own, because these tests clear its TPM."""
    subprocess.run([ROOT / "scripts/install-packages", "swtpm"], check=True)
    with private_folder() as (children, layout):
        socket = layout.folder / "tpm"
        options = [f"--tpmstate=dir={layout.folder}", f"--ctrl=type=unixio,path={socket}"]
        children.start("TPM", ["swtpm", "socket", "--tpm2", *options]).wait_until(socket.exists)
        guest = boot(
            *(children, layout.folder, "-chardev", f"socket,id=tpm,path={socket}"),
            *("-tpmdev", "emulator,id=tpm,chardev=tpm", "-device", "tpm-tis,tpmdev=tpm"),
        )
        guest.wait_until("[ -e /dev/tpmrm0 -a -e /dev/fb0 ]")
        with installed_units(guest):
            yield guest


@pytest.fixture
def upgraded(machine):
    """With Alice's look as the first release left it, and no key yet."""
    machine.run(
        f"systemctl stop shadeface; rm -rf {STATE}/looks {STATE}/key.cred*; "
        "{ id alice || useradd -u 1000 alice; } && "
        f"mkdir -m700 {STATE}/looks && install -m600 {RELEASED} {STATE}/looks/1000.json"
    )
    return machine


def uses_tpm(guest):
    code = "from shadeface.store.sealing import *; print(uses_tpm(SEALED_KEY))"
    return guest.run(f"{PYTHON} -c {quote(code)}").strip() == "True"


def test_the_key_is_under_the_tpm_and_its_loss_can_be_recovered_from(upgraded):
    guest = upgraded
    guest.run(RESTART)
    assert guest.run(f"ls -A {STATE}/looks /run/shadeface-key | grep -v :").split() == [
        "1000.looks"
    ]
    assert guest.run(f"stat -c '%U %a' {STATE}/key.cred") == "root 600\n"
    assert uses_tpm(guest)
    before = guest.run(f"sha256sum {STATE}/key.cred {STATE}/looks/*")

    # As new firmware, a new kernel or a change to Secure Boot would.
    guest.run(f"for pcr in $(seq 0 16) 23; do tpm2_pcrextend $pcr:sha256={'1' * 64} || exit; done")
    assert "glasses" in guest.run(f"{RESTART} && {CALL} List s alice")

    guest.run(f"tpm2_clear && {RESTART}")
    guest.run("systemctl is-failed shadeface-key")
    guest.wait_until("journalctl -u shadeface-key | grep -q 'cannot unseal.*only passwords'")
    assert "key is not available" in guest.attempt(f"{CALL} List s alice").output
    assert guest.run(f"sha256sum {STATE}/key.cred {STATE}/looks/*") == before

    guest.run(f"mv {STATE}/key.cred {STATE}/key.cred.lost && {RESTART}")
    assert "another key" in guest.attempt(f"{CALL} List s alice").output
    assert guest.run(f"{CALL} RemoveAll s alice && {CALL} List s alice").split()[-1] == "0"
    assert uses_tpm(guest)


def test_without_a_tpm_the_machines_secret_seals_the_key(upgraded):
    upgraded.run("mv /dev/tpmrm0 /dev/hidden")
    try:
        assert "glasses" in upgraded.run(f"{RESTART} && {CALL} List s alice")
    finally:
        upgraded.run("mv /dev/hidden /dev/tpmrm0")
    assert not uses_tpm(upgraded)
    assert "glasses" in upgraded.run(f"{RESTART} && {CALL} List s alice")


def test_the_worker_reaches_nothing_and_userdel_takes_the_looks(upgraded):
    guest = upgraded
    extra = (
        "[Service]\nType=oneshot\nBusName=org.shadeface.Reach\nStandardOutput=file:/run/reach\n"
        f"ExecStopPost=\nExecStart=\nExecStart={PYTHON} -m tests.system.guest.reach\n"
    )
    guest.run(
        f"{RESTART} && systemctl stop shadeface && chmod 000 /etc/shadow && "
        f"cd /run/systemd/system && (cat shadeface.service; echo {quote(extra)}) >reach.service && "
        "systemctl daemon-reload && systemctl start reach"
    )
    report = json.loads(guest.run("chmod 640 /etc/shadow; cat /run/reach"))
    needed = ["store", "key", "sealed key", "shadow", "keyboard", "terminal", "screen", "writing"]
    assert report == {
        "before": [*needed, "root"],
        "after": [],
        "core limit": [0, 0],
        "core filter": 0,
    }

    hooks = "/etc/shadow-maint/userdel-post.d"
    guest.run(f"install -D -t {hooks} {CHECKOUT}/packaging/userdel/shadeface && userdel alice")
    assert guest.run(f"ls {STATE}/looks") == ""


def test_a_full_disk_loses_nothing(machine):
    output = machine.run(
        "mount --mkdir -t tmpfs -o size=64k small /mnt/small && "
        f"{PYTHON} -m tests.system.guest.full_disk /mnt/small {RELEASED} 2>/dev/null"
    )
    assert output.splitlines() == [
        "migrate when full: No space left on device",
        "migrate: done",
        "replace when full: No space left on device",
        "simulated 1000.looks",
    ]
