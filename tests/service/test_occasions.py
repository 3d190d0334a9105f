"""Which services are served, and from where."""

import pytest

from shadeface.configuration import Configuration
from shadeface.obstacles import Obstacle, UnavailableError
from shadeface.policy.occasions import Occasion, Whereabouts, choose_occasion, occasions_of
from shadeface.policy.seat import Session
from shadeface.store.looks import Account
from tests.support.project import ME

ALICE = Account("alice", 1000)
HERS, HIS = Session("1", 1000), Session("2", 1001)
HER_OTHER, HER_SSH = Session("3", 1000), Session("4", 1000, remote=True)
GDM = Session("c1", 120, kind="greeter", service="gdm-launch-environment")
SDDM = Session("c2", 121, kind="greeter", service="sddm-greeter")
AWAY = Obstacle.NOT_AT_SEAT


def ruling(service, uid=0, session=None, active=HERS, console=False, **settings):
    try:
        occasions = occasions_of(service, Configuration(**settings))
        caller = Whereabouts(uid, session, console, active)
        return choose_occasion(occasions, service, ALICE, caller)
    except UnavailableError as error:
        return error.obstacle


@pytest.mark.parametrize(
    ("service", "occasion"),
    [("sudo", Occasion.COMMAND), ("polkit-1", Occasion.COMMAND), ("i3lock", Occasion.LOCK_SCREEN)],
)
@pytest.mark.parametrize("uid", [0, ALICE.uid])
def test_only_a_caller_at_the_seat_is_served(service, occasion, uid):
    assert ruling(service, uid, HERS) is occasion
    assert ruling(service, uid, None) is occasion
    assert ruling(service, uid, HER_SSH) is Obstacle.REMOTE
    assert ruling(service, uid, HER_OTHER) is AWAY
    assert ruling(service, uid, HERS, active=None) is AWAY
    for active in (HIS, GDM, None):
        assert ruling(service, uid, None, active) is AWAY


def test_in_anothers_session_a_face_serves_a_command_but_not_the_lock_screen():
    assert ruling("polkit-1", 0, HIS, HIS) is Occasion.COMMAND
    assert ruling("i3lock", 0, HIS, HIS) is AWAY


def test_login_needs_root_on_the_foreground_console():
    assert ruling("login", 0, active=None, console=True) is Occasion.LOG_IN
    assert ruling("login", 0, active=None, console=False) is AWAY
    assert ruling("login", ALICE.uid, active=None, console=True) is AWAY


@pytest.mark.parametrize(
    ("service", "own", "other"), [("sddm", SDDM, GDM), ("gdm-password", GDM, SDDM)]
)
def test_a_greeter_needs_root_and_its_own_session_in_front(service, own, other):
    assert ruling(service, 0, active=own) is Occasion.LOG_IN
    assert ruling(service, ALICE.uid, active=own) is AWAY
    assert ruling(service, 0, active=other) is AWAY
    assert ruling(service, 0, active=own._replace(kind="user")) is AWAY


def test_each_of_gdms_two_uses_has_its_own_switch():
    assert ruling("gdm-password", uses=("lock-screen",)) is Occasion.LOCK_SCREEN
    assert ruling("gdm-password", active=GDM, uses=("lock-screen",)) is AWAY
    assert ruling("gdm-password", active=GDM, uses=("log-in",)) is Occasion.LOG_IN
    assert ruling("gdm-password", uses=("log-in",)) is AWAY


@pytest.mark.parametrize("service", ["sshd", "su", "cron", "other", "", "SUDO", "shadeface-demo"])
def test_a_service_is_served_only_once_it_is_listed(service):
    assert ruling(service) is Obstacle.NOT_SERVED
    assert ruling(service, extra_services=(service,)) is Occasion.COMMAND
    assert ruling(service, extra_lock_screens=(service,)) is Occasion.LOCK_SCREEN


def test_no_list_excuses_sudo_the_gesture_or_turns_it_on():
    assert ruling("sudo", extra_lock_screens=("sudo",)) is Occasion.COMMAND
    assert ruling("sudo", uses=("polkit",), extra_services=("sudo",)) is Obstacle.NOT_SERVED


async def test_the_daemon_applies_these_rules_before_any_light(rig):
    rig.enrol()
    async with rig.running():
        assert await rig.verify(service="sshd") == ("unavailable", "not-served")
        rig.caller_session = Session("ssh", ME.uid, remote=True)
        assert await rig.verify(service="i3lock") == ("unavailable", "remote")
        rig.caller_session, rig.account_is_open = None, False
        assert await rig.verify(service="i3lock") == ("unavailable", "account-shut")
        assert rig.painter.changes == []
        rig.account_is_open = True
        assert await rig.verify(service="i3lock") == ("accepted", "match")


async def test_a_match_is_void_if_the_session_changed_during_it(rig):
    rig.enrol()
    async with rig.running(), rig.asking(service="i3lock") as verdict:
        await rig.until_lit()
        rig.seated = ME.uid + 1
        assert await verdict == ("unavailable", "not-at-seat")
