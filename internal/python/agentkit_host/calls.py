"""Calls a tool, and says what became of the call."""

from __future__ import annotations

import contextlib
import inspect
import json
import sys
import threading
from collections.abc import Awaitable
from types import ModuleType, TracebackType
from typing import TYPE_CHECKING, Any

from . import blame
from .jsonable import jsonable
from .network import Guard
from .tool import Refused, Tool, Unsendable, raised

if TYPE_CHECKING:
    import asyncio

Answer = dict[str, Any]
POOL_THREADS = ("ThreadPoolExecutor", "asyncio_", "AnyIO worker")
as_text = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode


def file_of(tool: Tool, module: ModuleType) -> str | None:
    code = getattr(inspect.unwrap(tool.function), "__code__", None) if tool.function else None
    return code.co_filename if code else getattr(module, "__file__", None)


class Caller:
    def __init__(self, tools: list[Tool], module: ModuleType, guard: Guard, debug: bool) -> None:
        self.tools = {tool.name: (tool, file_of(tool, module)) for tool in tools}
        self.guard = guard
        self.debug = debug
        self.last: TracebackType | None = None
        self.loop: asyncio.AbstractEventLoop | None = None
        self.threads = set(threading.enumerate())
        if any(inspect.iscoroutinefunction(tool.function) for tool in tools):
            __import__("asyncio")  # now, so that no call is charged for it

    def call(self, name: str, arguments: Any) -> Answer:
        if name not in self.tools:
            return {"text": f"Unknown tool: {name}", "error": True}
        tool, own_file = self.tools[name]
        raised.clear()
        self.guard.begin()
        self.last = None
        try:
            result = tool.call(arguments)
            if hasattr(type(result), "__await__"):
                result = self.finish(result)
            value = jsonable(result)
            answer: Answer = {"text": value if type(value) is str else as_text(value)}
            if tool.output_schema is not None:
                answer["structured"] = value
        except Unsendable as error:
            answer = {"text": "", "malformed": blame.message_of(error)}
        except Refused as error:
            answer = {"text": blame.message_of(error), "error": True}
        except BaseException as error:
            answer = {"text": f"{type(error).__name__}: {blame.message_of(error)}", "error": True}
            # A framework may have wrapped the exception, so its cause is the last resort.
            raised[:0] = [cause for cause in (error.__cause__, error) if cause is not None]
        if raised:
            self.accuse(answer, own_file, arguments)
        if self.guard.blocked:
            answer["blocked"] = self.guard.blocked
        return answer

    def accuse(self, answer: Answer, own_file: str | None, arguments: Any) -> None:
        for error in reversed(raised):
            if thrown := blame.describe(error, own_file):
                error = blame.origin(error)
                answer["thrown"] = thrown
                answer["exit"] = isinstance(error, SystemExit | KeyboardInterrupt)
                name = blame.unset_variable(error)
                if not (isinstance(arguments, dict) and name in arguments.values()):
                    answer["unset"] = name
                if self.debug:
                    self.last = own_frames(error, own_file)
                return

    def finish(self, awaitable: Awaitable[Any]) -> Any:
        """Awaits on one loop for all calls, since clients and locks stay bound to the loop that first used them."""
        import asyncio

        if self.loop is None or self.loop.is_closed():
            self.loop = asyncio.new_event_loop()
        loop = self.loop
        asyncio.set_event_loop(loop)
        task = asyncio.ensure_future(awaitable, loop=loop)
        # A blocked call has nothing more to show, and its retries would look like a hang.
        self.guard.on_block = lambda: loop.call_soon_threadsafe(lambda: loop.call_later(0.02, task.cancel))
        return loop.run_until_complete(task)

    def idle(self) -> bool:
        if self.loop is not None and not self.loop.is_closed():
            self.drain(self.loop)
        return all(thread in self.threads or thread.name.startswith(POOL_THREADS) for thread in threading.enumerate())

    def drain(self, loop: asyncio.AbstractEventLoop) -> None:
        """Gives the tasks that calls left behind a moment to run. One that exits ends the process."""
        asyncio = sys.modules["asyncio"]
        codes = {task: getattr(task.get_coro(), "cr_code", None) for task in asyncio.all_tasks(loop)}
        if tasks := [task for task, code in codes.items() if code and blame.is_own(code.co_filename)]:
            with contextlib.suppress(Exception):
                loop.run_until_complete(asyncio.wait(tasks, timeout=0.05))


def own_frames(error: BaseException, own_file: str | None) -> TracebackType | None:
    """The traceback from the first to the last line of the user's code, which is where a debugger should stop."""
    stack = blame.entries(error)
    own = [at for at, entry in enumerate(stack) if blame.is_own(entry.tb_frame.f_code.co_filename, own_file)]
    if not own:
        return error.__traceback__
    stack[own[-1]].tb_next = None
    return stack[own[0]]
