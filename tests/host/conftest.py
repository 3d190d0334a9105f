import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

from shadeface import models
from shadeface.bus.client import Client, Status
from shadeface.cli.main import main
from tests.support import systems
from tests.support.project import ME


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
        user = [] if arguments[0] == "disable" else [f"--user={ME.name}"]
        status = main([arguments[0], *user, *map(str, arguments[1:]), f"--root={root}"])
        return status, " ".join("".join(capsys.readouterr()).split())

    return run


@pytest.fixture
def daemon(monkeypatch):
    """What the commands hear from the daemon, which needs no models here."""
    daemon = SimpleNamespace(
        camera="usb", agent=True, looks=1, last_reason="", paused=False, keyboard=True
    )
    monkeypatch.setattr(Client, "status", lambda _: Status(**vars(daemon)))
    monkeypatch.setattr(models, "MODELS", ())
    return daemon


@pytest.fixture
def log_in(root):
    """Gives the root a process of this user's, with a session's environment."""

    def log_in(pid=7, **variables):
        environment = "".join(f"{name}={value}\0" for name, value in variables.items())
        systems.write(root, {f"proc/{pid}/environ": environment})

    systems.write(root, {"etc/xdg/autostart/shadeface-agent.desktop": "Exec=/bin/false\n"})
    return log_in


@pytest.fixture
def enable(run):
    return lambda *uses: run("enable", *(uses or ["all"]), "--yes")
