"""Connections to a private bus."""

import asyncio
import os
from contextlib import asynccontextmanager
from xml.sax.saxutils import escape

from shadeface.bus.connection import Bus
from tests.support.project import ME, ROOT

PACKAGED_POLICY = f"<includedir>{escape(str(ROOT / 'packaging/dbus'))}</includedir>"


@asynccontextmanager
async def connected(address, account=ME):
    """The bus takes the uid of the moment of connecting."""
    os.setresuid(account.uid, account.uid, ME.uid)
    try:
        bus = await Bus.connect(address)
    finally:
        os.setresuid(ME.uid, ME.uid, ME.uid)
    try:
        yield bus
    finally:
        await bus.close()


async def eventually(condition, seconds=10):
    async with asyncio.timeout(seconds):
        while not condition():
            await asyncio.sleep(0.002)


async def until_owned(bus, name):
    async for owner in bus.owners(name):
        if owner:
            return
