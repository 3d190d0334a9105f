"""What is read back from disk: the store, and the templates in it."""

import json

import numpy as np
import pytest

from shadeface.store import cipher, store_format
from shadeface.store.store_format import FORMAT_1_MODEL, Account
from shadeface.vision.infrared.template import Template
from shadeface.vision.template import Look
from tests.fuzz.mutation import damaged_bytes, damaged_json, fuzz
from tests.support.project import ROOT

OWNER = (Account("alice", 1000), FORMAT_1_MODEL, bytes(range(32)))
PLAIN = (ROOT / "tests/service/store-version-1.json").read_bytes()
ENCRYPTED = (ROOT / "tests/service/store-version-2.looks").read_bytes()


def test_a_plain_store_migrates_whole_or_not_at_all():
    def damage(chance):
        if chance.random() < 0.5:
            return damaged_bytes(chance, PLAIN)
        return json.dumps(damaged_json(chance, json.loads(PLAIN))).encode()

    def use(data):
        user, looks = store_format.decode_format_1(data)
        owner = (Account(user, 1000), *OWNER[1:])
        assert store_format.decode(store_format.encode(looks, *owner), *owner) == looks

    fuzz(1500, damage, use)


def test_no_altered_store_opens():
    def use(data):
        store_format.decode(data, *OWNER)
        assert data == ENCRYPTED

    fuzz(1500, lambda chance: damaged_bytes(chance, ENCRYPTED), use)


def test_what_is_inside_the_encryption():
    box = ENCRYPTED.split(b"\n", 5)[-1]
    header, key = ENCRYPTED.removesuffix(box), OWNER[-1]
    index, templates = cipher.decrypt(key, header, box).split(b"\n", 1)

    def damage(chance):
        content = json.dumps(damaged_json(chance, json.loads(index))).encode() + b"\n" + templates
        return damaged_bytes(chance, content) if chance.random() < 0.3 else content

    def use(content):
        looks = store_format.decode(header + cipher.encrypt(key, header, content), *OWNER)
        assert len(looks) <= store_format.MAX_LOOKS

    fuzz(1000, damage, use)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("kind", "fixture"),
    [(Look, "look-version-1.bin"), (Template, "infrared/template-version-1.bin")],
)
def test_a_template_that_opens_holds_only_ordinary_numbers(kind, fixture):
    good = (ROOT / "tests/vision" / fixture).read_bytes()

    def use(data):
        template = kind.from_bytes(data)
        for part in getattr(template, "poses", [template]):
            assert all(np.abs(numbers).max() <= 1.01 for numbers in vars(part).values())

    fuzz(1000, lambda chance: damaged_bytes(chance, good), use)
