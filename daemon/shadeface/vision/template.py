"""What is kept of an enrolment, and its bytes (docs/recognition.md has the layout)."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from shadeface.errors import MalformedInputError
from shadeface.vision.arrays import Floats
from shadeface.vision.decision import MAX_POSES
from shadeface.vision.geometry import SIDE
from shadeface.vision.sface import EMBEDDING_SIZE

_HEADER = b"shadeface look 1\n"
_POSE = np.dtype(
    [
        ("texture", "<f2", (SIDE, SIDE)),
        ("tilt", "<f2", (SIDE, SIDE, 2)),
        ("clear", "u1", (SIDE, SIDE)),
        ("embedding", "<f2", (EMBEDDING_SIZE,)),
    ]
)


@dataclass(frozen=True)
class Pose:
    """The maps that `Shading` names alike. The embedding is all zeros without the models."""

    texture: Floats
    tilt: Floats
    clear: Floats
    embedding: Floats


@dataclass(frozen=True)
class Look:
    poses: tuple[Pose, ...]

    def to_bytes(self) -> bytes:
        records = [(p.texture, p.tilt, p.clear, p.embedding) for p in self.poses]
        return _HEADER + np.array(records, _POSE).tobytes()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        if not data.startswith(_HEADER):
            raise MalformedInputError("the template is not in a format that this release knows")
        count, rest = divmod(len(data) - len(_HEADER), _POSE.itemsize)
        if rest or not 1 <= count <= MAX_POSES:
            raise MalformedInputError(f"the template must hold 1 to {MAX_POSES} whole poses")
        poses = [
            [part.astype(np.float32) for part in record]
            for record in np.frombuffer(data, _POSE, offset=len(_HEADER))
        ]
        if not all((abs(part) <= 1).all() for parts in poses for part in parts):
            raise MalformedInputError("the template holds values outside -1 to 1")
        return cls(tuple(Pose(*parts) for parts in poses))
