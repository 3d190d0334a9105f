"""The real pam-auth-update, on a temporary root."""

import pytest

from shadeface.host import pam_profiles
from tests.support.systems import PASSWORD, snapshot, write

BY_HAND = "auth\t[success=2 default=ignore]\tpam_u2f.so\n"
RELEASED = """\
Name: Face log-in (shadeface)
Default: no
Priority: 260
Auth-Type: Primary
Auth:
\t[success=end default=ignore]\tpam_shadeface.so
"""


@pytest.fixture
def distribution():
    return "debian"


def edit(root, before, line):
    path = root / "etc/pam.d/common-auth"
    assert before in path.read_text()
    path.write_text(path.read_text().replace(before, line + before, 1))


def changed(root, before):
    return {name for name, content in snapshot(root).items() if before.get(name) != content}


def test_only_common_auth_changes_and_the_change_is_shown_first(root, enable):
    before = snapshot(root)
    _, said = enable("sudo")
    assert changed(root, before) == {"etc/pam.d/common-auth"}
    assert "(through pam-auth-update)" in said
    assert "+ auth [default=ignore] pam_shadeface.so succeeded" in said


@pytest.mark.parametrize("place", ["auth\t[success=1", "# here are the per-package"])
def test_common_auth_that_was_edited_is_left_alone(place, root, libpam, enable, run):
    """In the managed block the tool would refuse; above it, it would shift the jump."""
    edit(root, place, BY_HAND)
    before = snapshot(root)
    assert enable()[0] == 0
    assert changed(root, before) == {f"etc/pam.d/{name}" for name in ("login", "sudo", "polkit-1")}
    for service in ("i3lock", "sudo", "polkit-1"):
        assert libpam.admits(service, face="success")
        assert not libpam.admits(service, password="wrong")
        assert not libpam.told_of_success.exists()
        assert libpam.admits(service, password=PASSWORD)
        assert libpam.told_of_success.exists()
    run("disable")
    assert snapshot(root) == before


def test_disabling_keeps_an_edit_that_makes_the_tool_refuse(root, libpam, enable, run):
    enable()
    edit(root, "auth\t[success=2", BY_HAND.replace("success=2", "success=3"))
    assert run("disable")[0] == 0
    text = (root / "etc/pam.d/common-auth").read_text()
    assert BY_HAND + "auth\t[success=1" in text
    assert "shadeface" not in text
    assert libpam.admits("sudo", password=PASSWORD)


@pytest.mark.parametrize("edited", [False, True])
def test_the_released_profile_is_mended(edited, root, libpam, enable, run):
    folder = root / "usr/share/pam-configs"
    current = {
        f"usr/share/pam-configs/{n}": (folder / n).read_text() for n in pam_profiles.PROFILES
    }
    (folder / "shadeface").write_text(RELEASED)
    (folder / "shadeface-succeeded").unlink()
    pam_profiles.switch(root, on=True)
    write(root, current)
    if edited:
        edit(root, "auth\t[success=1", BY_HAND)

    status, said = enable("sudo")
    assert (status, "on for: lock-screen, log-in, sudo, polkit." in said) == (0, True)
    assert libpam.admits("sudo", password=PASSWORD)
    assert (libpam.told_of_success.exists(), libpam.scans) == (True, 1)
    assert not libpam.admits("i3lock", face="cred_insufficient", password=PASSWORD)
    run("disable")
    assert not libpam.admits("sudo", face="success")


def test_a_check_that_the_profile_would_jump_over_is_kept(root, libpam, enable):
    profile = "Name: Shells\nDefault: yes\nPriority: 258\nAuth-Type: Primary\nAuth:\n"
    write(root, {"usr/share/pam-configs/shells": profile + "\trequisite pam_shells.so\n"})
    pam_profiles.switch(root, on=False)
    enable("sudo")
    assert libpam.admits("sudo", face="success")
    libpam.has_shell = False
    assert not libpam.admits("sudo", face="success")
