import os
import signal
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from shadeface import models
from shadeface.store import cipher
from shadeface.store.looks import MAX_LOOKS, Account, Store, StoredLook, StoreError
from shadeface.store.store_format import FORMAT_1_MODEL
from tests.support.project import ROOT

ALICE, BOB = Account("alice", 1000), Account("bob", 1001)
KEY = bytes(range(32))  # the fixture's
VERSION_1 = Path(__file__).with_name("store-version-1.json").read_text()
VERSION_2 = Path(__file__).with_name("store-version-2.looks").read_bytes()
GLASSES = StoredLook("glasses", "simulated", 1_700_000_000, b"\x00\x01\xfftemplate")


def look(name, template=b"template"):
    return StoredLook(name, "simulated", 1_700_000_000, template)


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "looks"


@pytest.fixture
def store(folder):
    return Store(folder, KEY)


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def put_released_files(folder):
    folder.mkdir(mode=0o700, exist_ok=True)
    (folder / "1000.json").write_text(VERSION_1)
    (folder / "1001.json").write_text(VERSION_1.replace("alice", "bob"))


def is_killed_at(step, work):
    """Runs `work` in a child, which dies just before its `step`th change to the disk."""
    if child := os.fork():
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        assert status in (0, -signal.SIGKILL)
        return bool(status)
    steps = iter(range(step))

    def mortal(call):
        def counted(*arguments, **options):
            if next(steps, None) is None:
                os.kill(os.getpid(), signal.SIGKILL)
            return call(*arguments, **options)

        return counted

    try:
        for name in ("fdopen", "fsync", "replace", "unlink"):
            setattr(os, name, mortal(getattr(os, name)))
        work()
        os._exit(0)
    finally:
        os._exit(1)


def test_version_1_still_opens(store, folder):
    (folder / "1000.json").write_text(VERSION_1)
    assert store.looks(ALICE) == [GLASSES]


def test_version_2_still_opens(store, folder, monkeypatch):
    monkeypatch.setattr(models, "EMBEDDER", replace(models.EMBEDDER, sha256=FORMAT_1_MODEL))
    (folder / "1000.looks").write_bytes(VERSION_2)
    colour, infrared = "usb:1209:0001/0.0", "usb:1209:0001/2.0"
    assert store.looks(ALICE) == [
        GLASSES,
        StoredLook(
            "café", colour, 1_800_000_000, b"colour\n", infrared, b"infrared", True, "eDP-1"
        ),
    ]


@pytest.mark.parametrize("size", [0, 1, 16, 100_001])
def test_the_cipher_is_aes_gcm(size):
    content = (bytes(range(251)) * 400)[:size]
    box = cipher.encrypt(KEY, b"header", content)
    assert AESGCM(KEY).decrypt(box[:12], box[12:], b"header") == content
    theirs = bytes(12) + AESGCM(KEY).encrypt(bytes(12), content, b"header")
    assert cipher.decrypt(KEY, b"header", theirs) == content
    assert cipher.encrypt(KEY, b"header", content)[:12] != box[:12]


def test_nothing_of_a_look_shows_on_disk(store, folder):
    store.add(ALICE, GLASSES)
    content = (folder / "1000.looks").read_bytes()
    assert not any(part in content for part in (b"glasses", b"simulated", b"template", KEY))


def test_looks_are_added_replaced_and_removed_by_name(store, folder):
    for entry in (look("a"), look("b"), look("a", b"newer")):
        store.add(ALICE, entry)
    assert Store(folder, KEY).looks(ALICE) == [look("b"), look("a", b"newer")]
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
        Store(folder, KEY)


def test_names_never_become_paths(store, tmp_path):
    account = Account("../eve", 7)
    store.add(account, look("../../é/x"))
    assert (names(tmp_path), names(tmp_path / "looks")) == (["looks"], ["7.looks"])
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


def test_a_crash_at_any_step_keeps_one_enrolment_whole_and_drafts_do_not_pile_up(store, folder):
    old, new, seen, step = look("a"), look("a", b"newer"), set(), 0
    store.add(ALICE, old)
    while is_killed_at(step, lambda: store.add(ALICE, new)):
        seen.update(store.looks(ALICE))
        assert len(store.looks(ALICE)) == 1
        assert len(names(folder)) <= 2
        step += 1
    assert seen == {old, new}
    assert is_killed_at(3, lambda: store.add(ALICE, old))
    assert len(names(folder)) == 2
    assert Store(folder, KEY).looks(ALICE) == [new]
    assert names(folder) == ["1000.looks"]


def test_every_changed_byte_and_every_cut_is_noticed(store, folder):
    store.add(ALICE, GLASSES)
    path = folder / "1000.looks"
    good = path.read_bytes()
    for at in range(len(good)):
        for bad in (good[:at], good[:at] + bytes([good[at] ^ 1]) + good[at + 1 :]):
            path.write_bytes(bad)
            with pytest.raises(StoreError, match=r"1000\.looks"):
                store.looks(ALICE)
    path.write_bytes(good)
    assert store.looks(ALICE) == [GLASSES]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("1000.json", b"", "not valid JSON"),
        ("1000.json", b"[" * 100_000, "not valid JSON"),
        ("1000.json", VERSION_1[:-20].encode(), "not valid JSON"),
        ("1000.json", VERSION_1.replace('"format": 1', '"format": 2').encode(), "format 2"),
        ("1000.json", VERSION_1.replace("AAH", "!!!").encode(), "base64"),
        ("1000.looks", VERSION_1.encode(), "header"),
        ("1000.looks", VERSION_2[:-1], "damaged"),
        ("1000.looks", VERSION_2.replace(b"looks 2", b"looks 3"), "format 3"),
    ],
    ids=["empty", "deep", "cut", "unknown", "garbled", "plain", "cut-2", "newer"],
)
def test_a_damaged_file_is_named_and_left_until_discarded(store, folder, name, content, cause):
    (folder / name).write_bytes(content)
    with pytest.raises(StoreError, match=f"{name}.*{cause}"):
        store.add(ALICE, look("a"))
    assert (folder / name).read_bytes() == content
    store.remove_all(ALICE)
    assert store.looks(ALICE) == []


def test_a_pipe_is_not_waited_for(store, folder):
    os.mkfifo(folder / "1000.looks")
    with pytest.raises(StoreError, match="not a regular file"):
        store.looks(ALICE)


@pytest.mark.parametrize("other", [BOB, Account("bob", 1000), Account("alice", 1001)])
def test_another_account_inherits_nothing(store, folder, other):
    store.add(ALICE, GLASSES)
    path, content = folder / f"{other.uid}.looks", (folder / "1000.looks").read_bytes()
    path.write_bytes(content)
    with pytest.raises(StoreError, match="another account"):
        store.looks(other)
    assert store.looks(ALICE) == [GLASSES]
    path.write_bytes(content.replace(b"alice\nuid 1000", f"{other.name}\nuid {other.uid}".encode()))
    with pytest.raises(StoreError, match="altered"):
        store.looks(other)


def test_userdel_takes_the_looks_of_that_account_alone(store, folder):
    gone, alike, present = Account("gone.", 7), Account("gone2", 8), Account("root", 0)
    hook = (ROOT / "packaging/userdel/shadeface").read_text()
    hook = hook.replace("/var/lib/shadeface/looks", '"$FOLDER"')
    for account in (gone, alike, present):
        store.add(account, GLASSES)
    for account in (gone, present):
        environment = os.environ | {"SUBJECT": account.name, "FOLDER": str(folder)}
        subprocess.run(["sh", "-c", hook], env=environment, check=True)
    assert names(folder) == ["0.looks", "8.looks"]


def test_a_look_from_another_model_is_refused(store, folder, monkeypatch):
    (folder / "1000.json").write_text(VERSION_1)
    with monkeypatch.context() as patch:
        patch.setattr(models, "EMBEDDER", replace(models.EMBEDDER, sha256="0" * 64))
        with pytest.raises(StoreError, match="another recognition model"):
            store.looks(ALICE)
    assert store.looks(ALICE) == [GLASSES]


@pytest.mark.parametrize(("key", "cause"), [(bytes(32), "another key"), (b"", "not available")])
def test_without_its_key_nothing_is_read_or_lost(store, folder, key, cause):
    store.add(ALICE, GLASSES)
    keyless = Store(folder, key)
    assert keyless.looks(BOB) == []
    for attempt in (lambda: keyless.looks(ALICE), lambda: keyless.add(ALICE, look("a"))):
        with pytest.raises(StoreError, match=cause):
            attempt()
    assert store.looks(ALICE) == [GLASSES]
    keyless.remove_all(ALICE)
    assert names(folder) == []


def test_without_a_key_nothing_is_enrolled_or_migrated(folder):
    put_released_files(folder)
    keyless = Store(folder, b"missing")
    for account in (ALICE, Account("carol", 1002)):
        with pytest.raises(StoreError, match="not available"):
            keyless.check_room(account, "a")
    assert names(folder) == ["1000.json", "1001.json"]


def test_everyone_is_migrated_at_the_start_and_no_plain_text_is_left(folder, tmp_path):
    put_released_files(folder)
    (folder / ".draft-x1y2").write_text(VERSION_1)
    (tmp_path / "backup").hardlink_to(folder / "1001.json")
    with (folder / "1000.json").open("rb") as old_blocks:
        store = Store(folder, KEY)
        assert old_blocks.read() == bytes(len(VERSION_1))
    assert names(folder) == ["1000.looks", "1001.looks"]
    assert store.looks(ALICE) == store.looks(BOB) == [GLASSES]
    assert "bob" in (tmp_path / "backup").read_text()


def test_one_damaged_file_does_not_hold_up_the_others(folder, caplog):
    put_released_files(folder)
    (folder / "1000.json").write_text("{")
    assert Store(folder, KEY).looks(BOB) == [GLASSES]
    assert names(folder) == ["1000.json", "1001.looks"]
    assert "1000.json" in caplog.text


def test_a_migration_killed_at_any_step_is_finished_later(tmp_path):
    step, killed = 0, True
    while killed:
        folder = tmp_path / str(step)
        put_released_files(folder)
        killed = is_killed_at(step, lambda folder=folder: Store(folder, KEY))
        store = Store(folder, KEY)
        assert names(folder) == ["1000.looks", "1001.looks"]
        assert store.looks(ALICE) == store.looks(BOB) == [GLASSES]
        step += 1
    assert step > 10


@pytest.mark.parametrize("ticket", [None, b"", bytes(100)])
def test_a_plain_file_planted_later_is_not_taken(store, folder, ticket):
    store.add(ALICE, look("mine"))
    put_released_files(folder)
    if ticket is not None:
        (folder / "migrating").write_bytes(ticket)
    store = Store(folder, KEY)
    assert store.looks(ALICE) == [look("mine")]
    with pytest.raises(StoreError, match=r"1001\.json.*not encrypted"):
        store.looks(BOB)
    store.remove(ALICE, "mine")
    assert "1000.json" not in names(folder)
