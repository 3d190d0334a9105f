"""The checkout, and the user who runs the tests."""

import os
import pwd
from pathlib import Path

import pytest

from shadeface.store.looks import Account

ROOT = Path(__file__).parents[2]
ME = Account(pwd.getpwuid(os.geteuid()).pw_name, os.geteuid())
NOBODY = Account("nobody", pwd.getpwnam("nobody").pw_uid)

needs_root = pytest.mark.skipif(ME.uid != 0, reason="only root can act as other users")
