"""What is kept of an infrared enrolment: two unit vectors (docs/infrared.md has the layout)."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from shadeface.errors import MalformedInputError
from shadeface.vision.arrays import Floats
from shadeface.vision.infrared.decision import APPEARANCE_SHARE
from shadeface.vision.infrared.subspace import DISCRIMINANTS, cohort
from shadeface.vision.sface import EMBEDDING_SIZE

_VERSION = 1
_NUMBER = np.dtype("<f2")


def fuse(margin: Floats | float, cosine: Floats) -> Floats:
    return np.asarray(margin + APPEARANCE_SHARE * (cosine - margin))


@dataclass(frozen=True)
class Template:
    normal: Floats  # the SVM's
    embedding: Floats  # SFace's; all zeros without the models

    def score(self, features: Floats, embedding: Floats | None) -> float:
        """From -1 to 1. `features` are crops x discriminants, and the best-placed crop counts."""
        margin = float((features @ self.normal).max())
        return margin if embedding is None else float(fuse(margin, embedding @ self.embedding))

    def to_bytes(self) -> bytes:
        return _header() + np.concatenate([self.normal, self.embedding]).astype(_NUMBER).tobytes()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        if not data.startswith(_header()):
            raise MalformedInputError(
                "the infrared template is not in a format that this release knows; enrol again"
            )
        body, size = data[len(_header()) :], (DISCRIMINANTS + EMBEDDING_SIZE) * _NUMBER.itemsize
        if len(body) != size:
            raise MalformedInputError(f"the infrared template holds {len(body)} bytes, not {size}")
        numbers = np.frombuffer(body, _NUMBER)
        if np.isfinite(numbers).all():
            vectors = np.split(numbers.astype(np.float32), [DISCRIMINANTS])
            if all(np.linalg.norm(vector) < 1.01 for vector in vectors):
                return cls(*vectors)
        raise MalformedInputError("the infrared template holds a vector that is not of unit length")


def _header() -> bytes:
    """A normal means nothing in another subspace, so the header names the table too."""
    return f"shadeface infrared {_VERSION} {cohort().checksum:08x}\n".encode()
