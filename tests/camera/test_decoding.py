from io import BytesIO

import cv2
import numpy as np
import pytest
from PIL import Image

from shadeface.camera import RawFrame
from shadeface.camera.decoding import to_bgr, to_grey
from shadeface.camera.metering import Meter, is_blank
from shadeface.camera.modes import ENCODINGS, GREY, JPEG
from shadeface.errors import MalformedInputError

SIDE = 64
COLOURS = np.uint8([[[0, 0, 0], [255, 255, 255]], [[40, 90, 200], [190, 120, 30]]])
PICTURE = COLOURS.repeat(SIDE // 2, 0).repeat(SIDE // 2, 1)
MIDDLES = np.s_[SIDE // 4 :: SIDE // 2, SIDE // 4 :: SIDE // 2]
RAW = [encoding for encoding in ENCODINGS if encoding not in JPEG]


def raw_frame(encoding, full_range=True, padding=0):
    y, v, u = np.moveaxis(cv2.cvtColor(PICTURE, cv2.COLOR_BGR2YCrCb).astype(float), 2, 0)
    bgr = PICTURE
    if not full_range:
        y, bgr = (16 + plane * (219 / 255) for plane in (y, bgr))
        u, v = (128 + (plane - 128) * 224 / 255 for plane in (u, v))
    y, u, v, bgr = (np.rint(plane).astype(np.uint8) for plane in (y, u, v, bgr))
    chroma = np.dstack([u[:, ::2], v[:, ::2]]).reshape(SIDE, SIDE)
    rows = {
        "YUYV": np.dstack([y, chroma]),
        "UYVY": np.dstack([chroma, y]),
        "NV12": np.vstack([y, chroma[::2]]),
        "BGR3": bgr,
        "RGB3": bgr[..., ::-1],
        "GREY": y,
        "Y10 ": y.astype("<u2") << 2,
        "Y16 ": y.astype("<u2") << 8,
    }[encoding]
    lines = [row.tobytes() + b"\xaa" * padding for row in rows]
    return RawFrame(0, SIDE, SIDE, encoding, b"".join(lines), len(lines[0]), full_range)


def jpeg(tables=True):
    file = BytesIO()
    Image.fromarray(PICTURE[..., ::-1]).save(file, "JPEG", quality=95)
    data = file.getvalue()
    if not tables:
        data = data[: data.index(b"\xff\xc4")] + data[data.index(b"\xff\xda") :]
    return RawFrame(0, SIDE, SIDE, "MJPG", data)


@pytest.mark.parametrize("encoding", RAW)
@pytest.mark.parametrize(("full_range", "padding"), [(True, 0), (False, 6)])
def test_raw_formats_honour_stride_and_range(encoding, full_range, padding):
    frame, grey = (
        raw_frame(encoding, full_range, padding),
        cv2.cvtColor(PICTURE, cv2.COLOR_BGR2GRAY),
    )
    expected = np.dstack([grey] * 3) if encoding in GREY else PICTURE
    np.testing.assert_allclose(to_bgr(frame), expected.astype(int), atol=2)
    np.testing.assert_allclose(to_grey(frame), grey.astype(int), atol=2)


@pytest.mark.parametrize("tables", [True, False])
def test_mjpeg_needs_no_huffman_tables(tables):
    frame = jpeg(tables)
    padded = frame._replace(data=frame.data + bytes(100))
    np.testing.assert_allclose(to_bgr(padded)[MIDDLES], COLOURS.astype(int), atol=3)


@pytest.mark.parametrize("encoding", ["BGR3", "MJPG"])
@pytest.mark.parametrize(
    ("size", "shape"),
    [((1280, 720), (720, 1280)), ((1920, 1080), (540, 960)), ((2048, 1920), (480, 512))],
)
def test_a_large_frame_is_reduced_to_no_fewer_than_480_rows(encoding, size, shape):
    large = cv2.resize(PICTURE, size, interpolation=cv2.INTER_NEAREST)
    data = cv2.imencode(".jpg", large)[1] if encoding == "MJPG" else large
    image = to_bgr(RawFrame(0, *size, encoding, data.tobytes()))
    assert image.shape[:2] == shape
    np.testing.assert_allclose(cv2.resize(image, (2, 2)), COLOURS.astype(int), atol=3)


@pytest.mark.parametrize(
    "frame",
    [
        *(raw_frame(e)._replace(data=raw_frame(e).data[:-1]) for e in RAW),
        raw_frame("YUYV")._replace(stride=SIDE),
        raw_frame("YUYV")._replace(encoding="H264"),
        raw_frame("YUYV", full_range=False)._replace(width=SIDE - 1),
        raw_frame("NV12", full_range=False)._replace(height=SIDE - 1),
        jpeg()._replace(data=jpeg().data[:-60]),
        jpeg()._replace(data=b"noise"),
        jpeg()._replace(width=2 * SIDE),
    ],
    ids=lambda frame: frame.encoding,
)
def test_a_damaged_frame_is_refused(frame):
    with pytest.raises(MalformedInputError):
        to_bgr(frame)


def test_the_meter_reads_the_face_once_it_has_seen_one():
    class Models:
        def find(self, _image):
            return np.array([[-3.0, 10], [30, 10], [20, 20], [10, 30], [30, 30]])

    window = np.full((120, 160, 3), 255, np.uint8)
    window[:40, :40] = 128
    meter = Meter(Models())
    assert meter.level(window) == 1
    meter.aim(window)
    assert meter.level(window) == pytest.approx(0.22, abs=0.01)


def test_a_shutter_is_blank_but_a_dark_room_is_not():
    noise = np.random.default_rng(0).normal(8, 3, (480, 640, 3)).clip(0).astype(np.uint8)
    assert is_blank(noise)
    noise[150:350, 250:400] += 3
    assert not is_blank(noise)
    assert not is_blank(np.full_like(noise, 128))
