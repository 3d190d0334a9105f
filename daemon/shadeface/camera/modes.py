"""Choosing among a camera's formats, sizes and rates."""

import math
from collections.abc import Iterable
from typing import NamedTuple

YUV = ("YUYV", "UYVY", "NV12")
JPEG = ("MJPG", "JPEG")
GREY = ("GREY", "Y10 ", "Y16 ")
# Best first: compression smears the fine shading that is measured.
ENCODINGS = (*YUV, "BGR3", "RGB3", *JPEG, *GREY)

_SIDES = range(64, 2305)
_SLOWEST, _FASTEST = 1, 1000  # a descriptor can claim ten million frames a second
_SMOOTH_RATE = 24
_FEWEST_ROWS = 360
_MOST_QUICK_PIXELS = 848 * 480  # uncompressed frames much larger take seconds to start


class Mode(NamedTuple):
    encoding: str
    width: int
    height: int
    rate: float  # frames a second

    def __str__(self) -> str:
        return f"{self.encoding.strip()} {self.width}x{self.height} at {self.rate:.3g} fps"


WANTED = Mode("YUYV", 640, 480, 30)


def choose_mode(modes: Iterable[Mode]) -> Mode | None:
    usable = (
        m
        for m in modes
        if m.width in _SIDES and m.height in _SIDES and _SLOWEST <= m.rate <= _FASTEST
    )
    return min(usable, key=_cost, default=None)


def _cost(mode: Mode) -> tuple[float, ...]:
    pixels = mode.width * mode.height
    return (
        mode.height < _FEWEST_ROWS,
        -min(mode.rate, _SMOOTH_RATE),
        mode.encoding not in JPEG and pixels > _MOST_QUICK_PIXELS,
        abs(math.log(pixels / (WANTED.width * WANTED.height))),
        abs(round(mode.rate) - WANTED.rate),
        ENCODINGS.index(mode.encoding),
    )
