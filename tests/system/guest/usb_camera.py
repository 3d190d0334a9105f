"""Runs in the guest: a laptop's colour and infrared camera, plugged into vhci-hcd by USB/IP.

It keeps the true state of its controls in STATE, since the driver answers from a cache.
SIGUSR1 makes it stall, and SIGUSR2 go on. Ending it unplugs it.
"""

import json
import select
import signal
import socket
import time
from collections import deque
from pathlib import Path
from struct import Struct, pack, unpack

from tests.support import usb_descriptors as usb

STATE = Path("/run/usb-camera.json")
LIT, UNLIT = 200, 20

_SET, _CUR, _MIN, _MAX, _RES, _LEN, _INFO, _DEF = 1, *range(0x81, 0x88)
_COMMAND, _REPLY = Struct(">IIIIIIi12x8s"), Struct(">II12xii20x")
_SUBMIT, _SUBMITTED, _UNLINKED = 1, 3, 4
_STALL, _RESET = -32, -104


def _control(name, layout, least, most, step, default):
    values = {_MIN: least, _MAX: most, _RES: step, _DEF: default, _CUR: default}
    return {"name": name} | {query: pack(layout, value) for query, value in values.items()}


class Function:
    """A control interface, and the streaming interface after it."""

    width, height, rate = 96, 72, 10

    def __init__(self, interface, infrared):
        self.interface, self.infrared, self.endpoint = interface, infrared, 1 + interface // 2
        self.pixel_bytes = 1 if infrared else 2
        self.streaming, self.count, self.due = False, 0, 0.0
        self.requests, self.unsent = deque(), b""
        none, offer, general = bytes(9), *(usb.face_modes(interface + 1, f) for f in (3, 1))
        self.controls = {
            (usb.CAMERA, 2): _control("mode", "B", 1, 8, 9, 8),
            (usb.CAMERA, 3): _control("dynamic rate", "B", 0, 1, 1, 1),
            (usb.CAMERA, 4): _control("time", "<I", 10, 626, 1, 156),
            (usb.PROCESSOR, 4): _control("gain", "<H", 1, 8, 1, 1),
            (usb.PROCESSOR, 5): _control("mains", "B", 0, 2, 1, 1),
            (usb.PROCESSOR, 11): _control("auto white", "B", 0, 1, 1, 1),
        }
        if infrared:
            self.controls = {
                (usb.MICROSOFT_UNIT, 6): _control("face", "9s", none, offer, none, general),
                (usb.MICROSOFT_UNIT, 9): _control("metadata", "<I", 0, 1, 1, 0),
                (usb.VENDOR_UNIT, 6): _control("vendor", "9s", none, offer, none, general),
            }

    def descriptors(self):
        microsoft = (usb.FACE_AUTHENTICATION, usb.METADATA) if self.infrared else None
        guid = usb.INFRARED_GREY if self.infrared else usb.YUYV
        mode = guid, self.width, self.height, self.pixel_bytes, self.rate
        return usb.control_interface(
            self.interface, exposure=not self.infrared, microsoft=microsoft
        ) + usb.streaming_interface(self.interface + 1, self.endpoint, *mode)

    def values(self):
        return {c["name"]: int.from_bytes(c[_CUR], "little") for c in self.controls.values()}

    def answer_control(self, unit, selector, query, data):
        if (unit, selector) == (0, 2):
            return b"\x02"  # the last error was "wrong state"
        control = self.controls.get((unit, selector))
        if control is None:
            return None
        if query != _SET:
            return (control | {_INFO: b"\x03", _LEN: pack("<H", len(control[_CUR]))}).get(query)
        if control["name"] == "time" and self.values()["mode"] != 1:
            return None
        control[_CUR] = data
        return b""

    def answer_streaming(self, selector, query):
        if query == _SET:
            self.streaming |= selector == 2  # a commit starts a bulk stream
            return b""
        size, interval = self.width * self.height * self.pixel_bytes, 10**7 // self.rate
        return pack("<HBBI10xIIIBBBB", 0, 1, 1, interval, size, size + 64, 10**6, 3, 1, 1, 1)

    def stop(self):
        self.streaming, self.unsent = False, b""

    def next_part(self, length):
        if not self.unsent:
            self.unsent = memoryview(self.next_payload())
        part, self.unsent = self.unsent[:length], self.unsent[length:]
        return part

    def next_payload(self):
        self.begin_frame()
        values, items = self.values(), b""
        if self.infrared:
            lit = values["face"] >> 16 == 0b010 and self.count % 3 == 0
            pixel = bytes([LIT if lit else UNLIT])
            items = pack("<IIII", 6, 16, lit, 0) if values["metadata"] else b""
        else:
            pixel = bytes([min(values["time"] // 2, 255), 128])
        return self.header(items) + pixel * (self.width * self.height)

    def begin_frame(self):
        self.count, self.due = self.count + 1, time.monotonic() + 1 / self.rate

    def header(self, items=b"", *, ends_frame=True):
        clock = int(time.monotonic() * 1e6) & 0xFFFFFFFF
        flags = 0x8C | ends_frame << 1 | self.count & 1  # both clocks, and the frame's parity
        return pack("<BBIIH", 12 + len(items), flags, clock, clock, clock // 1000 & 0x7FF) + items


class Device:
    def __init__(self, link, functions):
        self.link, self.functions, self.stalled = link, functions, False
        self._publish()

    def serve(self):
        while True:
            waiting = [f for f in self.functions if f.streaming and f.requests and not self.stalled]
            delays = [0 if f.unsent else max(f.due - time.monotonic(), 0) for f in waiting]
            if select.select([self.link], [], [], min(delays, default=0.2))[0]:
                self._obey()
            elif waiting:
                function = waiting[delays.index(min(delays))]
                number, length = function.requests.popleft()
                part = function.next_part(length)
                self.link.sendall(_REPLY.pack(_SUBMITTED, number, 0, len(part)) + part)

    def _obey(self):
        header = self.link.recv(_COMMAND.size, socket.MSG_WAITALL)
        command, number, _, inward, endpoint, target, length, setup = _COMMAND.unpack(header)
        if command != _SUBMIT:
            found = [(f, r) for f in self.functions for r in f.requests if r[0] == target]
            for function, request in found:
                function.requests.remove(request)
            self.link.sendall(_REPLY.pack(_UNLINKED, number, _RESET if found else 0, 0))
        elif endpoint:
            self.functions[endpoint - 1].requests.append((number, length))
        else:
            data = self.link.recv(length, socket.MSG_WAITALL) if length and not inward else b""
            answer = self._answer(*unpack("<BBBBBB2x", setup), data)
            if not inward:
                self._publish()
            status, answer = (_STALL, b"") if answer is None else (0, answer[:length])
            size = len(answer) if inward or status else length
            self.link.sendall(_REPLY.pack(_SUBMITTED, number, status, size) + answer)

    def _answer(self, kind, request, index, selector, interface, unit, data):
        """None stalls the request."""
        if kind & 0x60:
            function = self.functions[interface // 2]
            if interface % 2:
                return function.answer_streaming(selector, request)
            return function.answer_control(unit, selector, request, data)
        if request == 6:
            return self._descriptor(selector, index)
        if (kind, request) == (2, 1):  # clearing an endpoint's halt ends a bulk stream
            self.functions[(interface & 0x0F) - 1].stop()
        return bytes(2) if request == 0 else b""

    def _descriptor(self, kind, index):
        interfaces = b"".join(function.descriptors() for function in self.functions)
        count = 2 * len(self.functions)
        device = pack("<HBBBBHHHBBBB", 0x200, 0xEF, 2, 1, 64, 0x1209, 1, 0x100, 0, 1, 2, 1)
        configuration = pack("<HBBBBB", 9 + len(interfaces), count, 1, 0, 0x80, 250)
        strings = [b"\x09\x04", *(text.encode("utf-16le") for text in ("Emulated", "S 1"))]
        return {
            1: usb.descriptor(1, device),
            2: usb.descriptor(2, configuration) + interfaces,
            3: usb.descriptor(3, strings[index % len(strings)]),
        }.get(kind)

    def _publish(self):
        state = {name: value for f in self.functions for name, value in f.values().items()}
        draft = STATE.with_suffix(".draft")
        draft.write_text(json.dumps(state | {"on": any(f.streaming for f in self.functions)}))
        draft.replace(STATE)


def plug(*functions):
    ours, theirs = socket.socketpair()
    device = Device(ours, functions)
    signal.signal(signal.SIGUSR1, lambda *_: setattr(device, "stalled", True))
    signal.signal(signal.SIGUSR2, lambda *_: setattr(device, "stalled", False))
    with theirs:  # port 0, at high speed
        Path("/sys/devices/platform/vhci_hcd.0/attach").write_text(f"0 {theirs.fileno()} 1 3")
    device.serve()


if __name__ == "__main__":
    plug(Function(0, infrared=False), Function(2, infrared=True))
