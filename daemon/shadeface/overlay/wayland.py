"""Painting on Wayland through layer-shell, and above the lock screens of KDE and Hyprland.

Without layer-shell it opens a full-screen window, which only an unlocked desktop shows.
"""

import asyncio
import os
import time
from collections.abc import Callable
from contextlib import ExitStack
from itertools import count
from typing import Any

from pywayland.client import Display
from pywayland.protocol.wayland import WlCompositor, WlOutput, WlSeat, WlShm

from shadeface.light.challenge import Colour, Step
from shadeface.overlay import wayland_protocols as protocols
from shadeface.overlay.painter import DisplayError, read_while, sleep_until
from shadeface.overlay.pointer_guard import PointerGuard
from shadeface.overlay.raster import raster
from shadeface.overlay.wayland_protocols import (
    LayerShell,
    LockscreenOverlay,
    Viewporter,
    WindowManager,
)

# The compositor stretches this over the output, whatever its size, scale and rotation.
_WIDTH, _HEIGHT = 640, 360
_ARGB8888, _XRGB8888 = 0, 1
_NAMED_OUTPUTS = 4  # the version of wl_output that tells the connector's name
_CONFIGURE_SECONDS = 1.5
# A window opens black, and stays so until that is too long ago to count as a flash.
_OPENING_SECONDS = 1.0
_NEEDED = (WlCompositor, WlShm, Viewporter, WindowManager)

_Resize = Callable[[int, int], None]


class WaylandPainter:
    def __init__(self, display: str) -> None:
        self._display: Any = Display(display)
        try:
            self._display.connect()
        except ValueError as error:
            raise DisplayError(f"cannot open the Wayland display {display!r}") from error
        self._globals: dict[Any, Any] = {}
        self._outputs: dict[int, Any] = {}
        self._is_hyprland = False
        self._guard = PointerGuard()
        self._registry = self._display.get_registry()
        self._registry.dispatcher["global"] = self._add_global
        self._registry.dispatcher["global_remove"] = self._remove_global
        self._overlay = ExitStack()
        self._surface: Any = None
        self._opened = -_OPENING_SECONDS
        self._display.roundtrip()
        if missing := [needed.name for needed in _NEEDED if needed not in self._globals]:
            self._display.disconnect()
            raise DisplayError(f"the compositor lacks {', '.join(missing)}")
        self._globals[WindowManager].dispatcher["ping"] = lambda base, serial: base.pong(serial)
        self.has_layer_shell = LayerShell in self._globals

    async def screens(self, locked: bool) -> list[str]:
        if self._display.roundtrip() < 0:
            raise DisplayError("the compositor has gone")
        if locked and not (LockscreenOverlay in self._globals or self._is_hyprland):
            return []
        return [output.user_data for output in self._outputs.values()]

    async def prepare(self, screen: str, locked: bool) -> None:
        output = next((o for o in self._outputs.values() if o.user_data == screen), None)
        if output is None:
            raise DisplayError(f"there is no screen {screen!r}")
        if locked and LockscreenOverlay in self._globals:
            shield = self._overlay.enter_context(ExitStack())
            self._attach(await self._cover(output, shield), bytes(4), 1, _ARGB8888, shield)
            self._guard.at_rest(lambda: self._destroy(shield))
            self._overlay.callback(self._guard.at_rest, None)
        await self._let_window_open()  # the last one may have been cut short
        self._surface = await self._cover(output, self._overlay)
        # With an empty input region, the pointer acts on whatever lies beneath.
        nowhere = self._globals[WlCompositor].create_region()
        self._surface.set_input_region(_owned(nowhere, self._overlay))
        if not self.has_layer_shell:
            self.paint(Step(0, ()))
            self._opened = time.monotonic()
            await self._let_window_open()

    def paint(self, step: Step) -> None:
        pixels = raster(step, _WIDTH, _HEIGHT, _xrgb)
        self._attach(self._surface, pixels, _WIDTH, _XRGB8888, self._overlay)

    def remove(self) -> None:
        self._destroy(self._overlay)

    async def lost(self) -> None:
        await read_while(self._display.get_fd(), self._dispatch)

    def close(self) -> None:
        """Left to the garbage collector, the display may be freed before its proxies."""
        self._display.disconnect()

    async def _let_window_open(self) -> None:
        await sleep_until(self._opened + _OPENING_SECONDS)

    def _dispatch(self) -> bool:
        try:
            self._display.read()
            self._display.dispatch()
        except RuntimeError:
            return False
        self._display.flush()
        return True

    async def _cover(self, output: Any, owner: ExitStack) -> Any:
        """A surface over the whole output, which shows once it has a buffer."""
        surface = _owned(self._globals[WlCompositor].create_surface(), owner)
        viewport = _owned(self._globals[Viewporter].get_viewport(surface), owner)
        sized = asyncio.Event()

        def resize(width: int, height: int) -> None:
            if width and height:  # a zero is a protocol error
                viewport.set_destination(width, height)
                sized.set()

        give_role = self._make_layer if self.has_layer_shell else self._make_window
        give_role(surface, output, resize, owner)
        surface.commit()
        self._display.flush()
        try:
            async with asyncio.timeout(_CONFIGURE_SECONDS):
                await sized.wait()
        except TimeoutError:
            raise DisplayError("the compositor gave the overlay no size") from None
        return surface

    def _make_layer(self, surface: Any, output: Any, resize: _Resize, owner: ExitStack) -> None:
        kde = self._globals.get(LockscreenOverlay)
        # KWin takes the namespace for a window type, and animates the opening of most others.
        layer = self._globals[LayerShell].get_layer_surface(
            surface, output, protocols.OVERLAY_LAYER, "utility" if kde else "shadeface"
        )
        _owned(layer, owner)
        layer.set_anchor(protocols.EVERY_EDGE)
        layer.set_exclusive_zone(protocols.IGNORE_PANELS)

        def configure(_layer: object, serial: int, width: int, height: int) -> None:
            layer.ack_configure(serial)
            resize(width, height)

        layer.dispatcher["configure"] = configure
        if kde:
            kde.allow(surface)

    def _make_window(self, surface: Any, output: Any, resize: _Resize, owner: ExitStack) -> None:
        window = _owned(self._globals[WindowManager].get_xdg_surface(surface), owner)
        toplevel = _owned(window.get_toplevel(), owner)
        toplevel.set_title("shadeface")
        toplevel.set_fullscreen(output)
        size = [0, 0]

        def propose(_toplevel: object, width: int, height: int, _states: object) -> None:
            size[:] = width, height

        def configure(_window: object, serial: int) -> None:
            window.ack_configure(serial)
            resize(*size)

        toplevel.dispatcher["configure"] = propose
        window.dispatcher["configure"] = configure

    def _attach(self, surface: Any, pixels: bytes, width: int, kind: int, owner: ExitStack) -> None:
        with os.fdopen(os.memfd_create("shadeface"), "wb") as memory:
            memory.write(pixels)
            memory.flush()
            pool = self._globals[WlShm].create_pool(memory.fileno(), len(pixels))
        buffer = pool.create_buffer(0, width, len(pixels) // (4 * width), 4 * width, kind)
        pool.destroy()
        surface.attach(_owned(buffer, owner), 0, 0)
        surface.damage(0, 0, 2**31 - 1, 2**31 - 1)
        surface.commit()
        self._display.flush()

    def _destroy(self, owner: ExitStack) -> None:
        owner.close()
        self._display.flush()

    def _add_global(self, registry: Any, number: int, name: str, version: int) -> None:
        self._is_hyprland |= name.startswith("hyprland_")
        if name == WlOutput.name:
            output = registry.bind(number, WlOutput, min(version, _NAMED_OUTPUTS))
            taken = {other.user_data for other in self._outputs.values()}
            output.user_data = next(n for i in count(1) if (n := f"output-{i}") not in taken)
            output.dispatcher["name"] = lambda _, name: setattr(output, "user_data", name)
            self._outputs[number] = output
        if name == WlSeat.name:
            self._guard.watch(registry.bind(number, WlSeat, 1))
        for interface in (*_NEEDED, LayerShell, LockscreenOverlay):
            if name == interface.name:
                self._globals[interface] = registry.bind(number, interface, 1)

    def _remove_global(self, _registry: object, number: int) -> None:
        if output := self._outputs.pop(number, None):
            output.destroy()


def _owned(proxy: Any, owner: ExitStack) -> Any:
    owner.callback(proxy.destroy)
    return proxy


def _xrgb(rgb: Colour) -> bytes:
    return bytes((*reversed(rgb), 0xFF))
