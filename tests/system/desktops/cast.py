"""The demo's daemon with another user at the seat, and its camera on part of the screen."""

import sys
from pathlib import Path

from shadeface.policy.seat import Session
from shadeface.simulation.demo import stand_ins
from shadeface.simulation.demo.layout import Layout

if sys.argv.pop(1) == "daemon":
    from shadeface.simulation.demo import daemon

    seated = int(sys.argv.pop(1))

    class Seat(stand_ins.OwnSeat):
        async def active(self):
            return Session("demo", seated)

    daemon.OwnSeat = Seat
    sys.exit(daemon.main())
else:
    from shadeface.simulation.demo import camera

    left, whole = int(sys.argv[1]), camera.map_pixels
    camera.map_pixels = lambda framebuffer: whole(framebuffer)[:, left:]
    camera.main(Layout(Path(sys.argv[2])))
