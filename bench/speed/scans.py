"""The rows that need a face: unlocking, warm and cold and at scale, and enrolling."""

import json
import sys
import time
from contextlib import suppress
from statistics import median

import cv2
import numpy as np

from bench import howdy
from bench.speed import owner, usage
from bench.speed.camera import BEST_FRAME, encode
from bench.speed.daemon import MODES
from bench.speed.figures import Figure, milliseconds
from bench.speed.rig import REST_SECONDS, open_rig
from shadeface.camera import RawFrame
from shadeface.camera.decoding import to_bgr
from shadeface.store.looks import MAX_LOOKS, Account

ROOMS = (10, 50, 150, 400)  # lux
_SUNLIGHT = 5000
_WAKE_SECONDS = 0.4
_USERS = 100


def unlock(rounds):
    with open_rig() as rig:
        _settle_in(rig)
        unlocks, baselines = [], []
        for lux in ROOMS:
            for seed in range(rounds):
                rig.seat(owner.sitting(lux, seed))
                unlocks.append(rig.unlock())
                if seed % 3 == 0:
                    baselines.append(_baseline(rig))
    baseline, seconds = median(baselines), [u.seconds for u in unlocks]
    yield milliseconds("CPU for one unlock, warm", median(u.cpu for u in unlocks), baseline / 4)
    yield milliseconds("- the baseline's whole process", baseline)
    yield milliseconds("`pam_authenticate` to verdict, median", median(seconds), 0.7)
    yield milliseconds("- 95th percentile", np.percentile(seconds, 95), 1.1)
    yield milliseconds("- the first unlock in each room, median", median(seconds[::rounds]))
    yield milliseconds("- until the first stripe, median", median(map(_to_stripes, unlocks)))
    yield Figure(f"- accepted, of {len(unlocks)}", sum(u.reason == "match" for u in unlocks), "")
    tails = [u.ended - u.values("taken")[-1] for u in unlocks]
    yield milliseconds("Last frame needed to verdict, median", median(tails), 0.03)
    yield milliseconds("- 95th percentile", np.percentile(tails, 95))


def cold(rounds):
    with open_rig() as rig:
        _settle_in(rig)
        stops = {"warm": lambda: None, "worker": rig.stop_worker, "both": rig.stop_daemon}
        unlocks, baselines = {name: [] for name in stops}, []
        for _ in range(rounds):
            for name, stop in stops.items():
                stop()
                rig.seat(owner.sitting(), _WAKE_SECONDS)
                unlocks[name].append(rig.unlock())
            baselines.append(_baseline(rig))
    cpu = median(u.cpu for u in unlocks["both"])
    warm, worker, both = (median(map(_to_stripes, unlocks[name])) for name in stops)
    yield milliseconds("CPU when the daemon and worker must start", cpu, median(baselines))
    yield milliseconds("First stripe, with a camera that takes 0.4 s to wake", warm)
    # The stripes start on a frame's arrival, so that is as near as two medians can agree.
    yield milliseconds("- when the worker must start", worker, warm + 1 / 30)
    yield milliseconds("- when the daemon must start too", both, warm + 1 / 30)


def peak(rounds):
    with open_rig() as rig:
        _settle_in(rig, looks=MAX_LOOKS)
        for lux in (*ROOMS, _SUNLIGHT):  # the last takes the whole challenge
            for seed in range(1 + rounds // 10):
                rig.seat(owner.sitting(lux, seed))
                rig.unlock()
        pids = rig.processes()
        peaks = [usage.megabytes(pid, "VmHWM") for pid in pids]
        yield Figure("Peak in a scan: the sum of each process's RSS", sum(peaks), "MB", 200)
        for name, megabytes in zip(("agent", "daemon", "worker"), peaks, strict=True):
            yield Figure(f"- the {name}", megabytes, "MB")
        with suppress(PermissionError):  # only root may see the worker's mappings
            once = sum(peaks) - usage.counted_twice(pids)
            yield Figure("- with shared libraries counted once, as in PSS", once, "MB", 200)


def scale(rounds):
    with open_rig() as small, open_rig("1080p") as large:
        for uid in range(70_000, 70_000 + _USERS - 1):
            _enrol(large, Account(f"user{uid}", uid), MAX_LOOKS)
        _settle_in(small)
        _settle_in(large, looks=MAX_LOOKS)
        unlocks = {small: [], large: []}
        for seed in range(rounds):
            for rig, its in unlocks.items():
                rig.seat(owner.sitting(seed=seed))
                its.append(rig.unlock())
        image = cv2.imread(str(small.layout.folder / BEST_FRAME))
    decoding = {small: _decoding_seconds(image, "vga"), large: _decoding_seconds(image, "1080p")}
    one, many = (
        median(u.cpu - decoding[rig] * len(u.values("frame") + u.values("meter")) for u in its)
        for rig, its in unlocks.items()
    )
    yield milliseconds("CPU with 100 users of 5 looks at 1080p, decoding aside", many, 1.2 * one)
    yield milliseconds("- decoding one 1080p MJPG frame", decoding[large])
    one, many = (median(u.seconds for u in its) for its in unlocks.values())
    yield milliseconds("- `pam_authenticate` to verdict, decoding included", many, 1.2 * one)


def enrol(rounds):
    seconds = []
    with open_rig() as rig:
        for _ in range(1 + rounds // 5):
            rig.seat(owner.ENROLMENT)
            time.sleep(REST_SECONDS)
            rig.take_trace()
            rig.client.enroll("usual", poses=3)
            ended, trace = time.monotonic(), rig.take_trace()
            combined = [name for name, _ in trace].index("combine")
            learning = trace[combined][1] - dict(trace[:combined])["taken"]
            seconds.append(learning + ended - dict(trace)["taken"])
    yield milliseconds("Enrolment's computing after the last frame", median(seconds), 1)


def _enrol(rig, account, looks):
    for number in range(looks):
        rig.store.add(account, owner.look(f"look {number}"))


def _settle_in(rig, looks=1):
    """Enrol, and unlock once: the worker is then warm, and the camera's exposure is known."""
    _enrol(rig, rig.account, looks)
    rig.seat(owner.sitting())
    rig.unlock()


def _to_stripes(unlock):
    return unlock.values("Show")[0] - unlock.began


def _baseline(rig):
    """Its CPU, on the best-lit frame of the last unlock."""
    folder = rig.layout.folder
    image = cv2.imread(str(folder / BEST_FRAME))
    np.save(folder / "frame.npy", image)
    (folder / "howdy.json").write_text(json.dumps(howdy.describe(image).tolist()))
    command = [sys.executable, "-m", f"{__package__}.baseline"]
    return usage.run([*command, folder / "frame.npy", folder / "howdy.json"]).cpu


def _decoding_seconds(image, mode):
    encoding, *size = MODES[mode]
    frame, seconds = RawFrame(0, *size, encoding, encode(image, *MODES[mode])), []
    for _ in range(30):
        began = time.thread_time()
        to_bgr(frame)
        seconds.append(time.thread_time() - began)
    return median(seconds)
