"""From evidence to a verdict. Free of NumPy, because the daemon decides and the worker does not.

Every threshold is here. `python -m bench accuracy --split tuning` measures them.
"""

from dataclasses import asdict, dataclass, replace
from dataclasses import fields as dataclass_fields
from typing import Any, Self

from shadeface import fields
from shadeface.errors import MalformedInputError
from shadeface.reasons import Reason

# response: the challenge must fit better than every decoy, and by more the worse it fits.
RESPONSE_LEAD = 0.6
RESPONSE_FIT = 0.6
FAINT_RESPONSE_FIT = 0.42  # where the stripes give less than FAINT of the light
FAINT = 0.1
# relief: more depth than any print shows, by this many standard errors.
PRINT_DEPTH = 0.3
RELIEF_ERRORS = 1.8
OUTER_PRINT_DEPTH = 0.2
OUTER_RELIEF_ERRORS = 0.8
# With errors larger than these, chance alone could pass.
WORST_RELIEF_ERROR = 0.35
WORST_OUTER_RELIEF_ERROR = 0.55
# Noise falls as the stripes gain strength. An error above both of these comes from gloss instead.
GLOSS_ERROR = 0.15
GLOSS_ERROR_TIMES_STRENGTH = 0.02
# Those margins are wider before the last checkpoint, since every chance adds to the risk.
EARLY_CAUTION = 1.5
# shade and appearance. The nearer appearance is to its floor, the more shade must show.
APPEARANCE = 0.5
SHADE = 0.05
SHADE_WEIGHT = 0.45
LIKENESS = 0.905  # just above the likest stranger among all the people of the evaluation
SHADE_ALONE = 0.58
SHADE_VISIBLE = 0.5  # the least share of the face, free of glare, on which shade is measured
# Enrolment: the poses of one look, and how well a capture must follow its challenge.
MAX_POSES = 5
SAME_PERSON = 0.35
ENROLMENT_FIT = 0.5
ENROLMENT_DEPTH = 0.1

# These only end a hopeless scan early, or choose the advice. None can admit anyone.
_EMPTY_CHAIR = 0.7  # seconds, by which the tracker has looked twice
_SURELY_PAPER = 0.18
_SURELY_FLAT = 0.25
_WELL_MEASURED = 0.07
_SURELY_STRANGE = 0.3
_STRIPES_SEEN = 0.004
_FAR = 52  # pixels between the eyes in 480 rows: about 70 cm
_RESTLESS = 0.3  # eye spans a second
_OFTEN_LOST = 0.2


@dataclass(frozen=True)
class Scores:
    """docs/recognition.md explains each."""

    response: float
    response_fit: float
    swing: float
    strength: float
    relief: float
    relief_error: float
    outer_relief: float
    outer_relief_error: float
    shade: float
    appearance: float | None
    eye_span: float
    speed: float
    lost: float

    @property
    def likeness(self) -> float:
        return (self.appearance or 0.0) + SHADE_WEIGHT * self.shade


@dataclass(frozen=True)
class Evidence:
    time: float  # of the last frame that it rests on
    final: bool  # no more will come
    scores: Scores | None  # None when no face could be followed
    saw_face: bool

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, record: object) -> Self:
        where = "the evidence"
        final, saw_face, scores = (
            fields.field(record, key, where) for key in ("final", "saw_face", "scores")
        )
        if not isinstance(final, bool) or not isinstance(saw_face, bool):
            raise MalformedInputError(f'"final" and "saw_face" of {where} must be true or false')
        time = fields.number(record, "time", where, -1e6, 1e6)
        return cls(time, final, None if scores is None else _read_scores(scores), saw_face)


def _read_scores(record: object) -> Scores:
    absent = {"appearance"} if fields.field(record, "appearance", "the scores") is None else set()
    values: dict[str, Any] = {
        key: None if key in absent else fields.number(record, key, "the scores", -1e12, 1e12)
        for key in (entry.name for entry in dataclass_fields(Scores))
    }
    return Scores(**values)


def checks(scores: Scores, *, final: bool) -> dict[str, bool]:
    """Whether each check passed. Appearance is left out when there are no models."""
    caution = 1.0 if final else EARLY_CAUTION
    lead = caution * RESPONSE_LEAD * max(1 - scores.response_fit, 0.01)
    whole = scores.relief - caution * RELIEF_ERRORS * scores.relief_error
    outer = scores.outer_relief - caution * OUTER_RELIEF_ERRORS * scores.outer_relief_error
    fit = FAINT_RESPONSE_FIT if scores.strength <= FAINT else RESPONSE_FIT
    return identity_checks(scores) | {
        "response": scores.response > lead and scores.response_fit >= fit,
        "relief": whole > PRINT_DEPTH
        and outer > OUTER_PRINT_DEPTH
        and scores.relief_error < WORST_RELIEF_ERROR
        and scores.outer_relief_error < WORST_OUTER_RELIEF_ERROR
        and not _is_glossy(scores),
    }


def identity_checks(scores: Scores) -> dict[str, bool]:
    if scores.appearance is None:
        return {"shade": scores.shade >= SHADE_ALONE}
    return {
        "shade": scores.shade >= SHADE and scores.likeness >= LIKENESS,
        "appearance": scores.appearance >= APPEARANCE,
    }


def decide(evidence: Evidence, *, appearance_required: bool) -> Reason | None:
    """The verdict, or None to keep looking."""
    scores = evidence.scores
    if scores is None:
        if evidence.saw_face:
            return Reason.HOLD_STILL if evidence.final else None
        return Reason.NO_FACE if evidence.final or evidence.time > _EMPTY_CHAIR else None
    if appearance_required and scores.appearance is None:
        return Reason.STRANGER
    passed = checks(scores, final=evidence.final)
    if all(passed.values()):
        return Reason.MATCH
    if evidence.final:
        return _why_not(scores, passed)
    if passed["response"] and scores.relief + 4 * scores.relief_error < _SURELY_PAPER:
        return _why_not(scores, passed)
    if passed["response"] and passed["relief"] and _is_surely_strange(scores):
        return Reason.STRANGER
    return None


def enrolment_fault(scores: Scores) -> Reason | None:
    """Why a capture, scored against an average head, must not be enrolled."""
    passed = {
        "response": scores.response_fit >= ENROLMENT_FIT,
        "relief": scores.relief > max(ENROLMENT_DEPTH, 2.5 * scores.relief_error),
    }
    if all(passed.values()):
        return None
    return _why_not(replace(scores, appearance=None), passed | {"relief": False})


def _why_not(scores: Scores, passed: dict[str, bool]) -> Reason:
    restless = scores.lost > _OFTEN_LOST or scores.speed > _RESTLESS
    faint = Reason.TOO_FAR if scores.eye_span < _FAR else Reason.TOO_BRIGHT
    unsure = Reason.HOLD_STILL if restless else faint
    if not passed["response"]:
        if restless or (scores.response > 0 and scores.strength <= FAINT):
            return unsure
        return Reason.SCREEN_HIDDEN if scores.swing < _STRIPES_SEEN else Reason.WRONG_LIGHT
    # Someone else's relief fits the owner's badly, but it is not flat.
    solid = scores.relief - RELIEF_ERRORS * scores.relief_error > _SURELY_PAPER
    if passed["relief"] or _is_surely_strange(scores) or (solid and not passed.get("shade", True)):
        return Reason.STRANGER
    deepest = min(
        scores.relief + 2 * scores.relief_error,
        scores.outer_relief + 2 * scores.outer_relief_error,
    )
    plain = scores.relief_error < _WELL_MEASURED or _is_glossy(scores)
    if deepest < _SURELY_FLAT or (plain and not restless):
        return Reason.FLAT
    return unsure


def _is_glossy(scores: Scores) -> bool:
    error = scores.relief_error
    return error >= GLOSS_ERROR and error * scores.strength >= GLOSS_ERROR_TIMES_STRENGTH


def _is_surely_strange(scores: Scores) -> bool:
    return scores.appearance is not None and scores.appearance < _SURELY_STRANGE
