from dataclasses import replace

import pytest

from shadeface.vision.alignment import Aligner
from shadeface.vision.decision import SHADE, SHADE_ALONE
from shadeface.vision.enrolment import sight
from shadeface.vision.shade import measure_shade
from tests.support.filming import ENROLMENT, OWNER, STRANGER, VERIFY, frames_of, look_of, models_in


def shade_under_glare(sitting, rows):
    models = models_in(None)
    seen = sight(VERIFY, frames_of(sitting), models).pose
    enrolled = Aligner(seen.texture).overlay(look_of(ENROLMENT, models))
    clear = seen.clear.copy()
    clear[:rows] = 0
    return measure_shade(replace(seen, clear=clear), enrolled, 1)


@pytest.mark.parametrize("rows", [0, 20])
def test_the_owner_is_told_from_a_stranger_with_glare_on_the_eyes(rows):
    assert shade_under_glare(OWNER, rows) > SHADE_ALONE > shade_under_glare(STRANGER, rows)


@pytest.mark.parametrize("rows", [40, 58, 64])
def test_a_stranger_gains_nothing_by_hiding_the_face(rows):
    assert shade_under_glare(STRANGER, rows) < SHADE
