"""A tracked face under a challenge, and the evidence that it gives against a user's looks."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from shadeface.vision.alignment import Aligner
from shadeface.vision.arrays import Floats
from shadeface.vision.decision import APPEARANCE, Scores, identity_checks
from shadeface.vision.faces import mean_embedding
from shadeface.vision.relief import expected_tilt, measure_relief
from shadeface.vision.response import Response, measure_response
from shadeface.vision.sface import EMBEDDING_SIZE
from shadeface.vision.shade import measure_shade
from shadeface.vision.shading import Shading, separate_shading
from shadeface.vision.template import Look, Pose
from shadeface.vision.tracking import Track


@dataclass(frozen=True)
class Sighting:
    track: Track
    response: Response
    shading: Shading

    @classmethod
    def of(cls, track: Track, signals: Floats, *, against_decoys: bool = True) -> Self:
        response = measure_response(track, signals, against_decoys=against_decoys)
        return cls(track, response, separate_shading(track, signals, response))

    @cached_property
    def pose(self) -> Pose:
        embedding = self.track.embedding
        if embedding is None:
            embedding = np.zeros(EMBEDDING_SIZE, np.float32)
        return Pose(self.shading.texture, self.shading.tilt, self.shading.clear, embedding)

    @cached_property
    def _aligner(self) -> Aligner:
        return Aligner(self.pose.texture)

    def appearance(self, look: Look) -> float | None:
        if self.track.embedding is None:
            return None
        return float(self.track.embedding @ mean_embedding(p.embedding for p in look.poses))

    def score_best(self, looks: Sequence[Look]) -> Scores:
        """Every score comes from one look, so that none can borrow from another."""
        return max(self._candidates(looks), key=lambda scores: scores.likeness)

    def _candidates(self, looks: Sequence[Look]) -> Iterator[Scores]:
        """Liveness has no say in which look is used, so more looks give a print no more tries."""
        if self.track.embedding is None:
            yield from map(self.score, looks)
            return
        nearest, *others = sorted(looks, key=lambda look: -(self.appearance(look) or 0))
        yield (scores := self.score(nearest))
        if all(identity_checks(scores).values()):
            return
        if others and (self.appearance(others[0]) or 0) >= APPEARANCE:
            yield self.score(others[0])

    def score(self, look: Look) -> Scores:
        enrolled = self._aligner.overlay(look)
        whole, outer = measure_relief(self.shading, expected_tilt(enrolled), enrolled.clear)
        return Scores(
            response=self.response.lead,
            response_fit=self.response.fit,
            swing=self.response.swing,
            strength=self.shading.strength,
            relief=whole.share,
            relief_error=whole.error,
            outer_relief=outer.share,
            outer_relief_error=outer.error,
            shade=measure_shade(self.pose, enrolled, 1 / (1 + (whole.error / 0.1) ** 2)),
            appearance=self.appearance(look),
            eye_span=self.track.eye_span,
            speed=self.track.speed,
            lost=self.track.lost,
        )
