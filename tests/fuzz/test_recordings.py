"""Recordings come from other people's programs, and from other people."""

import json
import os
import struct
import zlib
from io import BytesIO

import numpy as np
import pytest
from PIL import Image, PngImagePlugin

from shadeface.errors import MalformedInputError
from shadeface.light.challenge import Band, Challenge, Step
from shadeface.vision.recording import (
    INDEX,
    Frame,
    InfraredRecording,
    read_any_recording,
    write_recording,
)
from tests.fuzz.mutation import damaged_bytes, damaged_json, fuzz

PIXELS = np.indices((64, 64, 3)).sum(0).astype(np.uint8)
pytestmark = pytest.mark.filterwarnings("error")  # a warning would be a second line


@pytest.fixture
def folder(tmp_path):
    challenge = Challenge((Step(0.0, (Band(0.0, 0.0, 0.5, 1.0),)),), 1.0)
    write_recording(tmp_path / "recording", challenge, [Frame(0.0, PIXELS), Frame(0.1, PIXELS)])
    return tmp_path / "recording"


def read(folder):
    recording = read_any_recording(folder)
    infrared = isinstance(recording, InfraredRecording)
    frames = recording.frames(0.5) if infrared else list(recording.frames())
    assert all(np.isfinite(frame.time) and frame.image.dtype == np.uint8 for frame in frames)
    return frames


def encoded(kind, mode="RGB", pixels=PIXELS, **options):
    Image.fromarray(pixels).convert(mode).save(file := BytesIO(), kind, **options)
    return file.getvalue()


def chunk(kind, body):
    return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))


def with_checksums(png):
    """Or damage would never get past them."""
    mended, rest = png[:8], png[8:]
    while len(rest) >= 12 and (size := int.from_bytes(rest[:4])) + 12 <= len(rest):
        mended, rest = mended + chunk(rest[4:8], rest[8 : 8 + size]), rest[12 + size :]
    return mended + rest


@pytest.mark.parametrize("camera", ["colour", "infrared"])
def test_the_index(folder, camera):
    good = json.loads((folder / INDEX).read_text()) | {"camera": camera}
    good["frames"][0]["lit"] = True

    def damage(chance):
        if chance.random() < 0.2:
            return damaged_bytes(chance, json.dumps(good).encode())
        return json.dumps(damaged_json(chance, good)).encode()

    def use(data):
        (folder / INDEX).write_bytes(data)
        read(folder)

    fuzz(250, damage, use)


def test_the_frames(folder):
    notes = PngImagePlugin.PngInfo()
    notes.add_text("note", "text", zip=True)
    exif = Image.Exif()
    exif[274] = 1
    pngs = [encoded("PNG", mode, pnginfo=notes) for mode in ("RGB", "RGBA", "L", "P", "1")]
    pngs += [encoded("PNG", "P", transparency=bytes(range(9)))]
    pngs += [encoded("PNG", "I;16", PIXELS[..., 0].astype(np.uint16))]
    pngs += [encoded("PNG", save_all=True, append_images=[Image.fromarray(~PIXELS)])]
    jpegs = [encoded("JPEG", mode, exif=exif) for mode in ("RGB", "L", "CMYK")]
    jpegs += [encoded("JPEG", progressive=True, icc_profile=b"profile")]

    def damage(chance):
        if chance.random() < 0.5:
            return with_checksums(damaged_bytes(chance, chance.choice(pngs)))
        return damaged_bytes(chance, chance.choice(jpegs))

    def use(data):
        (folder / "0001.png").write_bytes(data)
        assert read(folder)[1].image.shape == PIXELS.shape

    for whole in pngs + jpegs:
        use(whole)
    fuzz(800, damage, use)


def claiming(width, height):
    png = encoded("PNG")
    return lambda path: path.write_bytes(
        with_checksums(png[:16] + struct.pack(">II", width, height) + png[24:])
    )


def vast_jpeg(path):
    jpeg = encoded("JPEG")
    size = jpeg.index(b"\xff\xc0") + 5
    path.write_bytes(jpeg[:size] + b"\xff" * 4 + jpeg[size + 4 :])


def padded(start, size):
    def make(path):
        path.write_bytes(start)
        os.truncate(path, size)

    return make


@pytest.mark.parametrize(
    ("name", "make", "cause"),
    [
        (INDEX, os.mkfifo, "not a regular file"),
        (INDEX, lambda path: path.symlink_to("/dev/zero"), "not a regular file"),
        (INDEX, padded(b"{", 1 << 32), "limit of 1048576 bytes"),
        (INDEX, lambda path: path.write_text("[" * 500_000), "not valid JSON"),
        ("0001.png", os.mkfifo, "not a regular file"),
        ("0001.png", os.mkdir, "not a regular file"),
        ("0001.png", lambda path: path.symlink_to("../outside.png"), "inside the folder"),
        ("0001.png", lambda path: path.symlink_to(path.name), "symbolic links"),
        ("0001.png", claiming(10_000, 10_000), "64 to 4096 pixels"),
        ("0001.png", claiming(2**31 - 1, 2**31 - 1), "64 to 4096 pixels"),
        ("0001.png", vast_jpeg, "64 to 4096 pixels"),
        ("0001.png", padded(encoded("PNG"), 1 << 32), "larger than the limit"),
        ("0001.png", padded(encoded("PNG"), 3 << 20), "larger than the limit"),
        ("0001.png", padded(b"\xff\xd8\xff", 3 << 20), "not a whole PNG or JPEG"),
    ],
)
def test_an_absurd_file_is_refused(folder, name, make, cause):
    (folder.parent / "outside.png").write_bytes(encoded("PNG"))
    (folder / name).unlink()
    make(folder / name)
    with pytest.raises(MalformedInputError, match=cause):
        read(folder)


def test_links_within_the_folder_and_large_frames_are_accepted(folder):
    noise = np.random.default_rng(0).integers(0, 256, (900, 900, 3), np.uint8)
    (folder / "0000.png").write_bytes(encoded("PNG", pixels=noise, compress_level=0))
    (folder / "0001.png").unlink()
    (folder / "0001.png").symlink_to("0000.png")
    (folder.parent / "link").symlink_to(folder)
    assert np.array_equal(read(folder.parent / "link")[1].image, noise[..., ::-1])
