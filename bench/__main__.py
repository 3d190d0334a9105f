"""Measures accuracy and speed. docs/accuracy.md and docs/performance.md explain the figures."""

import argparse
import sys
from importlib import import_module

from bench.data import DATA, MODELS

_PARTS = ["speed", "contourlet", "paper", "lfw", "accuracy"]


def main():
    parser = argparse.ArgumentParser(prog="python -m bench", description=__doc__)
    parser.add_argument("part", nargs="?", choices=_PARTS, help="default: all of them")
    parser.add_argument("--split", choices=["held-out", "tuning"], default="held-out")
    parser.add_argument(
        "--rejudge", action="store_true", help="apply today's thresholds to the last run's evidence"
    )
    args = parser.parse_args()
    for part in [args.part] if args.part else _PARTS:
        needs = {"contourlet": [], "speed": [MODELS]}.get(part, [DATA, MODELS])
        if missing := [str(path) for path in needs if not path.exists()]:
            sys.exit(f"{part} needs {' and '.join(missing)} (see docs/accuracy.md)")
        options = (args.split, args.rejudge) if part == "accuracy" else ()
        import_module("bench.speed.table" if part == "speed" else f"bench.{part}").main(*options)


if __name__ == "__main__":
    main()
