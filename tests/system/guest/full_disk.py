"""Run on a small tmpfs: fills it, and checks that no enrolment is lost."""

import sys
from contextlib import suppress
from pathlib import Path

from shadeface.store.looks import Account, Store, StoredLook, StoreError

ALICE, KEY = Account("alice", 1000), bytes(32)


def fill(path):
    with path.open("wb", buffering=0) as file, suppress(OSError):
        while file.write(bytes(4096)):
            pass


def report(what, attempt):
    try:
        attempt()
    except StoreError as error:
        print(f"{what}: {str(error).split(': ')[-1].split(' (')[0]}")
    else:
        print(f"{what}: done")


if __name__ == "__main__":
    disk, released = map(Path, sys.argv[1:])
    folder, ballast = disk / "looks", disk / "ballast"
    folder.mkdir(mode=0o700)
    (folder / "1000.json").write_bytes(released.read_bytes())
    fill(ballast)
    store = Store(folder, KEY)
    report("migrate when full", lambda: store.looks(ALICE))
    ballast.unlink()
    report("migrate", lambda: store.looks(ALICE))
    fill(ballast)
    report("replace when full", lambda: store.add(ALICE, StoredLook("glasses", "new", 0, b"new")))
    print(*(look.camera for look in store.looks(ALICE)), *(path.name for path in folder.iterdir()))
