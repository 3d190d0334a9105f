"""Fetch the face detector (YuNet) and the face embedder (SFace), and check their hashes."""

import argparse
from pathlib import Path

from shadeface.cli.running import printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--from", dest="source", type=Path, metavar="DIR", help="copy from here")
    source.add_argument("--hub", metavar="URL", help="a mirror of Hugging Face")
    parser.add_argument(
        "--to",
        type=Path,
        metavar="DIR",
        help="default: the daemon's folder for root, otherwise ~/.local/share/shadeface/models",
    )


def run(args: argparse.Namespace) -> int:
    from shadeface import models

    folder = args.to or models.own_folder()
    models.install(folder, args.source, args.hub or models.HUB)
    print(printable(f"The models are in {folder}, and their hashes are right."))
    return 0
