"""Locked and expired accounts. The guest's tests lock real ones."""

from types import SimpleNamespace

import pytest

from shadeface.policy import accounts
from shadeface.policy.accounts import Shadow

TODAY = 20_000
HASH = "$y$j9T$salt$hash"


@pytest.mark.parametrize(
    ("shadow", "is_open"),
    [
        (Shadow(HASH), True),
        (Shadow(f"!{HASH}"), False),
        (Shadow("*"), False),
        (Shadow(""), False),
        (Shadow(HASH, expires=TODAY + 1), True),
        (Shadow(HASH, expires=TODAY), False),
        (Shadow(HASH, expires=0), False),
        (Shadow(HASH, TODAY - 36, longest_age=30, grace=7), True),
        (Shadow(HASH, TODAY - 38, longest_age=30, grace=7), False),
        (Shadow(HASH, TODAY - 38, longest_age=30), True),  # PAM asks for a new password
    ],
    ids=repr,
)
def test_shadow_entries(shadow, is_open):
    assert shadow.is_open(TODAY) == is_open


@pytest.mark.parametrize(
    ("field", "is_open"), [("*", True), ("x", False), ("!", False), ("", False)]
)
def test_without_a_shadow_entry(field, is_open, monkeypatch):
    monkeypatch.setattr(accounts.pwd, "getpwnam", lambda _: SimpleNamespace(pw_passwd=field))
    assert accounts.is_open("no such user") == is_open


def test_the_machines_own_locked_account_is_shut():
    assert not accounts.is_open("nobody")
