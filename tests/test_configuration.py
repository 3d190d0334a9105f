import os
import re

import pytest

from shadeface.cli import enroll
from shadeface.configuration import Configuration, ConfigurationError, read_configuration
from tests.support.project import NOBODY, ROOT, needs_root


@pytest.fixture
def path(tmp_path):
    path = tmp_path / "shadeface.toml"
    path.write_text('infrared_only_users = ["alice"]')
    path.chmod(0o644)
    return path


def test_choices_are_read_and_no_file_means_none(path):
    assert read_configuration(path) == Configuration(infrared_only_users=("alice",))
    path.unlink()
    assert read_configuration(path) == Configuration()


def test_a_file_saved_on_windows_reads_the_same(path):
    path.write_bytes(b'\xef\xbb\xbfuses = ["sudo"]\r\npatience = 2\r\n')
    assert read_configuration(path) == Configuration(uses=("sudo",), patience=2)


def test_the_packaged_file_shows_every_key_with_its_default(path):
    text = re.sub(r"^#(?=\w)", "", (ROOT / "packaging/shadeface.toml").read_text(), flags=re.M)
    path.write_text(text)
    assert read_configuration(path) == Configuration()
    assert all(f"\n{key} = " in text for key in vars(Configuration()))


@pytest.mark.parametrize(
    ("content", "named"),
    [
        (b"virtual_camera = []", "'virtual_camera' is not known"),
        (b'infrared_only_users = "alice"', "infrared_only_users must be a list"),
        (b"virtual_cameras = [true]", "virtual_cameras must be a list"),
        (b'virtual_cameras = [""]', "virtual_cameras must be a list"),
        (b"\nvirtual_cameras = yes", "line 2"),
        (b"\xff", "not valid TOML"),
        (b'uses = ["sudo", "ssh"]', "uses must be a list of names out of lock-screen"),
        (b"patience = 0", "patience must be a whole number from 1 to 50"),
        (b"stretch = true", "stretch must be a whole number"),
        pytest.param(b"#" * 70000, "larger than", id="large"),
    ],
)
def test_a_mistake_is_named(path, content, named):
    path.write_bytes(content)
    with pytest.raises(ConfigurationError, match=named):
        read_configuration(path)


@pytest.mark.parametrize(("file_mode", "folder_mode"), [(0o664, 0o755), (0o644, 0o757)])
def test_a_file_that_others_could_change_is_refused(path, file_mode, folder_mode):
    path.chmod(file_mode)
    path.parent.chmod(folder_mode)
    with pytest.raises(ConfigurationError, match="only root"):
        read_configuration(path)


@needs_root
def test_a_users_file_is_refused(path):
    os.chown(path, NOBODY.uid, -1)
    with pytest.raises(ConfigurationError, match="only root"):
        read_configuration(path)


@pytest.mark.parametrize(("user", "warning"), [("alice", "print"), ("bob", "will flash")])
def test_enrolment_gives_the_warning_that_applies(path, monkeypatch, capsys, user, warning):
    monkeypatch.setattr(enroll, "read_configuration", lambda: read_configuration(path))
    assert enroll.warn_and_ask(user, 3, agreed=True)
    said = capsys.readouterr().out
    assert [words for words in ("print", "will flash") if words in said] == [warning]
