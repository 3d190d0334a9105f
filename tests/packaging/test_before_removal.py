"""The removal script with no Python, on PAM files of its own and with no way to the machine's."""

import shutil
import subprocess

import pytest

from tests.support.project import ROOT

FACE = "auth [success=done default=ignore] pam_shadeface.so  # added by shadeface\n"
GUARD = "auth required pam_faillock.so preauth  # added by shadeface\n"
PASSWORD = "auth include system-auth\n"


@pytest.fixture
def remove(tmp_path):
    """Takes a service's text, and gives the script's result and the text afterwards."""
    for folder in ("etc/pam.d/a folder", "bin"):
        (tmp_path / folder).mkdir(parents=True)
    for program in ("awk", "grep", "rm", "sed"):
        (tmp_path / "bin" / program).symlink_to(shutil.which(program))
    script = (ROOT / "packaging/scripts/before-removal.in").read_text()
    for place in ("/etc/", "/run/", "/usr/share/", "@PREFIX@", "@LIBDIR@"):
        script = script.replace(place, f"{tmp_path}/{place.strip('/')}/")
    service = tmp_path / "etc/pam.d/sudo"

    def run(text):
        service.write_text(text)
        result = subprocess.run(
            ["/bin/sh", "-c", script],
            env={"PATH": tmp_path / "bin"},
            capture_output=True,
            text=True,
        )
        return result, service.read_text()

    return run


@pytest.mark.parametrize(
    "later",
    ["", "# a note\n", "auth [success=1 default=ignore] pam_one.so\nauth optional pam_two.so\n"],
)
def test_added_lines_go_and_later_edits_stay(remove, later):
    result, text = remove(later + GUARD + FACE + PASSWORD)
    assert (result.returncode, text) == (0, later + PASSWORD)
    assert "by hand" not in result.stderr


@pytest.mark.parametrize(
    "text",
    [
        "auth [default=ignore success=2] pam_one.so\nauth optional pam_two.so\n" + FACE + PASSWORD,
        "auth sufficient pam_shadeface.so\n" + PASSWORD,
    ],
)
def test_a_line_under_a_jump_or_of_the_administrators_own_is_left_and_named(remove, text):
    result, after = remove(text)
    assert (result.returncode, after) == (0, text)
    assert "sudo still names pam_shadeface.so" in result.stderr


def test_a_stack_that_requires_the_module_stops_the_removal(remove):
    text = FACE + "auth required pam_shadeface.so\n" + PASSWORD
    result, after = remove(text)
    assert (result.returncode, after) == (1, text)
    assert "would lock you out" in result.stderr
    assert remove("#auth required pam_shadeface.so\n" + PASSWORD)[0].returncode == 0
