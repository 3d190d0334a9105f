"""Runs in the guest: asks for a screen as the daemon does, and holds one picture on it."""

import asyncio
import sys

from shadeface.bus.connection import Bus
from shadeface.bus.interface import SYSTEM_BUS
from shadeface.light.challenge import Challenge
from shadeface.obstacles import UnavailableError
from shadeface.pace import PACE, Pace
from shadeface.policy.occasions import Occasion
from shadeface.policy.seat import LogindSeat
from shadeface.service import console
from shadeface.service.agents import Agents
from shadeface.tasks import run_service
from tests.support.picture import STEP


async def main():
    PACE.set(Pace(patience=30))
    bus = await Bus.connect(SYSTEM_BUS)
    try:
        seat = LogindSeat(bus)
        agents = Agents(bus, seat, console.Console("nobody"))
        (screen,) = await agents.screens_of(await seat.active(), Occasion.LOG_IN)
        async with screen.showing(Challenge((STEP,), 30)):
            print("showing", flush=True)
            await asyncio.Future()
    except UnavailableError as error:
        print(error.obstacle, flush=True)


if __name__ == "__main__":
    sys.exit(run_service("console scan", main()))
