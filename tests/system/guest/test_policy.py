"""Who may ask, with the real logind, polkit, login, sudo, sshd and keyboard."""

import json
import re
import time
from shlex import quote

import pytest

from shadeface.obstacles import Obstacle
from shadeface.policy.gesture import DEAF_SECONDS, VOID_SECONDS
from shadeface.policy.gesture import PROMPT as TAP
from shadeface.simulation.demo.pam_stack import MODULE
from tests.support.project import ROOT
from tests.system.guest.machine import CHECKOUT, PYTHON
from tests.system.guest.units import installed_units

PASSWORD = "opensesame"
LOG, COUNT = "/run/daemon.log", "/var/lib/shadeface/attempts/1500.json"
DROP_IN = "/run/systemd/system/shadeface.service.d"
INSTALLED_MODULE = "/usr/lib/x86_64-linux-gnu/security/pam_shadeface.so"
POLKIT_ACTION = "/usr/share/polkit-1/actions/org.shadeface.policy"
PROFILES = "shadeface shadeface-succeeded"
SCORES = {
    **dict.fromkeys(["response", "response_fit", "relief", "outer_relief", "shade"], 0.9),
    **dict.fromkeys(["relief_error", "outer_relief_error", "speed", "lost"], 0.01),
    **{"swing": 0.1, "strength": 0.5, "eye_span": 80},
}


class Desk:
    """Alice, at the first console."""

    def __init__(self, guest):
        self.guest = guest

    def configure(self, text=""):
        self.guest.run(f"printf 'patience = 20\\n%s\\n' {quote(text)} >/etc/shadeface.toml")

    def seat(self, appearance):
        scores = SCORES | {"appearance": appearance}
        evidence = {"time": 0.6, "final": True, "saw_face": True, "scores": scores}
        self.guest.run(f"echo {quote(json.dumps(evidence))} >/run/evidence")

    def screen(self):
        return self.guest.run("cat /dev/vcs1")

    def sees(self, text):
        status, _ = self.guest.attempt(
            f"until grep -qF -- {quote(text)} /dev/vcs1; do sleep 0.3; done", 180
        )
        assert status == 0, f"no {text!r} in {re.sub(' {2,}', ' | ', self.screen())}\n{self.log()}"

    def start(self, command):
        """From Alice's shell, which then prints the command's status."""
        self.guest.run(f": >{LOG}; printf '\\033c' >/dev/tty1; echo {quote(command)} >/run/next")
        self.guest.type("n\n")

    def tap_twice(self):
        time.sleep(DEAF_SECONDS)
        self.guest.sendkey("ctrl")
        self.guest.sendkey("ctrl")

    def log(self):
        return self.guest.run(f"cat {LOG}")

    def reasons(self, count=1):
        self.guest.wait_until(f"[ $(grep -c ' reason=' {LOG}) -ge {count} ]", 180)
        return re.findall(r" reason=(\S+)", self.log())

    def reason_for(self, command):
        """Of a command that is run with no session and no password."""
        self.guest.attempt(f": >{LOG}; {command}", 180)
        (reason,) = self.reasons()
        return reason


@pytest.fixture(scope="module")
def logged_in(guest):
    desk = Desk(guest)
    service = (
        f"[Service]\nExecStart=\nExecStart={PYTHON} -m tests.system.guest.scripted_daemon\n"
        f"ExecStopPost=\nStandardError=append:{LOG}\n"
    )
    shell = 'PS1="ready "; n() { . /run/next; echo "status $?."; }'
    with installed_units(guest):
        try:
            desk.configure()
            desk.seat(0.9)
            guest.run(
                f"useradd -m -u 1500 -G sudo -s /bin/bash alice && echo alice:{PASSWORD} | chpasswd"
                f" && echo {quote(shell)} >>/home/alice/.bashrc"
                " && echo 'Defaults timestamp_timeout=0, !fqdn' >/etc/sudoers.d/always"
                f" && cp {CHECKOUT}/{MODULE.relative_to(ROOT)} {INSTALLED_MODULE}"
                f" && cp {CHECKOUT}/packaging/polkit/org.shadeface.policy {POLKIT_ACTION}"
                f" && cp {CHECKOUT}/packaging/pam/* /usr/share/pam-configs"
                f" && DEBIAN_FRONTEND=noninteractive pam-auth-update --enable {PROFILES}"
                " && sed -i 's/pam_shadeface.so/& timeout=170/' /etc/pam.d/common-auth"
                f" && mkdir {DROP_IN} && echo {quote(service)} >{DROP_IN}/scripted.conf"
                " && systemctl daemon-reload && systemctl start shadeface"
                " && chvt 1 && systemctl restart getty@tty1",
                600,
            )
            desk.sees("login:")
            guest.type("alice\n")
            desk.sees("ready")
            assert desk.reasons() == ["match"]
            yield desk
        finally:
            guest.attempt(
                "sed -i 's/ timeout=170//' /etc/pam.d/common-auth; DEBIAN_FRONTEND=noninteractive"
                f" pam-auth-update --package --remove {PROFILES}; loginctl kill-user -s KILL alice;"
                " systemctl stop user@1500; userdel -rf alice; rm -rf /etc/shadeface.toml"
                f" {DROP_IN} {INSTALLED_MODULE} {POLKIT_ACTION} /etc/sudoers.d/always"
                " /usr/share/pam-configs/shadeface*"
            )


@pytest.fixture
def desk(logged_in):
    yield logged_in
    logged_in.configure()
    logged_in.seat(0.9)


def with_polkit_agent(command):
    """polkit 122 cannot use pkexec's own. The subject is a process: for pkexec, its parent."""
    return (
        f"rm -f ~/agent; mkfifo ~/agent; (cat ~/agent; {command}) & job=$!; "
        "(tail --pid=$job -f /dev/null; pkill pkttyagent) & "
        "pkttyagent --process $job --notify-fd 3 3>~/agent; wait $job"
    )


@pytest.mark.parametrize(
    "command", ["sudo true", with_polkit_agent("pkexec true && :")], ids=["sudo", "polkit"]
)
def test_two_taps_start_the_scan(desk, command):
    desk.start(command)
    desk.sees(TAP)
    desk.tap_twice()
    desk.sees("status 0.")
    assert desk.reasons() == ["match"]


def test_sudo_works_from_a_tmux_that_has_no_session(desk):
    desk.start(
        "systemd-run --user -p Type=forking tmux new -d 'sudo touch /run/from-tmux' && tmux attach"
    )
    desk.sees(TAP)
    desk.tap_twice()
    desk.sees("status 0.")
    desk.guest.run("rm /run/from-tmux")


def test_a_typed_password_is_taken_unseen_at_the_one_prompt(desk):
    desk.start("sudo true")
    desk.sees(TAP)
    desk.guest.type(f"{PASSWORD}\n")
    desk.sees("status 0.")
    assert desk.reasons() == ["cancelled"]
    assert PASSWORD[1:4] not in desk.screen()
    assert desk.screen().lower().count("password") == 2  # in the gesture's prompt, and its own


def test_ctrl_c_is_no_tap_and_leads_to_the_ordinary_prompt(desk):
    desk.start("sudo true")
    desk.sees(TAP)
    desk.guest.sendkey("ctrl")
    desk.guest.sendkey("ctrl-c")
    desk.sees("[sudo] password")
    desk.guest.type(f"{PASSWORD}\n")
    desk.sees("status 0.")
    assert desk.reasons() == ["cancelled"]


def test_a_uinput_keyboard_counts_only_once_it_is_named(desk):
    desk.guest.run(
        "modprobe uinput && mkfifo /run/taps && "
        f"(setsid python3 {CHECKOUT}/tests/system/guest/virtual_taps.py <>/run/taps &)"
    )
    try:
        desk.guest.wait_until("grep -q remapper /proc/bus/input/devices")
        desk.start("sudo true")
        desk.sees(TAP)
        desk.guest.run(f"sleep {DEAF_SECONDS}; echo >/run/taps; sleep 15")
        desk.guest.type(f"{PASSWORD}\n")
        desk.sees("status 0.")
        assert desk.reasons() == ["cancelled"]
        assert desk.guest.attempt("pgrep -f 'overlay[.]console'").status == 1

        desk.configure('virtual_keyboards = ["remapper"]')
        desk.start("sudo true")
        desk.sees(TAP)
        desk.guest.run(f"sleep {DEAF_SECONDS}; echo >/run/taps")
        desk.sees("status 0.")
        assert desk.reasons() == ["match"]
    finally:
        desk.guest.attempt("pkill -f 'virtual[_]taps'; rm /run/taps")


def test_a_user_who_can_write_to_the_keyboard_is_not_asked_for_taps(desk):
    desk.guest.run("gpasswd -a alice input")
    try:
        assert desk.reason_for("pamtester sudo alice authenticate") == "no-keyboard"
    finally:
        desk.guest.run("gpasswd -d alice input")


def test_a_second_request_voids_the_first(desk):
    desk.start("sudo true")
    desk.sees(TAP)
    desk.guest.attempt("runuser -u alice -- sudo -S true")
    desk.sees(Obstacle.TWO_REQUESTS.advice)
    desk.tap_twice()
    desk.guest.type(f"{PASSWORD}\n")
    desk.sees("status 0.")
    assert desk.reasons(2) == ["two-requests"] * 2
    time.sleep(VOID_SECONDS)


def test_sudo_over_ssh_is_refused_while_the_owner_sits_there(desk):
    desk.guest.run(
        "mkdir -p /home/alice/.ssh && ssh-keygen -q -t ed25519 -N '' -f /run/alice-key && "
        "cp /run/alice-key.pub /home/alice/.ssh/authorized_keys && systemctl start ssh"
    )
    ssh = "ssh -i /run/alice-key -o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null"
    try:
        assert desk.reason_for(f"{ssh} alice@127.0.0.1 sudo -S true") == "remote"
    finally:
        desk.guest.attempt("systemctl stop ssh; rm /run/alice-key*")


def test_nothing_is_served_while_her_session_is_not_in_front(desk):
    desk.start("until [ -e /run/away ]; do sleep 1; done; sudo -S true </dev/null")
    desk.guest.run("chvt 7")
    try:
        desk.guest.wait_until("! loginctl show-seat seat0 | grep -q '^ActiveSession=.'")
        desk.guest.run("touch /run/away")
        assert desk.reasons() == ["not-at-seat"]
        desk.sees("status 1.")
        assert desk.reason_for("runuser -u alice -- sudo -S true") == "not-at-seat"
    finally:
        desk.guest.run("chvt 1; rm -f /run/away")
        desk.guest.wait_until("loginctl show-seat seat0 | grep -q '^ActiveSession=.'")


@pytest.mark.parametrize(("service", "reason"), [("login", "not-at-seat"), ("sshd", "not-served")])
def test_other_places_and_services(desk, service, reason):
    assert desk.reason_for(f"pamtester {service} alice authenticate") == reason


@pytest.mark.parametrize(("shut", "reopen"), [("-L", "-U"), ("-e 1", "-e ''")])
def test_a_locked_or_expired_account_stays_shut(desk, shut, reopen):
    desk.guest.run(f"usermod {shut} alice")
    try:
        assert desk.reason_for("pamtester sudo alice authenticate") == "account-shut"
    finally:
        desk.guest.run(f"usermod {reopen} alice")


def test_the_fifth_miss_pauses_the_face_until_the_password(desk):
    count = quote(json.dumps({"misses": 4, "unjudged": 0}))
    desk.guest.run(f"install -dm700 $(dirname {COUNT}) && echo {count} >{COUNT}")
    desk.seat(0.1)
    desk.start("sudo true")
    desk.sees(TAP)
    desk.tap_twice()
    desk.sees("[sudo] password")
    assert "is paused" in desk.screen()
    desk.seat(0.9)
    desk.guest.type("wrong\n")
    assert desk.reasons(2) == ["stranger", "paused"]
    desk.guest.wait_until("[ $(grep -o 'sudo. password' /dev/vcs1 | wc -l) = 2 ]")
    desk.guest.type(f"{PASSWORD}\n")
    desk.sees("status 0.")
    desk.guest.run(f"[ ! -e {COUNT} ]")


def test_removing_a_look_takes_the_password_and_never_the_face(desk):
    desk.start(with_polkit_agent(f"exec {PYTHON} -m shadeface.cli.main remove spare"))
    desk.sees(Obstacle.PASSWORD_NEEDED.advice)
    desk.sees("Password:")
    desk.guest.type(f"{PASSWORD}\n")
    desk.sees("status 0.")
    assert desk.reasons() == ["password-needed"]
    assert "remove user='alice' look='spare' caller=1500" in desk.log()
