"""Measures speed and memory, and prints each figure beside its target."""

import argparse
import sys

from bench.data import MODELS
from bench.speed.table import ROUNDS, ROWS, main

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
