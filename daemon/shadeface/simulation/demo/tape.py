"""The real worker, with a copy kept of its last log-in or enrolment, for the demo's recordings."""

import sys
from contextlib import suppress
from io import BufferedIOBase
from pathlib import Path

from shadeface.camera.decoding import to_bgr
from shadeface.errors import MalformedInputError
from shadeface.light.challenge import Challenge
from shadeface.vision.recording import Frame
from shadeface.worker import main as worker
from shadeface.worker.wire import Channel, Packet, unpack_frame


class _TapedChannel(Channel):
    def __init__(self, stream: BufferedIOBase, tape: BufferedIOBase) -> None:
        super().__init__(stream)
        self._tape = tape
        self._job = ""
        self._is_checking = False

    def receive(self) -> Packet:
        packet = super().receive()
        self._job = packet.header.get("job", self._job)
        # A log-in starts the tape afresh. Enrolment's own check, which follows framing, must not.
        if self._job == "view":
            self._is_checking = True
        if self._job in ("load", "meter", "view") or (self._job == "verify" and self._is_checking):
            self._is_checking &= bool(packet.header)
            return packet
        if packet.header.get("job") == "verify" or packet.header.get("first"):
            self._tape.seek(0)
            self._tape.truncate()
        self._is_checking = False
        Channel(self._tape).send(packet)
        return packet


def read_tape(path: Path) -> list[tuple[Challenge, list[Frame]]]:
    """Each challenge on it, with its frames."""
    scans: list[tuple[Challenge, list[Frame]]] = []
    frames: list[Frame] | None = None
    with suppress(EOFError, FileNotFoundError), path.open("rb") as tape:
        while True:
            packet = Channel(tape).receive()
            if "challenge" in packet.header:
                frames = []
                scans.append((Challenge.from_json(packet.header["challenge"]), frames))
            elif not packet.header:
                frames = None  # any that follow are infrared
            elif frames is not None and "frame" in packet.header:
                raw = unpack_frame(packet)
                with suppress(MalformedInputError):
                    frames.append(Frame(raw.time, to_bgr(raw)))
    return scans


def main() -> int:
    *arguments, path = sys.argv[1:]
    with Path(path).open("wb") as tape:
        return worker.main(_TapedChannel(worker.daemon_stream(), tape), arguments)


if __name__ == "__main__":
    sys.exit(main())
