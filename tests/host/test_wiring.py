"""What `enable` writes, judged by the real libpam; and `disable`, judged by the bytes."""

import re

import pytest

from shadeface.host.pam_edits import MARK
from tests.support.systems import PASSWORD, snapshot, write

EVERYWHERE = pytest.mark.parametrize("distribution", ["debian", "fedora", "arch"])
SERVICES = {
    "debian": ("login", "i3lock", "sudo", "polkit-1"),
    "fedora": ("login", "gdm-password", "sudo", "sudo-i", "polkit-1"),
    "arch": ("login", "i3lock", "kde", "sudo", "polkit-1"),
}
DEBIAN_SHAPE = """\
auth [success=1 default=ignore] pam_unix.so
auth requisite pam_deny.so
auth required pam_permit.so
"""
ACCOUNT = "account required pam_permit.so\n"


def forget_failures(libpam):
    for tally in libpam.tallies.iterdir():
        tally.unlink()


def check_face_or_password(libpam, service):
    assert libpam.admits(service, face="success")
    for face in ("auth_err", "authinfo_unavail", "module_unknown"):
        assert not libpam.admits(service, face, "wrong")
        assert not libpam.told_of_success.exists()
        assert libpam.admits(service, face, PASSWORD)
        assert libpam.scans == 1
        forget_failures(libpam)


@EVERYWHERE
def test_a_face_or_the_password_admits_and_disabling_restores_every_byte(
    distribution, root, libpam, enable, run
):
    before = snapshot(root)
    assert not libpam.admits("sudo", face="success")
    assert enable()[0] == 0
    for service in SERVICES[distribution]:
        check_face_or_password(libpam, service)

    once = snapshot(root)
    status, said = enable()
    assert (status, snapshot(root)) == (0, once)
    assert "will change" not in said
    for _ in range(2):
        assert run("disable")[0] == 0
        assert snapshot(root) == before


@pytest.mark.parametrize("distribution", ["fedora", "arch"])
def test_shared_and_vendor_files_are_left_alone(distribution, root, enable):
    before = snapshot(root)
    enable()
    changed = {name for name, content in snapshot(root).items() if before.get(name) != content}
    including_another = {"i3lock", "sudo-i"}
    assert changed == {
        f"etc/pam.d/{name}" for name in {*SERVICES[distribution]} - including_another
    }


@pytest.mark.parametrize("distribution", ["fedora", "arch"])
def test_faillock_shuts_out_a_face_but_counts_no_miss(distribution, libpam, enable):
    enable()
    for service in SERVICES[distribution]:
        for _ in range(4):
            assert not libpam.admits(service, face="cred_insufficient")
        assert libpam.admits(service, face="success")
        assert libpam.admits(service, password=PASSWORD)
        for _ in range(3):
            assert not libpam.admits(service, password="wrong")
        assert not libpam.admits(service, face="success")
        assert not libpam.admits(service, face="success", password=PASSWORD)
        forget_failures(libpam)


@EVERYWHERE
def test_a_face_does_not_get_round_nologin(libpam, enable):
    enable()
    assert libpam.admits("login", face="success")
    libpam.nologin.touch()
    assert not libpam.admits("login", face="success")


def test_a_face_does_not_get_round_pam_shells(libpam, enable):
    enable()
    libpam.has_shell = False
    assert not libpam.admits("kde", face="success")
    assert libpam.admits("sudo", face="success")


@EVERYWHERE
def test_the_daemon_hears_of_success_only_where_no_failure_reaches(
    distribution, root, libpam, enable
):
    enable()
    assert libpam.admits("sudo", password=PASSWORD)
    assert libpam.told_of_success.exists() == (distribution == "debian")
    at_setcred = "succeeded_at_setcred" in (root / "etc/pam.d/sudo").read_text()
    assert at_setcred == (distribution != "debian")


@pytest.mark.parametrize(
    "stack",
    [
        "auth [success=2 default=ignore] pam_u2f.so\n" + DEBIAN_SHAPE,
        "auth [success=2 default=ignore] pam_permit.so\n" + DEBIAN_SHAPE,
        "auth [success=1 default=ignore] pam_permit.so\nauth requisite pam_deny.so\n"
        + DEBIAN_SHAPE,
        "AUTH [success=2 \\\n  default=ignore] pam_permit.so # caf\udce9\n" + DEBIAN_SHAPE,
    ],
)
def test_jumps_keep_their_targets(stack, root, libpam, enable, run):
    write(root, {"etc/pam.d/sudo": ACCOUNT + stack.rstrip()})
    before = snapshot(root)
    verdicts = [libpam.admits("sudo", password=password) for password in (PASSWORD, "wrong")]
    assert verdicts[0]
    enable("sudo")
    assert [libpam.admits("sudo", password=word) for word in (PASSWORD, "wrong")] == verdicts
    assert libpam.admits("sudo", face="success")
    run("disable")
    assert snapshot(root) == before


@pytest.mark.parametrize(
    ("stack", "cause"),
    [
        ("auth include system-auth\nauth required pam_u2f.so\n", "get round pam_u2f"),
        ("auth required pam_unix.so\nauth required pam_deny.so\n", "get round pam_deny"),
        (
            "auth required pam_unix.so\nauth [success=1 default=ignore] pam_localuser.so\n"
            "auth required pam_shells.so\nauth required pam_permit.so\n",
            "get round pam_shells",
        ),
        ("auth required pam_u2f.so\n", "no password"),
        ("auth include sudo\n", "no password"),
    ],
)
def test_a_stack_that_a_face_would_weaken_is_left_alone(stack, cause, root, enable):
    write(root, {"etc/pam.d/sudo": stack})
    status, said = enable("sudo", "polkit")
    assert status == 1
    assert cause in said
    assert "on for: polkit." in said
    assert (root / "etc/pam.d/sudo").read_text() == stack


def test_a_second_factor_in_a_service_that_includes_the_edited_one_is_kept(root, libpam, enable):
    write(root, {"etc/pam.d/i3lock": "auth include login\nauth required pam_u2f.so\n" + ACCOUNT})
    assert "pam_u2f in i3lock" in enable()[1]
    assert not libpam.admits("i3lock", face="success")
    assert libpam.admits("kde", face="success")


@pytest.mark.parametrize("distribution", ["fedora"])
def test_an_absolute_link_is_followed_within_the_root(root, enable):
    (root / "etc/pam.d/system-auth").unlink()
    (root / "etc/pam.d/system-auth").symlink_to("/etc/authselect/system-auth")
    assert enable("sudo")[0] == 0
    assert "pam_faillock.so preauth" in (root / "etc/pam.d/sudo").read_text()


def test_a_link_is_not_edited(root, enable):
    (root / "etc/pam.d/sudo").unlink()
    (root / "etc/pam.d/sudo").symlink_to("system-auth")
    before = snapshot(root)
    assert enable("sudo")[0] == 1
    assert snapshot(root) == before


@pytest.mark.parametrize("distribution", ["fedora", "arch"])
@pytest.mark.parametrize("deleted", [MARK, "pam_shadeface"])
def test_lines_deleted_by_hand_leave_the_password(deleted, distribution, root, libpam, enable):
    enable()
    for path in (root / "etc/pam.d").iterdir():
        path.write_text(re.sub(f".*{deleted}.*\n", "", path.read_text()))
    for service in SERVICES[distribution]:
        assert not libpam.admits(service, face="success")
        assert libpam.admits(service, password=PASSWORD)
        forget_failures(libpam)


def test_later_edits_are_kept_and_their_jumps_mended(root, libpam, enable, run):
    write(root, {"etc/pam.d/sudo": DEBIAN_SHAPE + ACCOUNT})
    enable()
    sudo, polkit = root / "etc/pam.d/sudo", root / "etc/pam.d/polkit-1"
    sudo.write_text("auth [success=3 default=ignore] pam_u2f.so n=3\n" + sudo.read_text())
    polkit.write_text(polkit.read_text() + "# mine\n")
    run("disable")
    mended = "auth [success=2 default=ignore] pam_u2f.so n=3\n"
    assert sudo.read_text() == mended + DEBIAN_SHAPE + ACCOUNT
    assert polkit.read_text().endswith("# mine\n")
    assert not libpam.admits("polkit-1", face="success")
    assert libpam.admits("polkit-1", password=PASSWORD)


def test_a_line_written_by_hand_goes_too_unless_it_is_the_only_guard(root, run):
    required = "auth required pam_shadeface.so\nauth required pam_permit.so\n"
    spare = "auth sufficient pam_shadeface.so\n"
    write(root, {"etc/pam.d/kiosk": required, "etc/pam.d/kde-fingerprint": spare + DEBIAN_SHAPE})
    status, said = run("disable")
    assert (status, "kiosk" in said) == (1, True)
    assert (root / "etc/pam.d/kiosk").read_text() == required
    assert (root / "etc/pam.d/kde-fingerprint").read_text() == DEBIAN_SHAPE


def test_enabling_again_follows_the_shared_stack_and_keeps_a_timeout(root, enable):
    enable("sudo")
    sudo, shared = root / "etc/pam.d/sudo", root / "etc/pam.d/system-auth"
    sudo.write_text(sudo.read_text().replace("pam_shadeface.so", "pam_shadeface.so timeout=60"))
    shared.write_text("auth required pam_access.so\n" + shared.read_text())
    enable("sudo")
    assert re.search("(?s)pam_access.*pam_shadeface.so timeout=60", sudo.read_text())
