"""The built package, from installing to purging. These tests are chapters: they run in order."""

import shutil
import subprocess
import tempfile
from pathlib import Path
from shlex import quote

import pytest

from shadeface.simulation.demo.story import ENROLMENT, OWNER, STRANGER
from tests.support.project import ROOT
from tests.system.guest.laptop import CONFIGURATION, USER, open_laptop
from tests.system.guest.machine import CHECKOUT

UNCHANGED = "diff -r /root/pam.d /etc/pam.d"
DAEMON = "systemctl show -P MainPID shadeface"


def in_guest(path):
    return quote(f"{CHECKOUT}/{path.relative_to(ROOT)}")


@pytest.fixture(scope="module")
def next_package(package):
    """The same files under a higher version."""
    with tempfile.TemporaryDirectory(dir=package.parent) as folder:
        newer = Path(shutil.copy(package, Path(folder, "next.deb")))
        relabel = (
            "dpkg-deb -e next.deb control && sed -i '/^Version:/s/$/.1/' control/control && "
            "tar -czf control.tar.gz -C control . && ar rS next.deb control.tar.gz"
        )
        subprocess.run(relabel, shell=True, cwd=folder, check=True)
        yield newer


@pytest.fixture(scope="module")
def laptop(package, next_package, models_dir):
    with open_laptop() as laptop:
        laptop.run("cp -a /etc/pam.d /root/")
        laptop.run(f"dpkg -i {in_guest(package)}", 900)  # the guest has no network
        yield laptop


@pytest.fixture
def wired(laptop):
    """Or the password would work for the wrong reason."""
    laptop.run("grep -q pam_shadeface /etc/pam.d/common-auth")
    laptop.seat(OWNER)
    return laptop


def log_in_by_face(laptop):
    laptop.start_log_in()
    assert "Password" not in laptop.wait_for_shell()
    assert laptop.last_verdict() == ("login", "match")


def log_in_and_sudo_by_password(laptop):
    laptop.start_log_in()
    laptop.give_password()
    laptop.wait_for_shell()
    laptop.start_sudo("whoami")
    laptop.give_password()
    assert "\nroot\nstatus 0" in laptop.outcome()[1]


def test_installing_changes_no_log_in(laptop):
    laptop.run(UNCHANGED)
    assert laptop.guest.attempt("systemctl is-enabled shadeface").output == "disabled\n"
    assert laptop.run(DAEMON) == "0\n"


def test_setup_enrols_proves_and_turns_on(laptop, models_dir):
    laptop.run(f"printf {quote(CONFIGURATION)} >>/etc/shadeface.toml")
    laptop.run(f"ln -s {in_guest(models_dir)} /media/models")
    laptop.seat(ENROLMENT)
    laptop.start_log_in()
    laptop.give_password()
    laptop.wait_for_shell()
    laptop.start_sudo(
        "shadeface setup --yes --use log-in --use sudo --poses 1 --models-from /media/models"
    )
    laptop.give_password()
    status, text = laptop.outcome()
    assert status == 0, f"{text}\n{laptop.journal()}"
    assert "default" in laptop.run(f"shadeface list --user {USER}")
    laptop.run("systemctl is-enabled shadeface")


def test_the_owner_logs_in_by_face_and_uses_sudo_with_the_gesture(wired):
    log_in_by_face(wired)
    wired.start_sudo("whoami")
    wired.tap_ctrl_twice()
    assert "\nroot\nstatus 0" in wired.wait_for_shell()
    assert wired.last_verdict() == ("sudo", "match")


def test_a_stranger_gets_the_password_prompt_and_the_password_works(wired):
    wired.seat(STRANGER)
    wired.start_log_in()
    assert "Face not recognised" in wired.give_password()
    assert wired.last_verdict() == ("login", "stranger")
    wired.wait_for_shell()

    wired.start_sudo("whoami")
    wired.tap_ctrl_twice()
    wired.give_password()
    assert wired.last_verdict() == ("sudo", "stranger")
    assert "\nroot\nstatus 0" in wired.outcome()[1]


def test_an_upgrade_keeps_the_enrolment_and_refreshes_the_daemon_and_pam(wired, next_package):
    kept = "cat /etc/pam.d/common-auth /etc/shadeface.toml; sha256sum /var/lib/shadeface/looks/*"
    before, daemon = wired.run(kept), wired.run(DAEMON)
    older_profile = "sed -i 's/ cred_insufficient=die//' /usr/share/pam-configs/shadeface"
    wired.run(f"{older_profile} && DEBIAN_FRONTEND=noninteractive pam-auth-update --package")
    assert wired.run(kept) != before

    wired.run(f"DEBIAN_FRONTEND=noninteractive dpkg -i {in_guest(next_package)}", 900)
    assert wired.run("dpkg-query -Wf '${Version}' shadeface").endswith(".1")
    assert wired.run(kept) == before
    assert wired.run(DAEMON) not in (daemon, "0\n")
    log_in_by_face(wired)


def test_the_agents_python_follows_an_update_of_the_systems(laptop):
    ours = "/usr/lib/shadeface/venv/bin/agent-python"
    laptop.run(f"cmp {ours} /usr/bin/python3 && echo stale >{ours}")
    laptop.run("dpkg-trigger --by-package python3 $(realpath /usr/bin/python3)")
    laptop.run("DEBIAN_FRONTEND=noninteractive dpkg --triggers-only --pending")
    laptop.run(f"cmp {ours} /usr/bin/python3")


def test_with_the_daemon_masked_the_password_works(wired):
    wired.run("systemctl mask --now shadeface")
    try:
        log_in_and_sudo_by_password(wired)
    finally:
        wired.run("systemctl unmask shadeface")


def test_with_its_python_gone_the_password_works_and_removal_still_unwires(wired):
    python = wired.run("realpath /usr/bin/python3").strip()
    edit = "echo '# a later edit' | tee -a /etc/pam.d/common-auth /root/pam.d/common-auth"
    wired.run(f"systemctl stop shadeface; mv {python} /root/python")
    try:
        assert "build and install it again" in wired.guest.attempt("shadeface status").output
        log_in_and_sudo_by_password(wired)
        wired.run(edit)
        wired.run("DEBIAN_FRONTEND=noninteractive /var/lib/dpkg/info/shadeface.prerm remove")
        wired.run(UNCHANGED)
    finally:
        wired.run(f"mv /root/python {python}")
        wired.run("sed -i '/^# a later edit/d' /etc/pam.d/common-auth /root/pam.d/common-auth")
    wired.run("/var/lib/dpkg/info/shadeface.postinst abort-remove")
    wired.run(f"systemctl reset-failed; shadeface enable all --user {USER} --yes")
    wired.run("systemctl enable --now shadeface")


def test_removing_keeps_the_face_and_purging_leaves_nothing(wired):
    wired.run("DEBIAN_FRONTEND=noninteractive dpkg --remove shadeface", 900)
    wired.run(UNCHANGED)
    wired.run("ls /var/lib/shadeface/looks/* /etc/shadeface.toml && ! pgrep -f 'shadeface[.]serv'")

    wired.run("dpkg --purge shadeface")
    wired.run(UNCHANGED)
    assert wired.run("find /etc /usr /var/lib -iname '*shadeface*'") == ""
    log_in_and_sudo_by_password(wired)
