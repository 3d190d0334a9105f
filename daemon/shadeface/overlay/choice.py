"""Which painter suits this desktop. Each is imported only if chosen, to keep the agent small."""

import os
from contextlib import ExitStack

from shadeface.bus.connection import Bus
from shadeface.overlay.gnome import GnomePainter
from shadeface.overlay.painter import DisplayError, Painter


async def open_painter(x_display: str | None, cleanup: ExitStack) -> Painter:
    """For the X display if one is named, or else for the desktop in the environment."""
    wayland_display = os.environ.get("WAYLAND_DISPLAY")
    if x_display is not None or not wayland_display:
        from shadeface.overlay.x11 import X11Painter

        return X11Painter(x_display or os.environ.get("DISPLAY", ""))

    try:
        from shadeface.overlay.wayland import WaylandPainter
    except ModuleNotFoundError as error:
        raise DisplayError(
            "Wayland needs pywayland: install the package libwayland-dev, then shadeface[wayland]"
        ) from error

    painter = WaylandPainter(wayland_display)
    cleanup.callback(painter.close)
    session_bus = os.environ.get("DBUS_SESSION_BUS_ADDRESS")
    if painter.has_layer_shell or not session_bus:
        return painter
    return GnomePainter(await Bus.connect(session_bus), fallback=painter)
