"""Runs in the guest: a uinput keyboard that taps Ctrl twice for each line on standard input."""

import fcntl
import os
import struct
import sys

UI_SET_EVBIT, UI_SET_KEYBIT, UI_DEV_CREATE, UI_DEV_SETUP = (
    0x40045564,
    0x40045565,
    0x5501,
    0x405C5503,
)
EV_KEY, CTRL, BUS_USB = 1, 29, 3

device = os.open("/dev/uinput", os.O_WRONLY)
fcntl.ioctl(device, UI_SET_EVBIT, EV_KEY)
fcntl.ioctl(device, UI_SET_KEYBIT, CTRL)
fcntl.ioctl(device, UI_DEV_SETUP, struct.pack("4H80sI", BUS_USB, 1, 1, 1, b"remapper", 0))
fcntl.ioctl(device, UI_DEV_CREATE)
for _ in sys.stdin:
    for event in [(EV_KEY, CTRL, 1), (0, 0, 0), (EV_KEY, CTRL, 0), (0, 0, 0)] * 2:
        os.write(device, struct.pack("llHHi", 0, 0, *event))
