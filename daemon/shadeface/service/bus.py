"""Calling and serving D-Bus methods. The only module that knows dbus-next."""

import asyncio
import logging
import socket
from collections.abc import AsyncGenerator, Awaitable, Callable, Mapping, Sequence
from contextlib import aclosing, suppress
from typing import Any, Self

from dbus_next.aio.message_bus import MessageBus
from dbus_next.constants import MessageFlag, MessageType, NameFlag, RequestNameReply
from dbus_next.errors import AuthError, DBusError, InvalidAddressError
from dbus_next.message import Message
from dbus_next.signature import Variant as Variant

from shadeface.errors import ShadefaceError
from shadeface.service.interface import Interface, Signature

ACCESS_DENIED = "org.freedesktop.DBus.Error.AccessDenied"
LIMITS_EXCEEDED = "org.freedesktop.DBus.Error.LimitsExceeded"
UNKNOWN_METHOD = "org.freedesktop.DBus.Error.UnknownMethod"
FAILED = "org.shadeface.Error.Failed"

# Takes the caller's unique name and the arguments; returns the reply's values, if any.
Handler = Callable[..., Awaitable[Sequence[Any] | None]]

_BROKER = Interface(
    "org.freedesktop.DBus",
    "/org/freedesktop/DBus",
    {
        "AddMatch": Signature("s", ""),
        "RemoveMatch": Signature("s", ""),
        "GetNameOwner": Signature("s", "s"),
        "GetConnectionUnixUser": Signature("s", "u"),
        "GetConnectionUnixProcessID": Signature("s", "u"),
    },
)
_CONNECT_SECONDS = 5
_log = logging.getLogger(__name__)


class BusError(ShadefaceError):
    """An error reply, received or to be sent."""

    def __init__(self, message: str, name: str = FAILED) -> None:
        super().__init__(message)
        self.name = name


class _PatientSocket:
    """dbus-next takes a full socket for a broken one, so a burst of calls would disconnect it."""

    def __init__(self, wrapped: socket.socket) -> None:
        self._wrapped = wrapped

    def send(self, data: memoryview) -> int:
        try:
            return self._wrapped.send(data)
        except BlockingIOError:
            return 0  # a short write, after which dbus-next waits for room


class Bus:
    def __init__(self, connection: MessageBus) -> None:
        self._connection: Any = connection  # dbus-next is only partly annotated
        self._connection._writer.sock = _PatientSocket(self._connection._writer.sock)
        self._connection.add_message_handler(self._receive)
        self._served: dict[str, tuple[Interface, Mapping[str, Handler]]] = {}
        self._watches: dict[asyncio.Queue[str], str] = {}
        self._answering: set[asyncio.Task[None]] = set()

    @classmethod
    async def connect(cls, address: str) -> Self:
        try:
            async with asyncio.timeout(_CONNECT_SECONDS):
                return cls(await MessageBus(address).connect())
        except (OSError, EOFError, AuthError, InvalidAddressError) as error:
            cause = str(error) or "it does not answer"
            raise BusError(f"cannot reach the bus at {address!r}: {cause}") from error

    async def close(self) -> None:
        if self._connection.connected:
            self._connection.disconnect()
        await self.closed()

    async def closed(self) -> None:
        with suppress(OSError, EOFError):
            await asyncio.shield(self._connection.wait_for_disconnect())

    async def own(self, name: str) -> None:
        try:
            reply = await self._connection.request_name(name, NameFlag.DO_NOT_QUEUE)
        except DBusError as error:
            raise BusError(f"cannot own {name}: {error}") from error
        if reply is not RequestNameReply.PRIMARY_OWNER:
            raise BusError(f"{name} is already running")

    async def call(self, peer: str, interface: Interface, method: str, *values: Any) -> list[Any]:
        """The reply's values, which are of the types that the interface promises."""
        if not self._connection.connected:
            raise BusError("the bus has gone")
        try:
            reply = await self._connection.call(_request(peer, interface, method, values))
        except (OSError, EOFError) as error:
            raise BusError("the bus has gone") from error
        if reply.message_type is MessageType.ERROR:
            text = reply.body[0] if reply.signature.startswith("s") else reply.error_name
            raise BusError(text, reply.error_name)
        if reply.signature != interface.methods[method].gives:
            raise BusError(f"the reply to {method} has the wrong types")
        return list(reply.body)

    def tell(self, peer: str, interface: Interface, method: str, *values: Any) -> None:
        """Call, and want no reply."""
        request = _request(peer, interface, method, values)
        request.flags = MessageFlag.NO_REPLY_EXPECTED
        self._send(request)

    def notify(self, peer: str, interface: Interface, signal: str, *values: Any) -> None:
        """A signal to one peer."""
        message = Message.new_signal(
            interface.path, interface.name, signal, interface.signals[signal], list(values)
        )
        message.destination = peer
        self._send(message)

    def serve(self, interface: Interface, handlers: Mapping[str, Handler]) -> None:
        if handlers.keys() != interface.methods.keys():
            raise ValueError(f"the handlers do not match {interface.name}")
        self._served[interface.path] = interface, handlers

    async def uid_of(self, peer: str) -> int:
        (uid,) = await self.call(_BROKER.name, _BROKER, "GetConnectionUnixUser", peer)
        return int(uid)

    async def pid_of(self, peer: str) -> int:
        (pid,) = await self.call(_BROKER.name, _BROKER, "GetConnectionUnixProcessID", peer)
        return int(pid)

    async def owners(self, name: str) -> AsyncGenerator[str]:
        """The name's owner now and after each change; empty while it has none."""
        rule = f"type='signal',sender='{_BROKER.name}',member='NameOwnerChanged',arg0='{name}'"
        changes: asyncio.Queue[str] = asyncio.Queue()
        self._watches[changes] = name
        try:
            await self.call(_BROKER.name, _BROKER, "AddMatch", rule)
            try:
                (owner,) = await self.call(_BROKER.name, _BROKER, "GetNameOwner", name)
            except BusError:
                owner = ""
            while True:
                yield owner
                owner = await changes.get()
        finally:
            del self._watches[changes]
            self.tell(_BROKER.name, _BROKER, "RemoveMatch", rule)

    async def departure(self, peer: str) -> None:
        """Returns once the peer is off the bus."""
        async with aclosing(self.owners(peer)) as owners:
            async for owner in owners:
                if not owner:
                    return

    def _receive(self, message: Message) -> bool:
        if message.message_type is MessageType.METHOD_CALL:
            task = asyncio.create_task(self._answer(message))
            self._answering.add(task)
            task.add_done_callback(self._answering.discard)
            return True
        # The bus writes the sender, so no peer can pass for it.
        if (message.sender, message.member) == (_BROKER.name, "NameOwnerChanged"):
            name, _, owner = message.body
            for changes, watched in self._watches.items():
                if watched == name:
                    changes.put_nowait(owner)
        return False

    async def _answer(self, call: Message) -> None:
        try:
            signature, values = await self._dispatch(call)
            reply = Message.new_method_return(call, signature, list(values or ()))
        except ShadefaceError as error:
            name = error.name if isinstance(error, BusError) else FAILED
            reply = Message.new_error(call, name, str(error))
        except Exception:
            _log.exception("%s failed", call.member)
            reply = Message.new_error(call, FAILED, "an internal error; see the journal")
        if not call.flags & MessageFlag.NO_REPLY_EXPECTED:
            self._send(reply)

    async def _dispatch(self, call: Message) -> tuple[str, Sequence[Any] | None]:
        if (call.interface, call.member) == ("org.freedesktop.DBus.Peer", "Ping"):
            return "", None
        if call.path in self._served:
            interface, handlers = self._served[call.path]
            if (
                call.interface == "org.freedesktop.DBus.Introspectable"
                and call.member == "Introspect"
            ):
                return "s", [f"<node>{interface.xml}</node>"]
            signature = interface.methods.get(call.member)
            if signature and (call.interface, call.signature) == (interface.name, signature.takes):
                return signature.gives, await handlers[call.member](call.sender, *call.body)
        raise BusError("no such method, or wrong argument types", UNKNOWN_METHOD)

    def _send(self, message: Message) -> None:
        if self._connection.connected:
            self._connection.send(message)


def _request(peer: str, interface: Interface, method: str, values: Sequence[Any]) -> Message:
    signature = interface.methods[method].takes
    return Message(
        peer, interface.path, interface.name, method, signature=signature, body=list(values)
    )
