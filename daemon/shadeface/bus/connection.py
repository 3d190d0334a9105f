"""Calling and serving D-Bus methods. The only module that knows dbus-next.

dbus-next opens the connection and encodes messages. It decodes only those that were expected.
"""

import asyncio
import logging
from collections.abc import AsyncGenerator, Awaitable, Callable, Iterator, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, aclosing, contextmanager, nullcontext
from io import BytesIO
from typing import Any, Protocol, Self

from dbus_next._private.unmarshaller import Unmarshaller
from dbus_next.aio.message_bus import MessageBus
from dbus_next.constants import MessageFlag, MessageType, NameFlag, RequestNameReply
from dbus_next.errors import AuthError, DBusError, InvalidAddressError
from dbus_next.message import Message
from dbus_next.signature import Variant as Variant

from shadeface.bus.envelopes import Envelope, Kind, Splitter
from shadeface.bus.interface import BROKER, Interface
from shadeface.bus.refusals import Refusals
from shadeface.errors import ShadefaceError

ACCESS_DENIED = "org.freedesktop.DBus.Error.AccessDenied"
LIMITS_EXCEEDED = "org.freedesktop.DBus.Error.LimitsExceeded"
UNKNOWN_METHOD = "org.freedesktop.DBus.Error.UnknownMethod"
FAILED = "org.shadeface.Error.Failed"

# Takes the caller's unique name and the arguments; returns the reply's values, if any.
Handler = Callable[..., Awaitable[Sequence[Any] | None]]

_CONNECT_SECONDS = 5
_RETURN, _ERROR = MessageType.METHOD_RETURN, MessageType.ERROR
_log = logging.getLogger(__name__)


class BusError(ShadefaceError):
    """An error reply, received or to be sent."""

    def __init__(self, message: str, name: str = FAILED) -> None:
        super().__init__(message)
        self.name = name


class Gate(Protocol):
    def objection_to(self, call: Envelope) -> str: ...

    def turn(self, peer: str) -> AbstractAsyncContextManager[None]: ...


class Bus(asyncio.Protocol):
    _transport: asyncio.WriteTransport

    def __init__(self, serial: int) -> None:
        self.gate: Gate | None = None  # which calls to take up, and when
        self._serial = serial
        self._splitter = Splitter()
        self._gone = asyncio.Event()
        self._served: dict[str, tuple[Interface, Mapping[str, Handler]]] = {}
        self._awaited: dict[int, tuple[str, asyncio.Future[Envelope | None]]] = {}
        self._listeners: dict[object, tuple[tuple[str, ...], Callable[..., object]]] = {}
        self._answering: set[asyncio.Task[None]] = set()
        self._refusals = Refusals(self._send_error, lambda: self.owner_of(BROKER.name))

    @classmethod
    async def connect(cls, address: str) -> Self:
        try:
            async with asyncio.timeout(_CONNECT_SECONDS):
                opened: Any = await MessageBus(address).connect()  # only partly annotated
        except (OSError, EOFError, AuthError, DBusError, InvalidAddressError) as error:
            cause = str(error) or "it does not answer"
            raise BusError(f"cannot reach the bus at {address!r}: {cause}") from error
        opened._finalize()
        opened._stream.close()
        bus = cls(opened.next_serial())
        bus.data_received(bytes(opened._unmarshaller.buf))
        await asyncio.get_running_loop().create_connection(lambda: bus, sock=opened._sock)
        return bus

    async def close(self) -> None:
        if not self._transport.is_closing():
            self._transport.abort()
        await self.closed()

    async def closed(self) -> None:
        await self._gone.wait()

    async def own(self, name: str) -> None:
        try:
            (reply,) = await self._ask_broker("RequestName", name, NameFlag.DO_NOT_QUEUE.value)
        except BusError as error:
            raise BusError(f"cannot own {name}: {error}") from error
        if reply != RequestNameReply.PRIMARY_OWNER.value:
            raise BusError(f"{name} is already running")

    async def call(self, peer: str, interface: Interface, method: str, *values: Any) -> list[Any]:
        """The reply's values, which are of the types that the interface promises."""
        if self._transport.is_closing():
            raise BusError("the bus has gone")
        serial = self._send(_request(peer, interface, method, values))
        self._awaited[serial] = _, answered = peer, asyncio.get_running_loop().create_future()
        try:
            reply = await answered
        finally:
            del self._awaited[serial]
        if reply is None:
            raise BusError("the bus has gone")
        if reply.kind == Kind.ERROR:
            raise BusError(
                _values(reply)[0] if reply.signature == "s" else reply.error, reply.error
            )
        if reply.signature != interface.methods[method].gives:
            raise BusError(f"the reply to {method} has the wrong types")
        return _values(reply)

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

    @contextmanager
    def hearing(
        self, sender: str, interface: Interface, signal: str, hear: Callable[..., object]
    ) -> Iterator[None]:
        """`hear` is given the values of each such signal from `sender`, a unique name."""
        key = object()
        self._listeners[key] = (sender, interface.name, signal, interface.signals[signal]), hear
        try:
            yield
        finally:
            del self._listeners[key]

    def serve(self, interface: Interface, handlers: Mapping[str, Handler]) -> None:
        if handlers.keys() != interface.methods.keys():
            raise ValueError(f"the handlers do not match {interface.name}")
        self._served[interface.path] = interface, handlers

    async def uid_of(self, peer: str) -> int:
        return int(*await self._ask_broker("GetConnectionUnixUser", peer))

    async def pid_of(self, peer: str) -> int:
        return int(*await self._ask_broker("GetConnectionUnixProcessID", peer))

    async def owner_of(self, name: str) -> str:
        """Its unique name, or nothing."""
        try:
            return str(*await self._ask_broker("GetNameOwner", name))
        except BusError:
            return ""

    async def owners(self, name: str) -> AsyncGenerator[str]:
        """The name's owner now and after each change; empty while it has none."""
        rule = f"type='signal',sender='{BROKER.name}',member='NameOwnerChanged',arg0='{name}'"
        changes: asyncio.Queue[str] = asyncio.Queue()

        def note(changed: str, _former: str, owner: str) -> None:
            if changed == name:
                changes.put_nowait(owner)

        with self.hearing(BROKER.name, BROKER, "NameOwnerChanged", note):
            try:
                await self._ask_broker("AddMatch", rule)
                yield await self.owner_of(name)
                while True:
                    yield await changes.get()
            finally:
                self.tell(BROKER.name, BROKER, "RemoveMatch", rule)

    async def departure(self, peer: str) -> None:
        """Returns once the peer is off the bus."""
        async with aclosing(self.owners(peer)) as owners:
            async for owner in owners:
                if not owner:
                    return

    def connection_made(self, transport: Any) -> None:
        self._transport = transport

    def connection_lost(self, exc: Exception | None) -> None:
        self._gone.set()
        for _, answered in self._awaited.values():
            if not answered.done():
                answered.set_result(None)

    def data_received(self, data: bytes) -> None:
        for envelope in self._splitter.feed(data):
            if envelope.kind == Kind.CALL:
                self._take_call(envelope)
            elif envelope.kind == Kind.SIGNAL:
                self._take_signal(envelope)
            else:
                self._take_reply(envelope)

    def _take_reply(self, reply: Envelope) -> None:
        peer, answered = self._awaited.get(reply.reply_serial, ("", None))
        # Who owns any other name is known only to the bus, which passes on no one else's reply.
        known = peer.startswith(":") or peer == BROKER.name
        if answered and not answered.done() and (reply.sender in (peer, BROKER.name) or not known):
            answered.set_result(reply)

    def _take_signal(self, signal: Envelope) -> None:
        what = signal.sender, signal.interface, signal.member, signal.signature
        hearers = [hear for wanted, hear in self._listeners.values() if wanted == what]
        try:
            values = _values(signal) if hearers else []
            for hear in hearers:
                hear(*values)
        except Exception:
            _log.exception("the signal %s was not understood", signal.member)

    def _take_call(self, call: Envelope) -> None:
        if (method := self._method(call)) is None:
            self._refuse(call, UNKNOWN_METHOD, "no such method, or wrong argument types")
        elif self.gate and (objection := self.gate.objection_to(call)):
            self._refuse(call, LIMITS_EXCEEDED, objection)
        else:
            task = asyncio.create_task(self._answer(call, *method))
            self._answering.add(task)
            task.add_done_callback(self._answering.discard)

    def _method(self, call: Envelope) -> tuple[Handler, str] | None:
        """Its handler, and the signature of its reply."""
        asked = call.interface, call.member, call.signature
        if asked == ("org.freedesktop.DBus.Peer", "Ping", ""):
            return _giving(), ""
        if call.path in self._served:
            interface, handlers = self._served[call.path]
            if asked == ("org.freedesktop.DBus.Introspectable", "Introspect", ""):
                return _giving(f"<node>{interface.xml}</node>"), "s"
            signature = interface.methods.get(call.member)
            if signature and asked == (interface.name, call.member, signature.takes):
                return handlers[call.member], signature.gives
        return None

    async def _answer(self, call: Envelope, handler: Handler, signature: str) -> None:
        try:
            async with self.gate.turn(call.sender) if self.gate else nullcontext():
                values = await handler(call.sender, *_values(call)) or ()
            if call.wants_reply:
                self._send(
                    _reply(call.sender, call.serial, signature, values, message_type=_RETURN)
                )
        except ShadefaceError as error:
            name = error.name if isinstance(error, BusError) else FAILED
            if name == LIMITS_EXCEEDED:
                self._refuse(call, name, str(error))
            elif call.wants_reply:
                self._send_error(call.sender, call.serial, name, str(error))
        except Exception:
            _log.exception("%s failed", call.member)
            self._refuse(call, FAILED, "an internal error; see the journal")

    def _refuse(self, call: Envelope, error: str, text: str) -> None:
        if call.wants_reply:
            self._refusals.add(call.sender, call.serial, error, text)

    def _send_error(self, peer: str, serial: int, error: str, text: str) -> None:
        self._send(_reply(peer, serial, "s", [text], message_type=_ERROR, error_name=error))

    async def _ask_broker(self, method: str, *values: Any) -> list[Any]:
        return await self.call(BROKER.name, BROKER, method, *values)

    def _send(self, message: Any) -> int:
        """Returns its serial, which has 32 bits and is never 0."""
        self._serial = message.serial = self._serial % 0xFFFFFFFF + 1
        data = message._marshall()
        if not self._transport.is_closing():
            self._transport.write(data)
        return self._serial


def _request(peer: str, interface: Interface, method: str, values: Sequence[Any]) -> Message:
    signature = interface.methods[method].takes
    return Message(
        peer, interface.path, interface.name, method, signature=signature, body=list(values)
    )


def _reply(peer: str, serial: int, signature: str, values: Sequence[Any], **kind: Any) -> Message:
    return Message(peer, reply_serial=serial, signature=signature, body=list(values), **kind)


def _values(envelope: Envelope) -> list[Any]:
    if not envelope.message:
        raise BusError(f"a message of {envelope.size} bytes is too large", LIMITS_EXCEEDED)
    decoder: Any = Unmarshaller
    try:
        return list(decoder(BytesIO(envelope.message)).unmarshall().body)
    except Exception as error:  # dbus-next's have no common class
        raise BusError("a message cannot be read") from error


def _giving(*values: object) -> Handler:
    async def handler(_peer: str) -> Sequence[object]:
        return values

    return handler
