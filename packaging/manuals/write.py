"""Writes the man pages and shell completions under the folder named, such as /usr/share."""

import argparse
import sys
from importlib.metadata import version
from pathlib import Path

import shtab
from argparse_manpage.manpage import Manpage

from shadeface.cli import enroll
from shadeface.cli.main import build_parser

HERE = Path(__file__).parent
SOURCE = f"shadeface {version('shadeface')}"
COMPLETIONS = {
    "bash": "bash-completion/completions/{}",
    "fish": "fish/vendor_completions.d/{}.fish",
    # Debian's zsh does not look in /usr/share/zsh/site-functions.
    "zsh": "zsh/vendor-completions/_{}"
    if Path("/etc/debian_version").exists()
    else "zsh/site-functions/_{}",
}


def enroll_parser():
    parser = argparse.ArgumentParser(prog="shadeface-enroll", description=enroll.__doc__)
    enroll.add_arguments(parser)
    return parser


def command_page(parser, summary):
    page = Manpage(parser, format="single-commands-section")
    page.description, page.source, page.manual = summary, SOURCE, "User Commands"
    page.parse_include(HERE / "commands.include")
    return str(page).replace("POSITIONAL ARGUMENTS", "COMMANDS")


def configuration_keys():
    """Each paragraph of the example file is a comment, and then its key with the default."""
    _, *paragraphs = (HERE.parent / "shadeface.toml").read_text().strip().split("\n\n")
    for paragraph in paragraphs:
        lines = paragraph.replace("\\", r"\e").replace("-", r"\-").splitlines()
        yield from (f".TP\n\\fB{line[1:]}\\fR" for line in lines if line[1] != " ")
        yield from (rf"\&{line[2:]}" for line in lines if line[1] == " ")


def files():
    for make_parser, summary in [
        (build_parser, "face log-in that lights the face with the screen"),
        (enroll_parser, "enrol a face for face log-in"),
    ]:
        parser = make_parser()
        for shell, place in COMPLETIONS.items():
            yield place.format(parser.prog), shtab.complete(parser, shell)
        yield f"man/man1/{parser.prog}.1", command_page(parser, summary)
    for name in ("shadeface.toml.5", "pam_shadeface.8"):
        page = (HERE / name).read_text().replace("@SOURCE@", SOURCE)
        yield f"man/man{name[-1]}/{name}", page.replace("@KEYS@", "\n".join(configuration_keys()))


if __name__ == "__main__":
    for name, text in files():
        path = Path(sys.argv[1], name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
