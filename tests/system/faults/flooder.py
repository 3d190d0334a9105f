"""Pipelines messages at a venue's daemon until it is stopped, and says when 20,000 have gone.

Arguments: the bus's socket, a uid, a user's name, and a kind of flood.
"""

import itertools
import os
import selectors
import socket
import struct
import sys

from dbus_next import Message, MessageFlag

from shadeface.bus.interface import BROKER, DAEMON

path, uid, user, kind = sys.argv[1:]
NO_REPLY = {"flags": MessageFlag.NO_REPLY_EXPECTED}


def call(method, signature, *values, **options):
    return Message(
        *(DAEMON.name, DAEMON.path, DAEMON.name, method),
        signature=signature,
        body=list(values),
        **options,
    )._marshall()


def calls(**options):
    return [
        call("Verify", "sss", user, "sudo", "", **options),
        call("Status", "s", user, **options),
        call("List", "s", user, **options),
        call("Absent", "", **options),
    ]


def signals():
    """Each with a signature never seen before."""
    for letters in itertools.product("iu", repeat=40):
        signal = Message.new_signal(DAEMON.path, DAEMON.name, "Progress", "u" * 40, [0] * 40)
        signal.destination = DAEMON.name
        yield signal._marshall().replace(b"u" * 40, "".join(letters).encode())


def large():
    huge = [call("List", "s", "x" * 30_000_000), call("List", "as", ["x"] * 300_000, **NO_REPLY)]
    padded = [call("Verify", "sss", user, "x" * size, "", **NO_REPLY) for size in (3000, 9000)]
    return huge + padded * 5000


def connect():
    connection = socket.socket(socket.AF_UNIX)
    connection.connect(path)
    connection.sendall(b"\0AUTH EXTERNAL " + uid.encode().hex().encode() + b"\r\n")
    assert connection.recv(100).startswith(b"OK")
    connection.sendall(b"BEGIN\r\n" + hello)
    connection.setblocking(False)
    return connection


hello = Message(BROKER.name, BROKER.path, BROKER.name, "Hello", serial=1)._marshall()
makers = {"large": large, "unanswerable": lambda: calls(**NO_REPLY)}
messages = signals() if kind == "signals" else itertools.cycle(makers.get(kind, calls)())
os.setuid(int(uid))
selector, unsent, sent = selectors.DefaultSelector(), {}, 0
for _ in range(20 if kind == "many-connections" else 1):
    reading = 0 if kind == "never-reading" else selectors.EVENT_READ
    selector.register(connect(), reading | selectors.EVENT_WRITE)
while True:
    for (connection, *_), events in selector.select():
        if events & selectors.EVENT_READ:
            connection.recv(1 << 20)
        if events & selectors.EVENT_WRITE:
            if not unsent.get(connection):
                if sent in (1000, 20_000):
                    print("flooding" if sent == 1000 else "20,000 sent", flush=True)
                unsent[connection] = memoryview(
                    b"".join(
                        message[:8] + struct.pack("<I", serial) + message[12:]
                        for serial, message in enumerate(itertools.islice(messages, 100), sent + 2)
                    )
                )
                sent += 100
            unsent[connection] = unsent[connection][connection.send(unsent[connection]) :]
