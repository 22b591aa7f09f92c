"""One event loop for all that the host awaits, since clients and locks stay bound to the loop that first used them."""

from __future__ import annotations

import contextlib
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Any

from . import blame
from .network import guard

if TYPE_CHECKING:
    import asyncio

loop: asyncio.AbstractEventLoop | None = None
lasting: set[asyncio.Future[Any]] = set()


def finish(awaitable: Awaitable[Any]) -> Any:
    import asyncio

    global loop
    if loop is None or loop.is_closed():
        loop = asyncio.new_event_loop()
    running = loop
    asyncio.set_event_loop(running)
    task = asyncio.ensure_future(awaitable, loop=running)
    # A blocked call has nothing more to show, and its retries would look like a hang.
    guard.on_block = lambda: running.call_soon_threadsafe(lambda: running.call_later(0.02, task.cancel))
    return running.run_until_complete(task)


def start(serve: Callable[[Callable[[Any], None]], Awaitable[Any]]) -> Any:
    """Runs a server for as long as the host lives. It returns what serve hands to its argument once it is ready."""
    import asyncio

    async def ready() -> Any:
        handed = asyncio.get_running_loop().create_future()
        task = asyncio.ensure_future(serve(handed.set_result))
        lasting.add(task)
        await asyncio.wait([handed, task], return_when=asyncio.FIRST_COMPLETED)
        if not handed.done():
            raise blame.origin(task.exception() or RuntimeError("the server stopped as it started"))
        return handed.result()

    return finish(ready())


def drain() -> None:
    """Gives the tasks that calls left behind a moment to run. One that exits ends the process."""
    if loop is None or loop.is_closed():
        return
    import asyncio

    codes = {task: getattr(task.get_coro(), "cr_code", None) for task in asyncio.all_tasks(loop)}
    if tasks := [task for task, code in codes.items() if code and blame.is_own(code.co_filename)]:
        with contextlib.suppress(Exception):
            loop.run_until_complete(asyncio.wait(tasks, timeout=0.05))
