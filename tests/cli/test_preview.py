"""From the camera's picture to the prompts and the terminal."""

import re

import numpy as np
import pytest

from shadeface.bus.guidance import PREVIEW_BYTES, Prompt
from shadeface.cli.preview import draw
from shadeface.cli.progress import showing_progress
from shadeface.vision.geometry import PORTRAIT_LANDMARKS
from shadeface.worker.views import place_of, preview_of

TERMINALS = [{"TERM": "linux"}, {"TERM": "xterm"}, {"TERM": "xterm", "COLORTERM": "truecolor"}]


@pytest.mark.parametrize("shape", [(480, 640), (540, 960), (640, 480), (37, 51)])
def test_the_preview_is_mirrored_rgb(shape):
    image = np.zeros((*shape, 3), np.uint8)
    image[:, : shape[1] // 2, 2] = 255  # red on the camera's left
    pixels = preview_of(image)
    assert (len(pixels), pixels[:3], pixels[-3:]) == (PREVIEW_BYTES, b"\0\0\0", b"\xff\0\0")


@pytest.mark.parametrize(
    ("centre", "eye_pixels", "prompt"),
    [
        ((320, 240), 65, None),
        ((320, 240), 45, Prompt.CLOSER),
        ((320, 240), 150, Prompt.FURTHER),
        ((120, 240), 65, Prompt.LEFT),  # the camera's left is the sitter's right
        ((520, 240), 65, Prompt.RIGHT),
        ((320, 400), 65, Prompt.UP),
        ((320, 80), 65, Prompt.DOWN),
    ],
)
def test_the_prompt_leads_to_the_centre(centre, eye_pixels, prompt):
    landmarks = (PORTRAIT_LANDMARKS - PORTRAIT_LANDMARKS.mean(axis=0)) * eye_pixels / 35 + centre
    assert place_of(np.zeros((480, 640, 3)), landmarks).correction() is prompt


@pytest.mark.parametrize("terminal", TERMINALS)
@pytest.mark.parametrize(("columns", "rows"), [(29, 1), (29, 40), (79, 16), (300, 100)])
def test_the_drawing_fits_and_its_guide_says_whether_the_face_is_placed(terminal, columns, rows):
    pixels = np.random.default_rng(0).bytes(PREVIEW_BYTES)
    lines = draw(pixels, True, columns, rows, terminal)
    (width,) = {len(re.sub(r"\x1b\[[\d;]*m", "", line)) for line in lines}
    assert 0 < width <= columns
    assert len(lines) <= rows
    assert lines != draw(pixels, False, columns, rows, terminal)


def test_the_console_gets_only_the_colours_and_marks_that_it_has():
    ramp = bytes(value * 256 // PREVIEW_BYTES for value in range(PREVIEW_BYTES))
    text = "".join(draw(ramp, True, 79, 20, {"TERM": "linux"}))
    assert set(re.sub(r"\x1b\[0(;[39]\d;40)?m", "", text)) == set(" ░▒█")


def test_without_a_terminal_the_prompts_are_lines(capsys):
    with showing_progress() as audience:
        audience.guide(1, 2, "Come closer.\x1b")
        audience.preview(bytes(PREVIEW_BYTES), False)
        audience.guide(2, 2, "Hold still.")
    assert capsys.readouterr().out == (
        "Pose 1 of 1: Come closer.\\x1b\nChecking the new look: Hold still.\n"
    )
