"""The machine around the daemon: its PAM files, its desktops, and what is wrong with them."""

from pathlib import Path

SYSTEM_ROOT = Path("/")
