"""What a scan found on the way to its verdict, and how much of it a caller may learn."""

from dataclasses import asdict, dataclass

from shadeface.vision.decision import Evidence, checks

# Of the room and the sitter. No template enters them, so they cannot guide a forger.
_OPEN_FIGURES = ("strength", "eye_span", "speed")


@dataclass
class Report:
    wants_picture: bool = False
    evidence: Evidence | None = None  # the last that was judged
    level: float | None = None  # the face's highlights under the brightest stripe
    infrared_passed: bool | None = None
    infrared_score: float | None = None
    picture: bytes = b""

    def checks(self) -> dict[str, bool]:
        """Those that were made."""
        made = {}
        if self.evidence and self.evidence.scores:
            made = checks(self.evidence.scores, final=self.evidence.final)
        if self.infrared_passed is not None:
            made["infrared"] = self.infrared_passed
        return made

    def figures(self, *, for_root: bool) -> dict[str, float]:
        scores = asdict(self.evidence.scores) if self.evidence and self.evidence.scores else {}
        if for_root:
            scores["infrared"] = self.infrared_score
        else:
            scores = {name: scores.get(name) for name in _OPEN_FIGURES}
        scores["level"] = self.level
        return {name: value for name, value in scores.items() if value is not None}
