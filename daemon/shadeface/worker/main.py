"""The worker process: frames and templates in, evidence out. It decides nothing.

Every packet from the daemon gets one reply. A frame is {"frame"} + pixels, and {} ends them.

    {"job": "verify", "challenge", "sizes", "picture"}
                                            + templates  ->  {}
        each frame                                       ->  {"level", "evidence": null or {...}}
        {}                                               ->  {}, + a PNG if a picture was wanted
    {"job": "pose", "challenge", "first"}                ->  {}
        each frame                                       ->  {"level"}
        {}                                               ->  {} or {"refused": reason}
    {"job": "glow", "challenge"}, then as for a pose     ->  {"glow": share} or {"refused": reason}
    {"job": "combine"}                                   ->  {} + template, or {"refused": reason}
    {"job": "score-infrared", "sizes"} + templates       ->  {}
        each frame -> {}, then {}                        ->  {"score": null or a number}
    {"job": "learn-infrared", "captures"}                ->  {}
        for each capture, its frames and {}; the last {} ->  {} + template, or {"refused": reason}
    {"job": "load"}                                      ->  {}, once the worker is ready
    {"job": "meter", "meter"} + pixels                   ->  {"level", "blank"}
    {"job": "view", "view"} + pixels                     ->  {"place": null or {...}} + a preview

Before a challenge's frames, {"meter"} + pixels gets {"level", "blank"}. A damaged frame gets {}.
"""

import argparse
import socket
import sys
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from importlib import import_module
from io import BufferedIOBase
from pathlib import Path
from typing import TypeVar

from shadeface.camera.decoding import to_bgr, to_grey
from shadeface.camera.metering import Meter, is_blank
from shadeface.confinement import confine
from shadeface.errors import EnrolmentRefusedError, MalformedInputError, ShadefaceError
from shadeface.light.challenge import Challenge
from shadeface.vision.arrays import Pixels
from shadeface.vision.cohort import cohort
from shadeface.vision.enrolment import combine, learn_pose, sight
from shadeface.vision.faces import FaceModels, load_models
from shadeface.vision.infrared import api as infrared
from shadeface.vision.infrared.subspace import cohort as infrared_cohort
from shadeface.vision.recording import Frame
from shadeface.vision.response import decoy_signals
from shadeface.vision.scan import Scan
from shadeface.vision.template import Look, Pose
from shadeface.vision.tracking import unclipped_light
from shadeface.worker.views import place_of, preview_of, sheet_of
from shadeface.worker.wire import Channel, Packet, unpack_frame, unpack_templates

T = TypeVar("T")
_DONE = Packet({})


class _Jobs:
    def __init__(self, channel: Channel, models: FaceModels) -> None:
        self._channel = channel
        self._models = models
        self._poses: list[Pose] = []

    def serve(self) -> None:
        jobs: dict[str, Callable[[Packet], Packet]] = {
            "verify": self._verify,
            "pose": self._pose,
            "glow": self._glow,
            "combine": self._combine,
            "score-infrared": self._score_infrared,
            "learn-infrared": self._learn_infrared,
            "load": lambda _request: _DONE,
            "meter": partial(_about_frame, self._meter),
            "view": partial(_about_frame, self._view),
        }
        while True:
            request = self._channel.receive()
            try:
                reply = jobs[request.header["job"]](request)
            except EnrolmentRefusedError as error:
                reply = Packet({"refused": error.reason})
            self._channel.send(reply)

    def _verify(self, request: Packet) -> Packet:
        looks = [Look.from_bytes(template) for template in unpack_templates(request)]
        scan = Scan(Challenge.from_json(request.header["challenge"]), looks, self._models)
        findings: dict[str, object] = {}
        best_lit: list[Pixels] = []
        for frame in self._frames(findings):
            evidence = scan.add(frame)
            findings["evidence"] = None if evidence is None else evidence.to_json()
            if request.header.get("picture"):
                best_lit = [max([*best_lit, frame.image], key=unclipped_light)]
        return Packet({}, sheet_of(best_lit[0], scan.pictures())) if best_lit else _DONE

    def _meter(self, image: Pixels) -> Packet:
        meter = Meter(self._models)
        meter.aim(image)
        return Packet({"level": meter.level(image), "blank": is_blank(image)})

    def _view(self, image: Pixels) -> Packet:
        landmarks = self._models.find(image)
        place = None if landmarks is None else place_of(image, landmarks)._asdict()
        return Packet({"place": place}, preview_of(image))

    def _pose(self, request: Packet) -> Packet:
        if request.header["first"]:
            self._poses = []
        self._poses.append(self._watch(request, learn_pose))
        return _DONE

    def _glow(self, request: Packet) -> Packet:
        """The screen's share of the light on the face."""
        return Packet({"glow": self._watch(request, sight).shading.strength})

    def _watch(
        self, request: Packet, study: Callable[[Challenge, Iterator[Frame], FaceModels], T]
    ) -> T:
        challenge, frames = Challenge.from_json(request.header["challenge"]), self._frames({})
        try:
            return study(challenge, frames, self._models)
        finally:
            deque(frames, maxlen=0)  # the daemon sends them all, needed or not

    def _combine(self, _request: Packet) -> Packet:
        poses, self._poses = self._poses, []
        return Packet({}, combine(poses).to_bytes())

    def _score_infrared(self, request: Packet) -> Packet:
        frames, templates = self._infrared_frames(), unpack_templates(request)
        return Packet({"score": infrared.score_infrared(frames, templates, self._models)})

    def _learn_infrared(self, request: Packet) -> Packet:
        captures = [self._infrared_frames() for _ in range(request.header["captures"])]
        return Packet({}, infrared.learn_infrared(captures, self._models))

    def _frames(self, findings: dict[str, object]) -> Iterator[Frame]:
        """What the caller puts in `findings` joins the reply to the frame just given."""
        meter = Meter(self._models)
        for key, packet in self._packets(findings):
            raw = unpack_frame(packet, key)
            try:
                image = to_bgr(raw)
            except MalformedInputError:
                continue
            if key == "meter":
                meter.aim(image)
                findings["blank"] = is_blank(image)
            findings["level"] = meter.level(image)
            if key == "frame":
                yield Frame(raw.time, image)

    def _infrared_frames(self) -> list[infrared.InfraredFrame]:
        frames = []
        for _, packet in self._packets({}):
            raw = unpack_frame(packet)
            with suppress(MalformedInputError):
                frames.append(infrared.InfraredFrame(raw.time, to_grey(raw), raw.lit))
        return frames

    def _packets(self, reply: dict[str, object]) -> Iterator[tuple[str, Packet]]:
        """Answer the last packet with `reply`, and take the next, until the empty one."""
        while True:
            self._channel.send(Packet(reply.copy()))
            reply.clear()
            packet = self._channel.receive()
            if not packet.header:
                return
            yield next(iter(packet.header)), packet


def _about_frame(study: Callable[[Pixels], Packet], request: Packet) -> Packet:
    try:
        return study(to_bgr(unpack_frame(request, request.header["job"])))
    except MalformedInputError:
        return _DONE


def _load(folder: Path | None) -> FaceModels:
    """Read all that a job will need: the worker's own user may not reach the package."""
    models = load_models(folder)  # first, so that the tables reuse the memory that it frees
    for part in ("ma", "random"):  # NumPy would import these on first use
        import_module(f"numpy.{part}")
    cohort()
    decoy_signals()
    infrared_cohort()
    return models


def daemon_stream() -> BufferedIOBase:
    return socket.socket(fileno=sys.stdin.fileno()).makefile("rwb")


def main(channel: Channel, arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(description="Started by the shadeface daemon.")
    parser.add_argument("--account", required=True)
    parser.add_argument("--models", type=Path)
    args = parser.parse_args(arguments)
    try:
        models = _load(args.models)
        confine(args.account)
        _Jobs(channel, models).serve()
    except ShadefaceError as error:
        print(f"worker: {error}", file=sys.stderr)
        return 2
    except (EOFError, ConnectionError):
        pass  # the daemon has gone
    return 0


if __name__ == "__main__":
    sys.exit(main(Channel(daemon_stream()), sys.argv[1:]))
