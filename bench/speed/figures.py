"""A measurement beside its target."""

from typing import NamedTuple


class Figure(NamedTuple):
    what: str
    value: float
    unit: str
    target: float | None = None  # the most that is allowed; None for a figure that only explains

    def cells(self):
        if self.target is None:
            return self.what, self._amount(self.value), "", "", ""
        ratio = f"{self.value / self.target:.2f}" if self.target else ""
        verdict = "met" if self.value <= self.target else "MISSED"
        return self.what, self._amount(self.value), self._amount(self.target), ratio, verdict

    def _amount(self, value):
        return f"{float(f'{value:.3g}'):g} {self.unit}".strip()


def milliseconds(what, seconds, target=None):
    return Figure(what, 1000 * seconds, "ms", target and 1000 * target)
