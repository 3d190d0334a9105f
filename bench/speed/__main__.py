"""Measures speed and memory, and prints each figure beside its target."""

import argparse
import sys

import cv2

from bench.data import MODELS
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
    print("| What | Measured | Target | Ratio | |\n|---|---|---|---|---|")
    for row in rows:
        for figure in ROWS[row](rounds):
            print("| " + " | ".join(figure.cells()) + " |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m bench.speed", description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"default: {' '.join(ROWS)}")
    parser.add_argument("--rounds", type=int, default=ROUNDS, help="default: %(default)s")
    args = parser.parse_args()
    if unknown := [row for row in args.rows if row not in ROWS]:
        parser.error(f"there is no row {unknown[0]!r}; choose from {', '.join(ROWS)}")
    if args.rounds < 1:
        parser.error("--rounds must be 1 or more")
    if not MODELS.exists():
        sys.exit(f"it needs the models in {MODELS}, which `make bench` fetches")
    main(args.rows or ROWS, args.rounds)
