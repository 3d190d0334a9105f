"""How much longer than usual the current request may take, as the administrator allows."""

from contextvars import ContextVar
from typing import NamedTuple


class Pace(NamedTuple):
    patience: int = 1  # multiplies time-outs
    stretch: int = 1  # multiplies the challenge's times


# Set for each request, and inherited by the tasks that it starts.
PACE = ContextVar("pace", default=Pace())  # noqa: B039 (a tuple)


def allow(seconds: float) -> float:
    """A time-out that suits an ordinary machine, lengthened for this one."""
    return seconds * max(PACE.get())
