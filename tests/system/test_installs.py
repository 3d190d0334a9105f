"""The package, built and installed outside the checkout."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.demo_output import check_demo
from tests.support.project import ROOT


def run(*command, **options):
    result = subprocess.run(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options
    )
    assert result.returncode == 0, result.stdout
    return result.stdout


@pytest.fixture
def clone(tmp_path):
    """A repository of what git would take from the working tree, so nothing ignored helps."""
    folder = tmp_path / "a clone"
    listed = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    for name in filter(lambda name: (ROOT / name).is_file(), listed.split("\0")):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, folder / name)
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.org"]
    for step in (["init"], ["add", "."], [*identity, "commit", "--no-gpg-sign", "-m", "Test"]):
        run("git", *step, cwd=folder)
    return folder


def build_wheel(clone, folder):
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", folder, clone)
    (wheel,) = folder.glob("shadeface-*-abi3-*.whl")
    return wheel


def check_installed_demo(shadeface, folder):
    check_demo(run(shadeface, "demo", "--no-models", cwd=folder), folder / "shadeface-demo.png")


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_demo_runs_from_a_fresh_environment(source, clone, tmp_path):
    requirement = build_wheel(clone, tmp_path) if source == "wheel" else f"git+{clone.as_uri()}"
    run(sys.executable, "-m", "venv", tmp_path / "venv")
    run(tmp_path / "venv/bin/pip", "install", requirement)
    shutil.rmtree(clone)
    check_installed_demo(tmp_path / "venv/bin/shadeface", tmp_path)
    assert "flash" in run(tmp_path / "venv/bin/shadeface-enroll", "--help")


@pytest.mark.parametrize(
    ("header", "package"),
    [("security/pam_modules.h", "libpam0g-dev"), ("systemd/sd-bus.h", "libsystemd-dev")],
)
def test_a_build_without_a_header_names_its_package(header, package, clone, tmp_path):
    stand_in = tmp_path / "include" / header
    stand_in.parent.mkdir(parents=True)
    stand_in.write_text("#include <not-installed.h>\n")
    result = subprocess.run(
        [sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", tmp_path, clone],
        env=os.environ | {"CPATH": str(tmp_path / "include")},
        capture_output=True,
        text=True,
    )
    assert result.returncode != 0
    assert f"{header} is missing: install the package {package}" in result.stdout + result.stderr


def test_make_install_stages_a_tree_that_works_where_it_is_meant_to_go(clone, tmp_path):
    staging, prefix = tmp_path / "staging", tmp_path / "prefix"
    run("make", "install", f"DESTDIR={staging}", f"PREFIX={prefix}", cwd=clone)
    assert not prefix.exists()
    Path(f"{staging}{prefix}").rename(prefix)
    assert not [path for path in staging.rglob("*") if not path.is_dir()]
    shutil.rmtree(clone)

    assert len(list(prefix.glob("lib/**/security/pam_shadeface.so"))) == 1
    assert "Default: no" in (prefix / "share/pam-configs/shadeface").read_text()
    for starter, key in [
        ("lib/systemd/system/shadeface.service", "ExecStart="),
        ("share/dbus-1/system-services/org.shadeface.Daemon1.service", "Exec="),
        ("etc/xdg/autostart/shadeface-agent.desktop", "Exec="),
    ]:
        (line,) = (x for x in (prefix / starter).read_text().splitlines() if x.startswith(key))
        assert "usage: shadeface-" in run(line.removeprefix(key), "--help")
    assert "flash" in run(prefix / "bin/shadeface-enroll", "--help")
    check_installed_demo(prefix / "bin/shadeface", tmp_path)

    prefix.rename(f"{staging}{prefix}")  # with no DESTDIR, it would unwire this machine's PAM
    uninstall = ["make", "uninstall", f"DESTDIR={staging}", f"PREFIX={prefix}"]
    run(*uninstall, cwd=ROOT)
    left = [path for path in staging.rglob("*") if "shadeface" in path.name or not path.is_dir()]
    assert [path.name for path in left] == ["shadeface.toml"]
    again = subprocess.run(uninstall, cwd=ROOT, capture_output=True, text=True)
    assert again.returncode != 0
    assert "has put nothing in" in again.stderr


@pytest.mark.parametrize("folder", ["lib/x86_64-linux-gnu", "lib64", "lib"])
def test_the_module_goes_beside_pams_own_on_debian_fedora_and_arch(folder, tmp_path):
    (tmp_path / folder / "security").mkdir(parents=True)
    (tmp_path / folder / "security/pam_permit.so").touch()
    if folder == "lib":
        (tmp_path / "lib64").symlink_to("lib")
    plan = run("make", "--dry-run", "uninstall", f"SYSTEM_PREFIX={tmp_path}", cwd=ROOT)
    assert f'PAMDIR="/usr/{folder}/security"' in plan
