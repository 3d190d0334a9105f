"""The X11 painter, judged by the pixels of a real X server."""

import asyncio

import pytest
import xcffib
from xcffib import composite, xproto

from shadeface.light.challenge import Band, Step
from shadeface.overlay.painter import DisplayError
from shadeface.overlay.x11 import X11Painter
from shadeface.simulation.demo.virtual_screen import HEIGHT, WIDTH, map_pixels, start_screen
from shadeface.tasks import alongside
from tests.support.processes import wait_for

SCREEN = "screen"  # as Xvfb names its output
STEP = Step(0, (Band(0, 0, 0.5, 1), Band(0, 0.5, 0.25, 1, (10, 200, 90))))


class Desktop:
    """Another client of the display."""

    def __init__(self, place):
        self.display = start_screen(place.children, place.layout)
        self.pixels = map_pixels(place.layout.framebuffer)
        self.connection = xcffib.connect(self.display)
        self.core = self.connection.core
        self.root = self.connection.get_setup().roots[0].root

    def open_window(self, *, override, parent=None, size=(WIDTH, HEIGHT)):
        window = self.connection.generate_id()
        mask = xproto.CW.BackPixel | xproto.CW.OverrideRedirect
        geometry = (0, 0, *size, 0, xproto.WindowClass.InputOutput, 0)
        self.core.CreateWindow(
            0, window, parent or self.root, *geometry, mask, [0x404040, override]
        )
        self.core.MapWindowChecked(window).check()
        return window

    def lift(self, window):
        above = [xproto.StackMode.Above]
        self.core.ConfigureWindowChecked(window, xproto.ConfigWindow.StackMode, above).check()

    def shows_the_step(self):
        expected = self.pixels * 0
        expected[:, : WIDTH // 2] = 255
        expected[HEIGHT // 2 :, : WIDTH // 4] = (90, 200, 10)
        return (self.pixels == expected).all()

    async def painted(self):
        painter = X11Painter(self.display)
        await painter.prepare(SCREEN, False)
        painter.paint(STEP)
        wait_for(self.shows_the_step, 5)
        return painter


@pytest.fixture
def desktop(place):
    return Desktop(place)


async def test_steps_replace_each_other_and_the_desktop_returns(desktop):
    before = desktop.pixels.copy()
    painter = await desktop.painted()
    for _ in range(2):
        painter.paint(Step(0.1, ()))
        wait_for(lambda: not desktop.pixels.any())
        painter.remove()
        wait_for(lambda: (desktop.pixels == before).all())
        await painter.prepare(SCREEN, False)
        assert (desktop.pixels == before).all()


@pytest.mark.parametrize("in_compositor_overlay", [False, True])
async def test_it_stays_above_a_locker_that_raises_itself(desktop, in_compositor_overlay):
    parent = None
    if in_compositor_overlay:
        extension = desktop.connection(composite.key)
        parent = extension.GetOverlayWindow(desktop.root).reply().overlay_win
    locker = desktop.open_window(override=True, parent=parent)
    painter = await desktop.painted()
    desktop.lift(locker)
    assert desktop.shows_the_step()
    painter.remove()
    wait_for(lambda: (desktop.pixels == 0x40).all())


async def test_it_covers_windows_that_lie_above_the_wallpaper(desktop):
    desktop.open_window(override=False)
    desktop.open_window(override=False, size=(100, 100))
    painter = await desktop.painted()
    assert desktop.shows_the_step()
    painter.remove()


async def test_it_takes_neither_pointer_nor_keyboard(desktop):
    window = desktop.open_window(override=False)
    desktop.core.SetInputFocusChecked(xproto.InputFocus.Parent, window, 0).check()
    painter = await desktop.painted()
    assert desktop.core.QueryPointer(desktop.root).reply().child == window
    assert desktop.core.GetInputFocus().reply().focus == window
    painter.remove()


async def test_it_outlives_a_locker_but_not_the_display(desktop, place):
    locker = desktop.open_window(override=True)
    painter = await desktop.painted()
    async with alongside(painter.lost()) as lost:
        desktop.core.DestroyWindowChecked(locker).check()
        painter.paint(STEP)
        painter.remove()
        await painter.prepare(SCREEN, False)
        painter.paint(STEP)
        await asyncio.to_thread(wait_for, desktop.shows_the_step)
        assert not lost.done()
        place.children.close()
        await lost
    painter.remove()
    with pytest.raises(DisplayError, match="cannot create the overlay"):
        await painter.prepare(SCREEN, False)


def test_a_bad_display_is_named():
    with pytest.raises(DisplayError, match="nonsense"):
        X11Painter("nonsense")
