"""The rows that need no daemon: the filter bank, and `shadeface compare`."""

import tempfile
from itertools import cycle, islice
from pathlib import Path

from bench import contourlet as filter_bank
from bench.data import MODELS
from bench.speed import owner, usage
from bench.speed.figures import Figure, milliseconds
from bench.speed.resting import SHADEFACE
from shadeface.light.draw import Purpose
from shadeface.vision.recording import write_recording


def contourlet(_rounds):
    fft, fastest, portable = filter_bank.measure((47, 128, 128), (0, 2))
    yield milliseconds("Contourlets of 47 images of 128 x 128", fastest, fft)
    yield milliseconds("- without AVX2", portable, fft)


def compare(rounds):
    few, many = rounds, 10 * rounds**2
    with tempfile.TemporaryDirectory(prefix="shadeface-") as name:
        enrolled, *probes = (Path(name, str(number)) for number in range(1 + few))
        write_recording(enrolled, *owner.filmed(owner.ENROLMENT, Purpose.ENROLL))
        for seed, probe in enumerate(probes):
            write_recording(probe, *owner.filmed(owner.sitting(seed=seed), Purpose.VERIFY))
        command = [*SHADEFACE, "compare", "--enrolled", enrolled, "--models", MODELS, "--json"]
        (start, _), (short, low), (long, high) = (
            usage.peak_of([*command, *islice(cycle(probes), count)], statuses=(0, 1))
            for count in (1, 1 + few, 1 + many)
        )
    each = (short.cpu - start.cpu) / few
    yield milliseconds(f"`compare` on {few:,} recordings: CPU for each, start-up aside", each)
    yield milliseconds(f"- on {many:,}", (long.cpu - start.cpu) / many, 1.2 * each)
    yield Figure(f"`compare` on {few:,} recordings: peak", low, "MB")
    yield Figure(f"- on {many:,}", high, "MB", 1.05 * low)
