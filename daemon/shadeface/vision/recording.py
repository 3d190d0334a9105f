"""Recordings: a folder of frames, with any challenge that lit them (docs/recordings.md)."""

import json
import os
import reprlib
import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from io import BytesIO
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from PIL.Image import DecompressionBombError, Image
from PIL.JpegImagePlugin import JpegImageFile
from PIL.PngImagePlugin import PngImageFile

from shadeface import fields
from shadeface.errors import MalformedInputError
from shadeface.files import read_regular
from shadeface.light.challenge import MAX_SECONDS, Challenge
from shadeface.vision.arrays import Pixels
from shadeface.vision.infrared.strobe import InfraredFrame

FORMAT = 1
INDEX = "recording.json"
MAX_INDEX_BYTES = 1 << 20
MAX_FRAMES = 2000
MAX_INFRARED_FPS = 130  # these frames are held in memory together
SIDE_RANGE = range(64, 4097)
MAX_NAME_LENGTH = 255
MAX_METADATA_BYTES = 2 << 20
MAX_BYTES_PER_PIXEL = 9  # uncompressed 16-bit RGBA takes just over 8
_MAX_FRAME_BYTES = MAX_METADATA_BYTES + MAX_BYTES_PER_PIXEL * SIDE_RANGE[-1] ** 2


class Frame(NamedTuple):
    time: float  # seconds on the challenge's clock
    image: Pixels  # H x W x 3, BGR, not mirrored


@dataclass(frozen=True)
class Recording:
    challenge: Challenge
    files: tuple[tuple[float, Path], ...]

    def frames(self) -> Iterator[Frame]:
        return _decode(self.files)


@dataclass(frozen=True)
class InfraredRecording:
    files: tuple[tuple[float, Path], ...]
    lit: tuple[bool | None, ...]

    def frames(self, seconds: float) -> list[InfraredFrame]:
        """Those of the first `seconds`. Later ones are never opened."""
        early = [file for file in self.files if file[0] - self.files[0][0] <= seconds]
        if len(early) > MAX_INFRARED_FPS * seconds:
            raise MalformedInputError(
                f"{str(early[0][1].parent)!r} has more than {MAX_INFRARED_FPS} frames a second"
            )
        return [
            InfraredFrame(time, cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), lit)
            for (time, image), lit in zip(_decode(early), self.lit, strict=False)
        ]


def read_recording(folder: Path) -> Recording:
    recording = read_any_recording(folder)
    if isinstance(recording, InfraredRecording):
        raise MalformedInputError(f"{str(folder)!r} is infrared; a colour recording is needed")
    return recording


def read_any_recording(folder: Path) -> Recording | InfraredRecording:
    index = folder / INDEX
    try:
        return _parse(fields.parse(read_regular(index, MAX_INDEX_BYTES), "it"), folder)
    except OSError as error:
        raise MalformedInputError(f"cannot read {str(index)!r}: {error.strerror}") from error
    except MalformedInputError as error:
        raise MalformedInputError(f"{str(index)!r}: {error}") from error


def write_recording(folder: Path, challenge: Challenge, frames: Iterable[Frame]) -> None:
    folder.mkdir(mode=0o700, parents=True)  # it shows a face
    entries = []
    for number, (time, image) in enumerate(frames):
        name = f"{number:04d}.png"
        (folder / name).write_bytes(cv2.imencode(".png", image)[1].tobytes())
        entries.append({"file": name, "time": time})
    index = {"format": FORMAT, "camera": "colour", "challenge": challenge.to_json()}
    (folder / INDEX).write_text(json.dumps(index | {"frames": entries}))


def _parse(record: object, folder: Path) -> Recording | InfraredRecording:
    where = "the recording"
    version = fields.field(record, "format", where)
    if version != FORMAT:
        raise MalformedInputError(f"format {reprlib.repr(version)} is not known, only {FORMAT}")
    camera = fields.field(record, "camera", where)
    if str(camera).lower() not in ("colour", "color", "infrared"):
        raise MalformedInputError(
            f'"camera" must be "colour" or "infrared", not {reprlib.repr(camera)}'
        )
    entries = fields.items(record, "frames", where, MAX_FRAMES)
    files = tuple(_parse_frame(entry, f"frame {n}", folder) for n, entry in enumerate(entries))
    if any(before >= after for (before, _), (after, _) in pairwise(files)):
        raise MalformedInputError("frame times must rise")
    if camera.lower() == "infrared":
        flags = (_parse_lit(entry, f"frame {n}") for n, entry in enumerate(entries))
        return InfraredRecording(files, tuple(flags))
    return Recording(Challenge.from_json(fields.field(record, "challenge", where)), files)


def _parse_frame(record: object, where: str, folder: Path) -> tuple[float, Path]:
    name = fields.field(record, "file", where)
    if not isinstance(name, str) or not _is_inside(folder, name):
        raise MalformedInputError(
            f'"file" of {where} must name a file inside the folder, not {reprlib.repr(name)}'
        )
    return fields.number(record, "time", where, -MAX_SECONDS, 2 * MAX_SECONDS), folder / name


def _is_inside(folder: Path, name: str) -> bool:
    try:
        return len(name) <= MAX_NAME_LENGTH and Path(
            os.path.realpath(folder / name)  # unlike Path.resolve, it bears a loop of links
        ).is_relative_to(folder.resolve())
    except (ValueError, RecursionError):  # not a possible name, or an endless chain of links
        return False


def _parse_lit(record: dict[str, object], where: str) -> bool | None:
    lit = record.get("lit")
    if lit is None or isinstance(lit, bool):
        return lit
    raise MalformedInputError(f'"lit" of {where} must be true or false, not {reprlib.repr(lit)}')


def _decode(files: Sequence[tuple[float, Path]]) -> Iterator[Frame]:
    """One at a time, so that frames after the verdict are never opened."""
    shape = None
    for time, path in files:
        image = _read_image(path)
        if shape not in (None, image.shape):
            raise MalformedInputError(f"{str(path)!r} differs in size from the first frame")
        shape = image.shape
        yield Frame(time, image)


def _read_image(path: Path) -> Pixels:
    name = f"frame {str(path)!r}"
    try:
        data = read_regular(path, _MAX_FRAME_BYTES)
    except FileNotFoundError:
        raise MalformedInputError(f"{name} is missing") from None
    except OSError as error:
        raise MalformedInputError(f"cannot read {name}: {error.strerror}") from error
    try:
        with warnings.catch_warnings(action="ignore"):  # Pillow's, about metadata
            image = _open_image(data, name)
            if image.mode == "I;16":
                pixels, order = (np.asarray(image) >> 8).astype(np.uint8), cv2.COLOR_GRAY2BGR
            else:
                pixels, order = np.asarray(image.convert("RGB")), cv2.COLOR_RGB2BGR
    except (OSError, SyntaxError, ValueError) as error:
        raise MalformedInputError(f"{name} is not a whole PNG or JPEG: {error}") from error
    return np.asarray(cv2.cvtColor(pixels, order))


def _open_image(data: bytes, name: str) -> Image:
    """Unlike OpenCV, Pillow gives the size before it decodes, and reports a truncated file."""
    kind = PngImageFile if data.startswith(b"\x89PNG") else JpegImageFile
    rule = f"each side must be {SIDE_RANGE[0]} to {SIDE_RANGE[-1]} pixels"
    try:
        image = kind(BytesIO(data[:MAX_METADATA_BYTES]))  # it would search all of it for the size
    except DecompressionBombError:
        raise MalformedInputError(f"{name} is too large; {rule}") from None
    width, height = image.size
    if width not in SIDE_RANGE or height not in SIDE_RANGE:
        raise MalformedInputError(f"{name} is {width}x{height}; {rule}")
    if len(data) > (limit := MAX_METADATA_BYTES + MAX_BYTES_PER_PIXEL * width * height):
        raise MalformedInputError(f"{name} is larger than the limit of {limit} bytes for its size")
    return image if len(data) <= MAX_METADATA_BYTES else kind(BytesIO(data))
