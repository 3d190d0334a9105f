"""The choice of uses: the configuration, the order of the steps, and what is refused."""

import io
import os
import pwd

import pytest

from shadeface.cli.main import main
from shadeface.host import homes, state, wiring
from shadeface.host.pam_files import PamFiles
from tests.support.project import ME
from tests.support.systems import GDM, snapshot, write

HOME = pwd.getpwuid(ME.uid).pw_dir
WITH_PAM_MOUNT = {"etc/pam.d/login": "auth include system-auth\nauth optional pam_mount.so\n"}
VOLUMES = "etc/security/pam_mount.conf.xml"


def uses_on(root):
    return state.uses_on(PamFiles(root), state.configuration_of(root))


@pytest.mark.parametrize("distribution", ["debian", "arch"])
def test_uses_are_switched_one_at_a_time(root, enable, run):
    before = snapshot(root)
    enable("sudo")
    assert uses_on(root) == ["sudo"]
    enable("lock-screen", "log-in")
    assert uses_on(root) == ["lock-screen", "log-in", "sudo"]
    assert run("disable", "log-in", "polkit") == (0, "Face log-in is on for: lock-screen, sudo.")
    assert uses_on(root) == ["lock-screen", "sudo"]
    run("disable", "sudo")
    assert "shadeface" not in (root / "etc/pam.d/sudo").read_text()
    run("disable", "lock-screen")
    assert (uses_on(root), snapshot(root)) == ([], before)


def test_the_key_goes_beside_its_explanation_and_all_else_is_kept(root, enable):
    path = root / "etc/shadeface.toml"
    before = path.read_text() + "patience = 2  # an old laptop\n"
    path.write_text(before)
    enable("sudo")
    (commented,) = [line for line in before.splitlines() if line.startswith("#uses")]
    assert path.read_text() == before.replace(commented, 'uses = ["sudo"]')


@pytest.mark.parametrize("text", [None, "", '\ufeff# mine\r\nuses = ["polkit"] # too\r\n'])
def test_any_valid_configuration_takes_the_key(text, root, enable):
    path = root / "etc/shadeface.toml"
    path.unlink() if text is None else path.write_bytes(text.encode())
    assert enable("sudo")[0] == 0
    assert state.configuration_of(root).uses == ("sudo",)
    assert not text or path.read_bytes() == b'# mine\r\nuses = ["sudo"] # too\r\n'


def test_a_broken_configuration_stops_enabling_but_not_disabling(root, enable, run):
    before, path = snapshot(root), root / "etc/shadeface.toml"
    enable("sudo")
    path.write_text("uses = [")
    status, said = enable("polkit")
    assert (status, "not valid TOML" in said) == (2, True)
    assert run("disable")[0] == 0
    assert (snapshot(root), path.read_text()) == (before, "uses = [")


@pytest.mark.parametrize("writes", range(3))
@pytest.mark.parametrize("command", [("enable", "lock-screen", "sudo", "--yes"), ("disable",)])
def test_an_interruption_leaves_no_more_on_than_was_chosen(
    writes, command, root, run, enable, monkeypatch
):
    before = snapshot(root)
    if command == ("disable",):
        enable("lock-screen", "sudo")
    allowed, replace_text = iter(range(writes)), wiring.replace_text

    def interrupted(*arguments):
        if next(allowed, None) is None:
            raise KeyboardInterrupt
        replace_text(*arguments)

    with monkeypatch.context() as patch:
        for module in (state, wiring):
            patch.setattr(module, "replace_text", interrupted)
        assert run(*command)[0] == 130
    assert {*uses_on(root)} <= (
        {"lock-screen", "sudo"} if "sudo" in command or not writes else set()
    )
    run("disable")
    assert snapshot(root) == before


@pytest.mark.parametrize(("answer", "status"), [("\n", 0), ("what\nN\n", 1), ("", 2)])
def test_nothing_changes_without_agreement(answer, status, root, run, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO(answer))
    given, said = run("enable", "sudo")
    assert given == status
    assert said.index("+ auth [success=done") < said.index("Make these changes?")
    assert uses_on(root) == (["sudo"] if status == 0 else [])


def test_further_services_are_wired_too(root, enable):
    stack = "auth include system-auth\n"
    write(root, {"etc/pam.d/doas": stack, "etc/pam.d/sshd": stack})
    write(root, {"etc/shadeface.toml": 'extra_services = ["doas", "../shadeface.toml"]\n'})
    enable("sudo")
    assert "pam_shadeface" in (root / "etc/pam.d/doas").read_text()
    assert (root / "etc/pam.d/sshd").read_text() == stack


@pytest.mark.parametrize(
    ("files", "lock"),
    [
        ({f"home/.ecryptfs/{ME.name}/.Private/x": ""}, "eCryptfs"),
        ({"proc/self/mounts": f"/private {HOME} ecryptfs rw 0 0\n"}, "eCryptfs"),
        ({f"var/lib/systemd/home/{ME.name}.identity": ""}, "systemd-homed"),
        (
            WITH_PAM_MOUNT | {VOLUMES: '<pam_mount><volume mountpoint="~"/></pam_mount>'},
            "pam_mount",
        ),
        (WITH_PAM_MOUNT | {VOLUMES: '<pam_mount><volume mountpoint="~/share"/></pam_mount>'}, ""),
        (WITH_PAM_MOUNT | {VOLUMES: '<a><volume user="other" mountpoint="~"/></a>'}, ""),
        ({"home/.ecryptfs/other/.Private/x": ""}, ""),
    ],
)
def test_log_in_is_refused_for_a_home_that_needs_the_password(files, lock, root, enable):
    write(root, files)
    status, said = enable("log-in", "sudo")
    assert (status, uses_on(root)) == ((1, ["sudo"]) if lock else (0, ["log-in", "sudo"]))
    assert (f"kept shut by {lock}" if lock else "keyring") in said


@pytest.mark.parametrize(("flags", "status"), [(0x80800, 1), (0x80000, 0)])
def test_fscrypt_is_known_by_the_folder_s_flag(flags, status, root, enable, monkeypatch):
    (root / HOME.lstrip("/")).mkdir(parents=True)
    monkeypatch.setattr(homes.fcntl, "ioctl", lambda *_: flags.to_bytes(8, "little"))
    assert enable("log-in")[0] == status


def test_gdm_loads_the_extension_only_while_log_in_is_on(root, enable, run):
    write(root, GDM)
    ours = root / "etc/dconf/db/gdm.d/95-shadeface"
    enable("lock-screen")
    assert not ours.exists()
    enable("log-in")
    assert "shadeface@shadeface.org" in ours.read_text()
    run("disable", "log-in")
    assert not ours.exists()

    ours.with_name("00").write_text("[org/gnome/shell]\nenabled-extensions=['theirs']\n")
    assert "has its own list" in enable("log-in")[1]
    assert not ours.exists()


@pytest.mark.parametrize("command", [["setup"], ["enable", "sudo"], ["disable"]])
def test_a_mistake_gets_one_line(command, tmp_path, capsys, monkeypatch):
    assert main([*command, f"--root={tmp_path}"]) == 2
    assert capsys.readouterr().err.endswith("it has no etc folder\n")
    monkeypatch.setattr("shadeface.cli.running.SYSTEM_ROOT", tmp_path)
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    assert main(command) == 2
    assert capsys.readouterr().err.endswith(f"run `sudo shadeface {command[0]}`\n")
