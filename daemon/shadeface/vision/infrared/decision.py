"""Every infrared threshold. Free of NumPy, because the daemon decides and the worker does not.

`python -m bench.infrared --split tuning` measures them.
"""

# Beside the colour checks, infrared may turn the owner away once in a hundred times.
JOINED = 0.48
# Alone, nothing else keeps strangers out: above every one in tuning. Nothing keeps a print out.
ALONE = 0.71
# The score is the SVM's, mixed with this share of SFace's cosine where the models are present.
APPEARANCE_SHARE = 0.8

# Frames without a flag, in shares of the face's brightest level. Those between are part lit.
LIT_LEVEL = 0.93
UNLIT_LEVEL = 0.87
# A bright pupil: its correlation with a small spot, and its light beside the skin's.
PUPIL_CORRELATION = 0.35
PUPIL_BRIGHTNESS = 0.6
# What two pupils must be worth together to overrule the face detector.
PUPIL_MERIT = 1.0
# A registration is believed when it leaves no more than this share of two frames' mismatch.
MISMATCH_LEFT = 0.75


def infrared_passes(score: float | None, *, alone: bool) -> bool:
    """No face is a refusal, or covering the infrared camera would switch its check off."""
    return score is not None and score >= (ALONE if alone else JOINED)
