import shutil
from pathlib import Path

import pytest

from shadeface.cli.main import main
from tests.support import systems


@pytest.fixture(scope="session")
def pristine(tmp_path_factory):
    built = {}

    def pristine(distribution):
        if distribution == "debian" and not Path("/usr/sbin/pam-auth-update").exists():
            pytest.skip("pam-auth-update is Debian's")
        if distribution not in built:
            built[distribution] = systems.build(tmp_path_factory.mktemp("root"), distribution)
        return built[distribution]

    return pristine


@pytest.fixture
def distribution():
    return "arch"


@pytest.fixture
def root(distribution, pristine, tmp_path):
    return shutil.copytree(pristine(distribution), tmp_path / "root", symlinks=True)


@pytest.fixture
def libpam(root):
    return systems.Libpam(root)


@pytest.fixture
def run(root, capsys):
    """Returns the exit status, and all that was said as one line."""

    def run(*arguments):
        status = main([*map(str, arguments), f"--root={root}"])
        return status, " ".join("".join(capsys.readouterr()).split())

    return run


@pytest.fixture
def enable(run):
    return lambda *uses: run("enable", *(uses or ["all"]), "--yes")
