"""The camera's preview and the face guide, as lines of text for a terminal."""

import math
from collections.abc import Callable, Mapping

from PIL import Image, ImageOps

from shadeface.bus.guidance import (
    GUIDE_HALF_HEIGHT,
    GUIDE_HALF_WIDTH,
    PREVIEW_HEIGHT,
    PREVIEW_WIDTH,
)

Colour = tuple[int, int, int]
RESET = "\x1b[0m"
# The Linux console has 16 colours, and some of its fonts have no half blocks.
_SHADES = [(37, " "), (90, "░"), (37, "░"), (37, "▒"), (97, "▒"), (37, "█"), (97, "█")]
_GREEN, _YELLOW = 2, 3


def draw(
    pixels: bytes, well_placed: bool, columns: int, rows: int, environment: Mapping[str, str]
) -> list[str]:
    """As large as fits. A cell is taken to be twice as tall as it is wide."""
    rows = min(rows, PREVIEW_HEIGHT // 2, columns * PREVIEW_HEIGHT // (2 * PREVIEW_WIDTH))
    columns = 2 * rows * PREVIEW_WIDTH // PREVIEW_HEIGHT
    image = Image.frombytes("RGB", (PREVIEW_WIDTH, PREVIEW_HEIGHT), pixels)
    guide = _GREEN if well_placed else _YELLOW
    if environment.get("TERM") == "linux":
        return _in_shades(image, columns, rows, guide)
    true_colour = environment.get("COLORTERM") in ("truecolor", "24bit")
    return _in_half_blocks(image, columns, rows, guide, _true if true_colour else _grey)


def _in_half_blocks(
    image: Image.Image, columns: int, rows: int, guide: int, code: Callable[[Colour], str]
) -> list[str]:
    data = image.resize((columns, 2 * rows), Image.Resampling.BOX).tobytes()
    oval = _oval(columns, 2 * rows)

    def ink(x: int, y: int) -> str:
        red, green, blue = data[3 * (y * columns + x) :][:3]
        return f"5;{guide + 8}" if (x, y) in oval else code((red, green, blue))

    return [
        "".join(f"\x1b[38;{ink(x, y)};48;{ink(x, y + 1)}m▀" for x in range(columns)) + RESET
        for y in range(0, 2 * rows, 2)
    ]


def _in_shades(image: Image.Image, columns: int, rows: int, guide: int) -> list[str]:
    small = image.convert("L").resize((columns, rows), Image.Resampling.BOX)
    data, oval = ImageOps.autocontrast(small, cutoff=(1, 10)).tobytes(), _oval(columns, rows)

    def cell(x: int, y: int) -> str:
        shade = _SHADES[data[y * columns + x] * len(_SHADES) // 256]
        ink, mark = (90 + guide, "█") if (x, y) in oval else shade
        return f"\x1b[0;{ink};40m{mark}"

    return ["".join(cell(x, y) for x in range(columns)) + RESET for y in range(rows)]


def _oval(width: int, height: int) -> set[tuple[int, int]]:
    """The guide's cells, in a grid that covers the preview."""
    across, points = GUIDE_HALF_WIDTH * PREVIEW_HEIGHT / PREVIEW_WIDTH, 4 * width
    return {
        (
            int(width * (0.5 + across * math.cos(turn))),
            int(height * (0.5 + GUIDE_HALF_HEIGHT * math.sin(turn))),
        )
        for turn in (math.tau * (point + 0.5) / points for point in range(points))
    }


def _true(colour: Colour) -> str:
    return "2;{};{};{}".format(*colour)


def _grey(colour: Colour) -> str:
    """The 256-colour palette has 24 greys, but too few shades of skin."""
    red, green, blue = colour
    return f"5;{232 + (77 * red + 150 * green + 29 * blue) * 24 // 65536}"
