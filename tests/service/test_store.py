import errno
import os
from pathlib import Path

import pytest

from shadeface.service.store import MAX_LOOKS, Account, Store, StoredLook, StoreError

ALICE = Account("alice", 1000)
VERSION_1 = Path(__file__).with_name("store-version-1.json").read_text()


def look(name, template=b"template"):
    return StoredLook(name, "simulated", 1_700_000_000, template)


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "looks"


@pytest.fixture
def store(folder):
    return Store(folder, bytes(32))


def test_version_1_still_opens(store, folder):
    (folder / "1000.json").write_text(VERSION_1)
    assert store.looks(ALICE) == [look("glasses", b"\x00\x01\xfftemplate")]


def test_looks_are_added_replaced_and_removed_by_name(store, folder):
    for entry in (look("a"), look("b"), look("a", b"newer")):
        store.add(ALICE, entry)
    assert Store(folder, bytes(32)).looks(ALICE) == [look("b"), look("a", b"newer")]
    assert store.looks(Account("bob", 1001)) == []
    store.remove(ALICE, "b")
    with pytest.raises(StoreError, match="no look named 'b'"):
        store.remove(ALICE, "b")
    store.remove(ALICE, "a")
    assert list(folder.iterdir()) == []


def test_only_its_owner_can_read_it(store, folder):
    store.add(ALICE, look("a"))
    assert [path.stat().st_mode & 0o777 for path in (folder, *folder.iterdir())] == [0o700, 0o600]
    folder.chmod(0o750)
    with pytest.raises(StoreError, match="mode 700"):
        Store(folder, bytes(32))


def test_names_never_become_paths(store, tmp_path):
    account = Account("../eve", 7)
    store.add(account, look("../../é/x"))
    assert [str(p.relative_to(tmp_path)) for p in tmp_path.rglob("*")] == ["looks", "looks/7.json"]
    assert store.looks(account) == [look("../../é/x")]


@pytest.mark.parametrize("name", ["", " ", "a\nb", "\x1b[2J", "x" * 41])
def test_unprintable_names_are_refused(store, name):
    with pytest.raises(StoreError, match="printable"):
        store.add(ALICE, look(name))


def test_a_full_store_still_takes_a_replacement(store):
    for number in range(MAX_LOOKS):
        store.add(ALICE, look(str(number)))
    with pytest.raises(StoreError, match="remove one first"):
        store.add(ALICE, look("more"))
    store.add(ALICE, look("0", b"newer"))
    assert len(store.looks(ALICE)) == MAX_LOOKS


def test_a_full_disk_keeps_the_old_enrolment(store, folder, monkeypatch):
    def full(_descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    store.add(ALICE, look("a"))
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(StoreError, match="No space left"):
        store.add(ALICE, look("a", b"newer"))
    assert store.looks(ALICE) == [look("a")]
    assert len(list(folder.iterdir())) == 1


@pytest.mark.parametrize(
    "content",
    [
        "",
        "[" * 100_000,
        VERSION_1[:-20],
        VERSION_1.replace('"format": 1', '"format": 2'),
        VERSION_1.replace("alice", "an earlier holder of this uid"),
        VERSION_1.replace("AAH", "!!!"),
    ],
    ids=["empty", "deep", "cut", "newer", "recycled", "garbled"],
)
def test_a_damaged_file_is_named_and_left_until_discarded(store, folder, content):
    (folder / "1000.json").write_text(content)
    with pytest.raises(StoreError, match=r"1000\.json"):
        store.add(ALICE, look("a"))
    assert (folder / "1000.json").read_text() == content
    store.remove_all(ALICE)
    assert store.looks(ALICE) == []
