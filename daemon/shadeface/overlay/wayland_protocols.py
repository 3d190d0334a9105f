"""The Wayland protocols that pywayland may not ship, as far as the painter uses them.

A message's place in its list is its opcode, so some are listed only to hold their place.
"""

from typing import Any

from pywayland.protocol.wayland import WlOutput, WlSurface
from pywayland.protocol_core import Argument, ArgumentType, Interface, Proxy

OVERLAY_LAYER = 3
EVERY_EDGE = 0b1111
IGNORE_PANELS = -1

_Messages = dict[str, list[Any]]
_INT, _UINT = Argument(ArgumentType.Int), Argument(ArgumentType.Uint)
_SURFACE = Argument(ArgumentType.Object, interface=WlSurface)
_OUTPUT = Argument(ArgumentType.Object, nullable=True, interface=WlOutput)
_TEXT, _ANY = Argument(ArgumentType.String), Argument(ArgumentType.Object, nullable=True)


def _describe(name: str, requests: _Messages, events: _Messages) -> Any:
    interface: Any = type(name, (Interface,), {"name": name, "version": 1})
    for declare, messages in [(interface.request, requests), (interface.event, events)]:
        for message, arguments in messages.items():
            declare(*arguments)(_named(message))
    interface._gen_c()
    methods = {
        request: _destructor(opcode) if request == "destroy" else _sender(opcode, arguments)
        for opcode, (request, arguments) in enumerate(requests.items())
    }
    interface.proxy_class = type(name, (Proxy,), {"interface": interface, **methods})
    return interface


def _named(name: str) -> Any:
    """pywayland takes a message's name from a function."""

    def message() -> None: ...

    message.__name__ = name
    return message


def _destructor(opcode: int) -> Any:
    def destroy(proxy: Any) -> None:
        proxy._marshal(opcode)
        proxy._destroy()

    return destroy


def _sender(opcode: int, arguments: list[Any]) -> Any:
    if arguments and arguments[0].argument_type is ArgumentType.NewId:
        created = arguments[0].interface
        return lambda proxy, *values: proxy._marshal_constructor(opcode, created, *values)
    return lambda proxy, *values: proxy._marshal(opcode, *values)


LayerSurface = _describe(
    "zwlr_layer_surface_v1",
    {
        "set_size": [_UINT, _UINT],
        "set_anchor": [_UINT],
        "set_exclusive_zone": [_INT],
        "set_margin": [_INT] * 4,
        "set_keyboard_interactivity": [_UINT],
        "get_popup": [_ANY],
        "ack_configure": [_UINT],
        "destroy": [],
    },
    {"configure": [_UINT] * 3, "closed": []},
)
LayerShell = _describe(
    "zwlr_layer_shell_v1",
    {
        "get_layer_surface": [
            Argument(ArgumentType.NewId, interface=LayerSurface),
            _SURFACE,
            _OUTPUT,
            _UINT,
            _TEXT,
        ]
    },
    {},
)
Viewport = _describe(
    "wp_viewport",
    {
        "destroy": [],
        "set_source": [Argument(ArgumentType.Fixed)] * 4,
        "set_destination": [_INT, _INT],
    },
    {},
)
Viewporter = _describe(
    "wp_viewporter",
    {"destroy": [], "get_viewport": [Argument(ArgumentType.NewId, interface=Viewport), _SURFACE]},
    {},
)
Toplevel = _describe(
    "xdg_toplevel",
    {
        "destroy": [],
        "set_parent": [_ANY],
        "set_title": [_TEXT],
        "set_app_id": [_TEXT],
        "show_window_menu": [_ANY, _UINT, _INT, _INT],
        "move": [_ANY, _UINT],
        "resize": [_ANY, _UINT, _UINT],
        "set_max_size": [_INT, _INT],
        "set_min_size": [_INT, _INT],
        "set_maximized": [],
        "unset_maximized": [],
        "set_fullscreen": [_OUTPUT],
    },
    {"configure": [_INT, _INT, Argument(ArgumentType.Array)], "close": []},
)
Window = _describe(
    "xdg_surface",
    {
        "destroy": [],
        "get_toplevel": [Argument(ArgumentType.NewId, interface=Toplevel)],
        "get_popup": [_ANY] * 3,
        "set_window_geometry": [_INT] * 4,
        "ack_configure": [_UINT],
    },
    {"configure": [_UINT]},
)
WindowManager = _describe(
    "xdg_wm_base",
    {
        "destroy": [],
        "create_positioner": [_ANY],
        "get_xdg_surface": [Argument(ArgumentType.NewId, interface=Window), _SURFACE],
        "pong": [_UINT],
    },
    {"ping": [_UINT]},
)
LockscreenOverlay = _describe("kde_lockscreen_overlay_v1", {"allow": [_SURFACE]}, {})
