"""Seeded damage to valid input. SHADEFACE_FUZZ=N runs N times as many rounds, on other seeds."""

import copy
import math
import os
import random

from shadeface.errors import ShadefaceError

EFFORT = int(os.environ.get("SHADEFACE_FUZZ", "1"))
NUMBERS = [0, 1, -1, 2, 255, 256, 0.5, -0.0, 1e-320, 1e12, -1e12, 1e308, 2**32, 2**64, 10**400]
NUMBERS += [math.nan, math.inf, -math.inf]
TEXTS = ["", ".", "..", "/", "a\0b", "a\nb", "\ud800", "\udc80", "\x1b[2J", "é" * 200, "x" * 5000]
VALUES = [*NUMBERS, *TEXTS, None, True, False, [], {}, [[]], [None] * 3, {"": {}}]
_WORDS = [b"\0", b"\xff", b"\x7f", b"\x80", b"\n", b"\0\x7c", b"\0\x7e", bytes(4), b"\xff" * 4]


def damaged_bytes(chance, data):
    data = bytearray(data)
    for _ in range(chance.choice([1, 1, 2, 8])):
        # Headers are at the start, and matter most.
        at = chance.randrange(chance.choice([len(data), min(len(data), 64)]) + 1)
        span = chance.choice([1, 2, 4, 32])
        match chance.randrange(7):
            case 0:
                del data[at:]
            case 1:
                del data[at : at + span]
            case 2:
                data[at:at] = data[at : at + span] * chance.choice([1, 2, 300])
            case 3:
                data[at : at + span] = chance.randbytes(span)
            case 4:
                word = chance.choice(_WORDS)
                data[at : at + len(word)] = word
            case _:
                data[at : at + 1] = [b ^ 1 << chance.randrange(8) for b in data[at : at + 1]]
    return bytes(data)


def damaged_json(chance, record):
    holder = [copy.deepcopy(record)]
    for _ in range(chance.choice([1, 1, 2, 4])):
        parent, key = chance.choice(list(_places(holder)))
        match chance.randrange(6):
            case 0 if parent is not holder:
                del parent[key]
            case 1 if isinstance(parent[key], list):
                parent[key] = parent[key] + parent[key][:1] * chance.choice([1, 20])
            case 2 if isinstance(parent[key], float):
                parent[key] *= chance.uniform(-2, 2)
            case _:
                parent[key] = copy.deepcopy(chance.choice(VALUES))
    return holder[0]


def _places(value):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from _places(value[key])


def cases(rounds):
    """A source of chance for each round. Its number is printed when a test fails."""
    for number in range(rounds * (EFFORT - 1), rounds * (2 * EFFORT - 1)):
        yield number, random.Random(number)


def fuzz(rounds, damage, use):
    """`use` must take what `damage` makes, or refuse it in one line. Returns how often it took."""
    taken = 0
    for number, chance in cases(rounds):
        case = damage(chance)
        try:
            use(case)
            taken += 1
        except ShadefaceError as error:
            assert str(error).isprintable() and len(str(error)) < 1000, f"round {number}"
        except Exception as error:
            error.add_note(f"round {number}: {case!r:.2000}")
            raise
    assert taken, "the damage is too heavy to reach past the first check"
    return taken
