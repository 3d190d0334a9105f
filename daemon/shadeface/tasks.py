"""Structured use of asyncio tasks: none outlives the code that started it."""

import asyncio
import logging
import signal
import sys
from collections.abc import AsyncIterator, Coroutine
from contextlib import asynccontextmanager
from typing import Any, TypeVar

from shadeface import watchdog
from shadeface.errors import ShadefaceError

T = TypeVar("T")


@asynccontextmanager
async def alongside(work: Coroutine[Any, Any, T]) -> AsyncIterator[asyncio.Task[T]]:
    """Run `work` during the block; afterwards cancel it, and wait for its clean-up."""
    task = asyncio.create_task(work)
    try:
        yield task
    finally:
        task.cancel()
        await asyncio.gather(task, return_exceptions=True)


async def first_of(*works: Coroutine[Any, Any, T]) -> T:
    """The result of whichever ends first, or of the earlier listed. The others are cancelled."""
    tasks = [asyncio.create_task(work) for work in works]
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        return next(task for task in tasks if task in done).result()
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


def run_service(name: str, service: Coroutine[Any, Any, None]) -> int:
    """The main loop of a long-lived process: until it ends or is signalled. Gives the status."""

    async def signalled() -> None:
        stop = asyncio.Event()
        for number in (signal.SIGTERM, signal.SIGINT):
            asyncio.get_running_loop().add_signal_handler(number, stop.set)
        await stop.wait()

    logging.basicConfig(level=logging.INFO, format="%(message)s")
    watchdog.ENABLED.set(True)
    try:
        asyncio.run(first_of(signalled(), service))
    except ShadefaceError as error:
        print(f"{name}: {error}", file=sys.stderr)
        return 2
    return 0
