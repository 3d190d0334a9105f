"""Keyboards that no program of the user's can type on. Which key was pressed never leaves here."""

import asyncio
import fcntl
import os
import pwd
import stat
import struct
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple

from shadeface.obstacles import Obstacle, UnavailableError
from shadeface.store.looks import Account

# From linux/input.h and linux/input-event-codes.h.
EVENT = struct.Struct("llHHi")
_EV_SYN, _EV_KEY, _EV_REL = 0, 1, 2
_SYN_DROPPED = 3
_LEFT_CTRL, _RIGHT_CTRL, _LEFT_BUTTON = 29, 97, 0x110
_BUTTONS = range(0x100, 0x160)  # of mice and touchpads
_WHEELS = (6, 8)
_KEY_BYTES = 96
_EVIOCGKEY = 2 << 30 | _KEY_BYTES << 16 | ord("E") << 8 | 0x18


class Move(Enum):
    CTRL_DOWN = auto()
    CTRL_UP = auto()
    KEY_DOWN = auto()
    KEY_UP = auto()
    KEY_HELD = auto()  # since before the listening began
    POINTER = auto()  # a click or a scroll, which makes a chord with Ctrl


class Stroke(NamedTuple):
    move: Move
    time: float


class _Device(NamedTuple):
    node: Path
    is_keyboard: bool


class Keyboards:
    def __init__(self, system: Path = Path("/sys"), nodes: Path = Path("/dev/input")) -> None:
        self._system = system
        self._nodes = nodes

    def has_any(self, account: Account, named: Collection[str]) -> bool:
        return any(device.is_keyboard for device in self._devices({account.uid}, named))

    @contextmanager
    def listening(
        self, account: Account, named: Collection[str], seated: int = 0
    ) -> Iterator[asyncio.Queue[Stroke]]:
        """`named` are trusted in spite of all. `seated` is the uid of the active session."""
        loop, strokes = asyncio.get_running_loop(), asyncio.Queue[Stroke]()
        descriptors, keyboards = [], 0
        try:
            for device in self._devices({account.uid, seated}, named):
                with suppress(OSError):  # it has just been unplugged
                    descriptors.append(os.open(device.node, os.O_RDONLY | os.O_NONBLOCK))
                    for _ in range(_keys_held(descriptors[-1])):
                        strokes.put_nowait(Stroke(Move.KEY_HELD, 0))
                    loop.add_reader(descriptors[-1], _read, descriptors[-1], strokes)
                    keyboards += device.is_keyboard
            if not keyboards:
                raise UnavailableError(Obstacle.NO_KEYBOARD)
            yield strokes
        finally:
            for descriptor in descriptors:
                loop.remove_reader(descriptor)
                loop.run_in_executor(None, os.close, descriptor)  # each waits for the kernel's RCU

    def _devices(self, uids: set[int], named: Collection[str]) -> list[_Device]:
        devices = []
        for entry in sorted(self._system.glob("class/input/event*")):
            node = self._nodes / entry.name
            with suppress(OSError):
                keys = _bitmap((entry / "device/capabilities/key").read_text())
                name = (entry / "device/name").read_text(errors="replace").strip()
                virtual = entry.resolve().is_relative_to(self._system / "devices/virtual")
                if keys >> _LEFT_CTRL & 1 and (
                    name in named
                    or not (virtual or any(_may_write(uid, node) for uid in uids - {0}))
                ):
                    devices.append(_Device(node, True))
                elif keys >> _LEFT_BUTTON & 1 and not keys >> _LEFT_CTRL & 1:
                    devices.append(_Device(node, False))
        return devices


def _bitmap(text: str) -> int:
    bits = 8 * struct.calcsize("l")
    return sum(int(word, 16) << bits * place for place, word in enumerate(reversed(text.split())))


def _may_write(uid: int, node: Path) -> bool:
    """Events written to a keyboard's node come back as its own."""
    status, user = node.stat(), pwd.getpwuid(uid)
    groups = os.getgrouplist(user.pw_name, user.pw_gid)
    listed = "system.posix_acl_access" in os.listxattr(node)
    return bool(
        status.st_uid == uid
        or status.st_mode & stat.S_IWOTH
        or (status.st_mode & stat.S_IWGRP and (status.st_gid in groups or listed))
    )


def _keys_held(descriptor: int) -> int:
    held = int.from_bytes(fcntl.ioctl(descriptor, _EVIOCGKEY, bytes(_KEY_BYTES)), "little")
    return sum(held >> code & 1 for code in range(8 * _KEY_BYTES) if code not in _BUTTONS)


def _read(descriptor: int, strokes: asyncio.Queue[Stroke]) -> None:
    try:
        events = os.read(descriptor, 64 * EVENT.size)
    except BlockingIOError:
        return
    except OSError:  # unplugged
        asyncio.get_running_loop().remove_reader(descriptor)
        return
    for seconds, microseconds, kind, code, value in EVENT.iter_unpack(events):
        if move := _move(kind, code, value):
            strokes.put_nowait(Stroke(move, seconds + microseconds / 1e6))


def _move(kind: int, code: int, value: int) -> Move | None:
    if (kind, code) == (_EV_SYN, _SYN_DROPPED):
        return Move.KEY_DOWN  # any key may be among those lost
    if (kind == _EV_REL and code in _WHEELS) or (kind == _EV_KEY and code in _BUTTONS and value):
        return Move.POINTER
    if kind != _EV_KEY or code in _BUTTONS or value not in (0, 1):  # 2 is a repeat
        return None
    if code in (_LEFT_CTRL, _RIGHT_CTRL):
        return Move.CTRL_DOWN if value else Move.CTRL_UP
    return Move.KEY_DOWN if value else Move.KEY_UP
