"""Painting on GNOME, through the Shell extension in packaging/gnome."""

from shadeface.bus.connection import Bus, BusError
from shadeface.bus.interface import Interface, Signature
from shadeface.light.challenge import Step
from shadeface.overlay.painter import DisplayError, Painter
from shadeface.tasks import first_of

EXTENSION = Interface(
    "org.shadeface.Painter1",
    "/org/shadeface/Painter1",
    {
        "Screens": Signature("", "as"),
        "Prepare": Signature("s", ""),
        "Paint": Signature("a(ddddyyy)", ""),
        "Remove": Signature("", ""),
    },
)


class GnomePainter:
    """The extension may come and go, and first loads at the log-in after its installation."""

    def __init__(self, session_bus: Bus, fallback: Painter) -> None:
        self._bus = session_bus
        self._fallback = fallback
        self._falling_back = False

    async def screens(self, locked: bool) -> list[str]:
        try:
            (names,) = await self._bus.call(EXTENSION.name, EXTENSION, "Screens")
        except BusError:
            return await self._fallback.screens(locked)
        return list(names)

    async def prepare(self, screen: str, locked: bool) -> None:
        self._falling_back = False
        try:
            await self._bus.call(EXTENSION.name, EXTENSION, "Prepare", screen)
        except BusError as error:
            if locked:
                raise DisplayError(f"cannot create the overlay: {error}") from error
            self._falling_back = True
            await self._fallback.prepare(screen, locked)

    def paint(self, step: Step) -> None:
        if self._falling_back:
            self._fallback.paint(step)
        else:
            bands = [[band.x0, band.y0, band.x1, band.y1, *band.rgb] for band in step.bands]
            self._bus.tell(EXTENSION.name, EXTENSION, "Paint", bands)

    def remove(self) -> None:
        if self._falling_back:
            self._fallback.remove()
        else:
            self._bus.tell(EXTENSION.name, EXTENSION, "Remove")

    async def lost(self) -> None:
        await first_of(self._bus.closed(), self._fallback.lost())
