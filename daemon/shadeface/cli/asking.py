"""Talking with whoever is at the terminal."""

import shutil
import textwrap

from shadeface.cli.running import printable
from shadeface.errors import ShadefaceError

_WIDEST = 100


def say(text: str, first: str = "") -> None:
    """A paragraph, which hangs from `first`."""
    wrapped = textwrap.fill(
        printable(text),
        max(min(shutil.get_terminal_size().columns - 1, _WIDEST), len(first) + 20),
        initial_indent=first,
        subsequent_indent=" " * len(first),
        break_long_words=False,
        break_on_hyphens=False,
    )
    print(wrapped, flush=True)


def agrees(question: str, default: bool) -> bool:
    answers = {"": default, "y": True, "yes": True, "n": False, "no": False}
    try:
        while True:
            answer = input(f"{question} [{'Y/n' if default else 'y/N'}] ").strip().lower()
            if answer in answers:
                return answers[answer]
    except KeyboardInterrupt:
        print()
        raise
    except EOFError:
        print()
        raise ShadefaceError("there was no answer; with --yes, nothing is asked") from None
