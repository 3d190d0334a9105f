"""What the poses of one look must satisfy, in colour and in infrared."""

from collections.abc import Iterable
from itertools import combinations

from shadeface.errors import EnrolmentRefusedError, MalformedInputError
from shadeface.reasons import Reason
from shadeface.vision.arrays import Floats
from shadeface.vision.decision import MAX_POSES, SAME_PERSON


def check_pose_count(count: int) -> None:
    if not 1 <= count <= MAX_POSES:
        raise MalformedInputError(f"a look has 1 to {MAX_POSES} poses, not {count}")


def check_one_person(embeddings: Iterable[Floats]) -> None:
    """Those made without the models are all zeros, and tell nothing."""
    known = [embedding for embedding in embeddings if embedding.any()]
    if any(one @ other < SAME_PERSON for one, other in combinations(known, 2)):
        raise EnrolmentRefusedError(Reason.STRANGER)
