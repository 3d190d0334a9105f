"""The speed table still runs. Its figures depend on the machine, so none is judged here."""

import math

import pytest

from bench.speed import rig, scans, table
from bench.speed.figures import Figure


@pytest.mark.parametrize("row", ["unlock", "aside", "commands", "contourlet"])
def test_a_row_gives_figures_and_targets(models_dir, monkeypatch, row):
    monkeypatch.setattr(rig, "CONFIGURATION", "patience = 20")
    monkeypatch.setattr(scans, "ROOMS", [150])
    monkeypatch.setattr(scans, "_baseline", lambda _rig: 1)  # dlib is not among the tests' packages
    figures = list(table.ROWS[row](1))
    assert all(math.isfinite(figure.value) for figure in figures)
    judged = [figure for figure in figures if figure.target]
    assert judged
    assert all(figure.value > 0 for figure in judged)


@pytest.mark.parametrize(
    ("value", "target", "cells"),
    [
        (1234.5, 700, ("1230 ms", "700 ms", "1.76", "MISSED")),
        (7, 10, ("7 ms", "10 ms", "0.70", "met")),
        (1, 0, ("1 ms", "0 ms", "", "MISSED")),
        (5, None, ("5 ms", "", "", "")),
    ],
)
def test_a_figure_is_shown_beside_its_target(value, target, cells):
    assert Figure("what", value, "ms", target).cells() == ("what", *cells)
