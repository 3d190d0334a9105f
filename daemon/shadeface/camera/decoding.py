"""From a camera's bytes to pixels. It needs NumPy and OpenCV, so only the worker loads it."""

from collections.abc import Callable
from functools import partial
from io import BytesIO

import cv2
import numpy as np
from PIL import Image, JpegImagePlugin

from shadeface.camera import RawFrame
from shadeface.camera.modes import YUV
from shadeface.errors import MalformedInputError
from shadeface.vision.arrays import Pixels
from shadeface.vision.geometry import oversize, to_working_size

_FULL_LUMA = np.clip(np.rint((np.arange(256) - 16) * 255 / 219), 0, 255).astype(np.uint8)


def to_bgr(frame: RawFrame) -> Pixels:
    """H x W x 3, in full range. A frame of 960 rows or more is reduced, to no fewer than 480."""
    if frame.encoding not in _DECODERS:
        raise MalformedInputError(f"cannot decode a frame in {frame.encoding!r}")
    odd = frame.width % 2 or (frame.encoding == "NV12" and frame.height % 2)
    if odd and frame.encoding in YUV:
        raise MalformedInputError(f"a {frame.encoding!r} frame cannot have an odd size")
    return to_working_size(_DECODERS[frame.encoding](frame))


def to_grey(frame: RawFrame) -> Pixels:
    """H x W, in full range."""
    if frame.encoding == "YUYV":  # infrared cameras that send it put no meaning in the chroma
        return _luma(frame, _rows(frame, 2)[:, ::2])
    return cv2.cvtColor(to_bgr(frame), cv2.COLOR_BGR2GRAY)


def _rows(frame: RawFrame, pixel_bytes: int, count: int | None = None) -> Pixels:
    count, used = count or frame.height, frame.width * pixel_bytes
    stride = frame.stride or used
    if stride < used or len(frame.data) < (count - 1) * stride + used:
        raise MalformedInputError(f"a {frame.encoding!r} frame is cut short")
    return np.ndarray((count, used), np.uint8, frame.data, strides=(stride, 1))


def _luma(frame: RawFrame, plane: Pixels) -> Pixels:
    plane = np.ascontiguousarray(plane)
    return plane if frame.full_range else cv2.LUT(plane, _FULL_LUMA)


def _from_planes(frame: RawFrame, luma: Pixels, blue: Pixels, red: Pixels) -> Pixels:
    """OpenCV's own YUYV and NV12 conversions know only the limited range."""
    size = frame.width, frame.height
    chroma = cv2.resize(cv2.merge([red, blue]), size, interpolation=cv2.INTER_NEAREST)
    return cv2.cvtColor(cv2.merge([luma, *cv2.split(chroma)]), cv2.COLOR_YCrCb2BGR)


def _packed_yuv(luma: int, blue: int, conversion: int, frame: RawFrame) -> Pixels:
    rows = _rows(frame, 2)
    if not frame.full_range:
        return cv2.cvtColor(rows.reshape(frame.height, frame.width, 2), conversion)
    return _from_planes(frame, rows[:, luma::2], rows[:, blue::4], rows[:, blue + 2 :: 4])


def _nv12(frame: RawFrame) -> Pixels:
    rows = _rows(frame, 1, frame.height * 3 // 2)
    if not frame.full_range:
        return cv2.cvtColor(rows, cv2.COLOR_YUV2BGR_NV12)
    luma, chroma = np.split(rows, [frame.height])
    return _from_planes(frame, luma, chroma[:, ::2], chroma[:, 1::2])


def _grey(bits: int, frame: RawFrame) -> Pixels:
    if bits == 8:
        plane = _rows(frame, 1)
    else:
        words = np.ascontiguousarray(_rows(frame, 2)).view("<u2")
        plane = np.minimum(words >> (bits - 8), 255).astype(np.uint8)
    return cv2.cvtColor(_luma(frame, plane), cv2.COLOR_GRAY2BGR)


def _packed_rgb(step: int, frame: RawFrame) -> Pixels:
    pixels = _rows(frame, 3).reshape(frame.height, frame.width, 3)
    return _luma(frame, pixels[..., ::step])


def _jpeg(frame: RawFrame) -> Pixels:
    """libjpeg-turbo supplies the standard Huffman tables, which MJPEG may leave out."""
    try:
        with JpegImagePlugin.JpegImageFile(BytesIO(frame.data)) as image:
            if image.size != (frame.width, frame.height):
                raise MalformedInputError("a JPEG frame is not of the size agreed")
            times = oversize(frame.height, frame.width)
            # By 2 or 4 only, but it spares most of the decoding.
            image.draft("RGB", (frame.width // times, frame.height // times))
            colour = image if image.mode == "RGB" else image.convert("RGB")  # which would copy it
            pixels = np.frombuffer(colour.tobytes("raw", "BGR"), np.uint8)
            return pixels.reshape(colour.height, colour.width, 3)
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        raise MalformedInputError(f"a JPEG frame is damaged: {error}") from error


_DECODERS: dict[str, Callable[[RawFrame], Pixels]] = {
    "YUYV": partial(_packed_yuv, 0, 1, cv2.COLOR_YUV2BGR_YUYV),
    "UYVY": partial(_packed_yuv, 1, 0, cv2.COLOR_YUV2BGR_UYVY),
    "NV12": _nv12,
    "BGR3": partial(_packed_rgb, 1),
    "RGB3": partial(_packed_rgb, -1),
    "MJPG": _jpeg,
    "JPEG": _jpeg,
    "GREY": partial(_grey, 8),
    "Y10 ": partial(_grey, 10),
    "Y16 ": partial(_grey, 16),
}
