"""Did this challenge light the face, now?

The face's brightness and its left-right balance are fitted to the challenge, and in just the same
way to thousands of decoys drawn like it. Frames made without knowing the challenge favour it no
more than any decoy, so the chance that it fits best is one in their number.
"""

from dataclasses import dataclass
from functools import cache, cached_property
from importlib.resources import files
from itertools import chain

import numpy as np

from shadeface.light.draw import TICKS_PER_SECOND
from shadeface.vision.arrays import Floats
from shadeface.vision.geometry import coordinates, oval
from shadeface.vision.schedule import LAGS, Timings, drift, remover
from shadeface.vision.tracking import MARGIN, Track

_ROUGH = Timings(1 / 50, [(0.03, 0.015)])
_FINE = Timings(1 / 120, [(0.012, 0.0), (0.03, 0.0), (0.06, 0.0), (0.025, 0.025), (0.03, 0.06)])
# How much of the background's change the face shares; the unknown tone curve keeps it from 1.
_ROUGH_SHARES = np.array([0, 0.7, 1.1])
_FINE_SHARES = np.array([0, *np.arange(0.4, 1.55, 0.1)])
_BATCHES = 8  # all the decoys at once would take 15 MB more
_FINALISTS = 48
_WORTH_RANKING = 0.4
_TOP_GAIN = 0.03  # the top of the screen is nearer the face than the bottom
_MISFIT = (0.01, 0.02)  # what even the true challenge leaves unexplained, in each signal


@dataclass(frozen=True)
class Response:
    lead: float  # log fit of the challenge less that of the best decoy
    fit: float  # the share of the two signals that the challenge explains
    swing: float  # how much the face's brightness changed, beyond the background's
    weights: Floats  # frames x ticks, at the timing that fits best
    surround_share: float


def face_weights(track: Track) -> Floats:
    """Side x side of the crop, summing to 1. Blinks and glare count for little."""
    variance = track.crops.var(axis=0)
    inside = np.pad(oval(), MARGIN)
    weights = inside / (variance + 2 * np.median(variance[inside > 0.5]) + 1e-12)
    return np.asarray(weights / weights.sum())


def measure_response(track: Track, signals: Floats, *, against_decoys: bool = True) -> Response:
    brightness, balance, surround = _observe(track)
    ticks = min(signals.shape[1], int((track.times[-1] - 2 * LAGS[0]) * TICKS_PER_SECOND) + 1)
    shown = _felt(signals[:, None, :ticks])

    def variants(shares: Floats) -> Floats:
        return np.asarray(brightness[:, None] / surround[:, None] ** shares)

    def fitter(timings: Timings, shares: Floats) -> _Fitter:
        return _Fitter(timings.weights(track.times, ticks), track.times, variants(shares), balance)

    fine = fitter(_FINE, _FINE_SHARES)
    whole, sideways = fine.whole.unexplained(shown[0]), fine.sideways.unexplained(shown[1])
    scores = fine.scores(shown)[:, 0]
    timing = int(scores.argmax())
    share = int(whole[timing].argmin())
    fit = 1 - float(whole[timing, share, 0] + sideways[timing, 0, 0]) / 2

    lead = 0.0
    if against_decoys and fit > _WORTH_RANKING:
        decoys, sieve = _decoys(ticks), fitter(_ROUGH, _ROUGH_SHARES)
        batches = chain([shown], map(_felt_halves, np.array_split(decoys, _BATCHES, axis=1)))
        rough = np.concatenate([sieve.scores(batch).max(axis=0) for batch in batches])
        finalists = np.argpartition(-rough, _FINALISTS)[:_FINALISTS]
        rivals = _felt_halves(decoys[:, finalists[finalists != 0] - 1])
        lead = float(scores[timing] - fine.scores(rivals).max())
        if 0 not in finalists:
            lead = min(lead, 0.0)
    return Response(
        lead=lead,
        fit=fit,
        swing=float((remover(drift(track.times)) @ variants(_FINE_SHARES)).std(axis=0).min()),
        weights=fine.weights[timing].copy(),
        surround_share=float(_FINE_SHARES[share]),
    )


def _felt(signals: Floats) -> Floats:
    return np.stack([signals[0] + np.float32(_TOP_GAIN) * signals[2], signals[1]])


def _felt_halves(halves: Floats) -> Floats:
    return _felt(halves * np.float32(0.5))


@cache
def decoy_signals() -> Floats:
    """In halves, a byte each."""
    with (files(__package__) / "decoys.npz").open("rb") as file:
        return np.asarray(np.load(file)["halves"])


def _decoys(ticks: int) -> Floats:
    """They repeat under a challenge that outlasts them."""
    decoys = decoy_signals()
    if ticks <= decoys.shape[2]:
        return decoys[..., :ticks]
    return decoys.take(range(ticks), axis=2, mode="wrap")


def _observe(track: Track) -> tuple[Floats, Floats, Floats]:
    """For each frame: the face's brightness, its left-right balance, and the background's gain."""
    weights = face_weights(track)
    light = weights * track.crops.mean(axis=0) + 1e-15
    by_row = light.sum(axis=1)
    across, _ = coordinates(len(weights))
    # Balanced within each row, because flicker and a rolling shutter treat the rows differently.
    lever = across - ((light * across).sum(axis=1) / by_row)[:, None]
    moments = np.reshape([weights, weights * lever], (2, -1))
    brightness, balance = moments @ track.crops.reshape(len(track.times), -1).T / light.sum()
    return brightness, balance, track.surround @ by_row / light.sum()


class _Regression:
    """Observations (frames x variants) against one signal, at each timing."""

    def __init__(self, weights: Floats, observed: Floats, nuisance: Floats) -> None:
        steady = remover(nuisance)
        desktop = (1 - weights.sum(axis=2)) @ steady
        desktop /= np.linalg.norm(desktop, axis=1, keepdims=True) + 1e-6
        self._remover, self._desktop = steady.astype(np.float32), desktop.astype(np.float32)
        self._weights = weights
        seen = self._clean((steady @ observed).astype(np.float32))
        seen /= np.linalg.norm(seen, axis=1).max(axis=0) + np.float32(1e-12)
        self._seen = np.ascontiguousarray(seen.swapaxes(1, 2))
        self._energy = (self._seen**2).sum(axis=2, keepdims=True)

    def _clean(self, columns: Floats) -> Floats:
        """Timings x frames x columns, less what the nuisance and the desktop could give."""
        columns = self._remover @ columns
        return np.asarray(columns - self._desktop[..., None] * (self._desktop[:, None] @ columns))

    @cached_property
    def _clean_weights(self) -> Floats:
        return self._clean(self._weights)

    def unexplained(self, signals: Floats) -> Floats:
        """Timings x variants x signals: the share of the observation that is left."""
        count, ticks = signals.shape
        if count < ticks:  # the narrower is the cheaper to clean
            expected = self._clean(np.tensordot(self._weights, signals.T, 1))
        else:
            expected = np.tensordot(self._clean_weights, signals.T, 1)
        # Only a positive gain counts: a face does not darken under more light.
        agreement = np.maximum(self._seen @ expected, 0)
        size = np.einsum("ltn,ltn->ln", expected, expected)[:, None] + np.float32(1e-4)
        return np.asarray(np.maximum(self._energy - agreement**2 / size, 0))


class _Fitter:
    def __init__(self, weights: Floats, times: Floats, brightness: Floats, balance: Floats) -> None:
        self.weights = weights
        steady = drift(times)
        self.whole = _Regression(weights, brightness, steady)
        self.sideways = _Regression(
            weights, balance[:, None], np.column_stack([steady, brightness[:, [0, -1]]])
        )

    def scores(self, candidates: Floats) -> Floats:
        """Timings x candidates: the log fit."""
        whole = self.whole.unexplained(candidates[0]).min(axis=1)
        sideways = self.sideways.unexplained(candidates[1])[:, 0]
        return np.asarray(-np.log((whole + _MISFIT[0]) * (sideways + _MISFIT[1])))
