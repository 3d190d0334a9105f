"""Input devices as sysfs shows them, with pipes for their nodes."""

import os
import time

from shadeface.policy.keyboards import EVENT, Keyboards

CTRL, RIGHT_CTRL, SHIFT, ENTER, LETTER, CLICK = 29, 97, 42, 28, 46, 0x110
KEYBOARD, MOUSE = "402000000 3803078f800d001 feffffdfffefffff fffffffffffffffe", "70000 0 0 0 0"


class FakeInputs:
    def __init__(self, folder):
        self._system, self._nodes = folder / "sys", folder / "input"
        (self._system / "class/input").mkdir(parents=True)
        self._nodes.mkdir()
        self.keyboards = Keyboards(self._system, self._nodes)
        self._devices = []

    def plug(self, name="AT keyboard", bus="platform", keys=KEYBOARD, mode=0o600):
        event = f"event{len(self._devices)}"
        device = self._system / "devices" / bus / "input" / event
        (device / "device/capabilities").mkdir(parents=True)
        (device / "device/capabilities/key").write_text(f"{keys}\n")
        (device / "device/name").write_text(f"{name}\n")
        (self._system / "class/input" / event).symlink_to(device)
        os.mkfifo(self._nodes / event)
        (self._nodes / event).chmod(mode)
        self._devices.append(FakeDevice(self._nodes / event))
        return self._devices[-1]

    def close(self):
        for device in self._devices:
            os.close(device.descriptor)


class FakeDevice:
    def __init__(self, node):
        self.descriptor = os.open(node, os.O_RDWR)

    def send(self, *strokes):
        """A code goes down, and its negative comes up."""
        stamp = divmod(int(time.time() * 1e6), 1_000_000)
        events = (EVENT.pack(*stamp, 1, abs(code), code > 0) for code in strokes)
        os.write(self.descriptor, b"".join(events))

    def tap_twice(self):
        self.send(CTRL, -CTRL, CTRL, -CTRL)
