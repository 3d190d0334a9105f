"""Every row of the table in docs/performance.md."""

import compileall

import cv2

from bench.data import ROOT
from bench.speed import offline, resting, scans

ROWS = {
    row.__name__: row
    for row in (
        *(scans.unlock, scans.cold, offline.contourlet, resting.aside, resting.idle, scans.peak),
        *(resting.commands, scans.enrol, scans.scale, offline.compare),
    )
}
ROUNDS = 10


def main(rows=ROWS, rounds=ROUNDS):
    cv2.setNumThreads(1)
    for folder in ("daemon/shadeface", "bench", "tests/support"):  # as an installation does
        compileall.compile_dir(ROOT / folder, quiet=1)
    print("| What | Measured | Target | Ratio | |\n|---|---|---|---|---|")
    for row in rows:
        for figure in ROWS[row](rounds):
            print("| " + " | ".join(figure.cells()) + " |", flush=True)
