"""Enrolment's prompts and progress: live in a terminal, and otherwise as lines."""

import asyncio
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from shadeface.bus.guidance import Audience
from shadeface.cli.running import printable

_TEXT_ROWS = 2
_MOST_ROWS = 32
_KEPT_ROWS = 6  # so that the warning stays in sight
_LEAST_SIZE = os.terminal_size((30, 14))
_BAR_CELLS = 4  # for each step
_SAVE_CURSOR, _RESTORE_CURSOR, _ERASE_RIGHT, _ERASE_BELOW = "\x1b7", "\x1b8", "\x1b[K", "\x1b[J"


@contextmanager
def showing_progress() -> Iterator[Audience]:
    if not _can_draw():
        yield _Lines()
        return
    panel = _Panel()
    try:
        yield panel
    finally:
        panel.erase()


def _can_draw() -> bool:
    columns, lines = shutil.get_terminal_size()
    return (
        sys.stdout.isatty()
        and sys.stdout.encoding.lower() == "utf-8"
        and os.environ.get("TERM", "dumb") != "dumb"
        and not os.environ.get("NO_COLOR")
        and columns >= _LEAST_SIZE.columns
        and lines >= _LEAST_SIZE.lines
    )


def _name_of(step: int, steps: int) -> str:
    return "Checking the new look" if step == steps else f"Pose {step} of {steps - 1}"


def _write(text: str) -> None:
    with suppress(OSError):  # a reader that has gone must not spoil the enrolment
        print(text, end="", flush=True)


class _Lines:
    def guide(self, step: int, steps: int, prompt: str) -> None:
        _write(f"{_name_of(step, steps)}: {printable(prompt)}\n")

    def preview(self, pixels: bytes, well_placed: bool) -> None:
        pass


class _Panel:
    """Below the cursor. It changes none of the terminal's modes, so no ending can leave one set."""

    def __init__(self) -> None:
        self._progress = self._prompt = ""
        self._preview: tuple[bytes, bool] | None = None
        self._rows = 0  # none are taken before the first signal, as polkit may want the terminal
        self._is_due = False

    def guide(self, step: int, steps: int, prompt: str) -> None:
        bar = "█" * _BAR_CELLS * (step - 1) + "░" * _BAR_CELLS * (steps - step + 1)
        self._progress, self._prompt = f"{bar} {_name_of(step, steps)}", printable(prompt)
        self._draw_soon()

    def preview(self, pixels: bytes, well_placed: bool) -> None:
        self._preview = pixels, well_placed
        self._draw_soon()

    def erase(self) -> None:
        if self._rows:
            _write(f"\x1b[0m{_RESTORE_CURSOR}{_ERASE_BELOW}")

    def _draw_soon(self) -> None:
        """After all the signals that are waiting, so that a slow terminal skips pictures."""
        if not self._is_due:
            self._is_due = True
            asyncio.get_running_loop().call_soon(self._draw)

    def _draw(self) -> None:
        self._is_due = False
        columns, lines = shutil.get_terminal_size()
        if not self._rows:
            self._rows = min(max(lines - _KEPT_ROWS, _TEXT_ROWS), _MOST_ROWS)
            _write("\n" * self._rows + f"\x1b[{self._rows}A{_SAVE_CURSOR}")
        rows = [self._progress[: columns - 1], f"\x1b[1m{self._prompt[: columns - 1]}\x1b[0m"]
        room = min(self._rows, lines - 1) - _TEXT_ROWS
        if self._preview and room > 0 and columns >= _LEAST_SIZE.columns:
            from shadeface.cli.preview import draw  # only a terminal needs Pillow

            rows += draw(*self._preview, columns - 1, room, os.environ)
        text = f"{_ERASE_RIGHT}\n".join(rows)
        _write(f"{_RESTORE_CURSOR}{text}{_ERASE_BELOW}{_RESTORE_CURSOR}")
