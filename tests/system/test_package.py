"""What the Debian package holds. guest/test_story.py installs it."""

import os
import subprocess
from dataclasses import fields
from importlib.metadata import distributions
from importlib.util import source_hash
from pathlib import Path

import pytest

from shadeface.cli.main import COMMANDS
from shadeface.configuration import Configuration
from tests.support.project import ROOT


def run(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result


@pytest.fixture(scope="module")
def tree(package, tmp_path_factory):
    run(ROOT / "scripts/install-packages", "lintian", "man-db", "zsh", "fish")
    folder = tmp_path_factory.mktemp("package")
    run("dpkg-deb", "--extract", package, folder)
    return folder


@pytest.fixture(scope="module")
def libraries(tree):
    (folder,) = tree.glob("usr/lib/shadeface/venv/lib/python*/site-packages")
    return folder


def test_lintian_finds_no_error(package, tree):
    run("lintian", "--allow-root", "--fail-on", "error", package)


def test_every_part_is_there(tree):
    for pattern in [
        "usr/lib/*/security/pam_shadeface.so",
        "usr/lib/systemd/system/shadeface.service",
        "usr/lib/systemd/system/shadeface-key.service",
        "usr/lib/systemd/user/default.target.wants/shadeface-greeter-agent.service",
        "usr/share/dbus-1/system.d/org.shadeface.Daemon1.conf",
        "usr/share/dbus-1/system-services/org.shadeface.Daemon1.service",
        "usr/share/polkit-1/actions/org.shadeface.policy",
        "usr/share/gnome-shell/extensions/*/extension.js",
        "etc/xdg/autostart/shadeface-agent.desktop",
        "etc/shadow-maint/userdel-post.d/shadeface",
    ]:
        assert [path.is_file() for path in tree.glob(pattern)] == [True], pattern
    for profile in ("shadeface", "shadeface-succeeded"):
        assert "Default: no" in (tree / "usr/share/pam-configs" / profile).read_text()


def test_each_library_brings_its_licence(libraries):
    carried = list(distributions(path=[str(libraries)]))
    assert {"shadeface", "numpy", "dbus-next"} <= {library.name for library in carried}
    for library in carried:
        texts = [file for file in library.files if file.name.upper().startswith(("LICEN", "COPY"))]
        assert any(file.locate().is_file() for file in texts), library.name


def test_the_bytecode_fits_its_source_whatever_the_files_times(libraries):
    sources = list((libraries / "shadeface").rglob("*.py"))
    assert sources
    for source in sources:
        (compiled,) = source.parent.glob(f"__pycache__/{source.stem}.*.pyc")
        content = compiled.read_bytes()
        assert content[8:16] == source_hash(source.read_bytes())
        assert os.fsencode(Path("/", source.relative_to(libraries.parents[6]))) in content


@pytest.mark.parametrize(
    ("page", "words"),
    [
        ("shadeface", [f"shadeface {command}" for command in COMMANDS]),
        ("shadeface-enroll", ["--poses", "flashes"]),
        ("shadeface.toml", [f"{key.name} = " for key in fields(Configuration)]),
        ("pam_shadeface", ["timeout=", "bus=", "succeeded_at_setcred"]),
    ],
)
def test_the_manuals_cover_their_subjects(tree, page, words):
    (path,) = tree.glob(f"usr/share/man/man?/{page}.?.gz")
    shown = run("man", "--warnings", "--nh", "--nj", "-l", path, env=os.environ | {"LC_ALL": "C"})
    assert shown.stderr == ""
    assert [word for word in words if word not in shown.stdout] == []


@pytest.mark.parametrize(
    ("line", "wanted"),
    [
        ("shadeface doc", "doctor"),
        ("shadeface setup --y", "--yes"),
        ("shadeface-enroll --l", "--look"),
    ],
)
def test_shells_complete_commands_and_options(tree, line, wanted):
    program, share = line.split()[0], tree / "usr/share"
    bash = (
        f"source {share}/bash-completion/completions/{program}; COMP_WORDS=({line}); "
        f"COMP_CWORD={line.count(' ')}; $(complete -p {program} | grep -o '_shtab\\S*'); "
        'echo "${COMPREPLY[@]}"'
    )
    assert run("bash", "-c", bash).stdout.split() == [wanted]
    fish = f"source {share}/fish/vendor_completions.d/{program}.fish; complete -C '{line}'"
    assert run("fish", "--no-config", "-c", fish).stdout.split()[0] == wanted
    zsh = share / f"zsh/vendor-completions/_{program}"
    run("zsh", "-n", zsh)
    assert wanted in zsh.read_text()
