"""Calls a tool, and says what became of the call."""

from __future__ import annotations

import inspect
import threading
from types import ModuleType, TracebackType
from typing import Any

from . import blame, loop
from .endings import EndsRun
from .held import Held
from .jsonable import jsonable, text_of
from .network import Guard
from .properties import Properties
from .standins import wants
from .tool import INVALID, Lacking, Refused, ServerError, Tool, Unsendable, file_of, raised

Answer = dict[str, Any]
POOL_THREADS = ("ThreadPoolExecutor", "asyncio_", "AnyIO worker")


class Caller:
    def __init__(self, tools: list[Tool], module: ModuleType, guard: Guard, debug: bool) -> None:
        self.tools = {tool.name: (tool, file_of(tool.function) or getattr(module, "__file__", None)) for tool in tools}
        self.guard = guard
        self.debug = debug
        self.last: TracebackType | None = None
        for tool in tools:
            tool.prepare()
        self.held = Held()
        self.properties = Properties(module, self.held)
        self.threads = set(threading.enumerate())
        if any(inspect.iscoroutinefunction(tool.function) for tool in tools):
            __import__("asyncio")  # now, so that no call is charged for it

    def call(self, name: str, arguments: Any) -> Answer:
        answer = self.read(name, arguments)
        self.held.stale = True
        return answer

    def read(self, name: str, arguments: Any) -> Answer:
        """Makes a call that is known to leave the context and the state alone."""
        if self.properties.all:
            return self.properties.around(name, arguments, lambda: self.answer(name, arguments))
        return self.answer(name, arguments)

    def answer(self, name: str, arguments: Any) -> Answer:
        if name not in self.tools:
            return {"text": f"Unknown tool: {name}", "error": True}
        self.last = None
        if not isinstance(arguments, dict):
            return {"text": "the arguments must be an object", "error": True}
        tool, own_file = self.tools[name]
        raised.clear()
        wants.begin(own_file, tool.function)
        self.guard.begin()
        at_fault, remedy = False, ""
        try:
            result = tool.call(arguments)
            if hasattr(type(result), "__await__"):
                result = loop.finish(result)
            answer: Answer = {"text": result if type(result) is str else text_of(result, tool.strict)}
            if tool.output_schema is not None:
                answer["structured"] = jsonable(result)
        except Unsendable as error:
            answer = {"text": "", "malformed": blame.message_of(error)}
            raised.clear()
        except Lacking as error:
            answer = {"text": "", "error": True, "lacks": str(error)}
        except Refused as error:
            answer = {"text": blame.message_of(error), "error": True}
            at_fault = isinstance(error, ServerError)
        except EndsRun as ended:
            answer = {"text": f"{INVALID}{blame.message_of(ended.error)}", "error": True}
            raised.append(ended.error)
            remedy = ended.remedy
        except BaseException as error:
            # Unless it passed through the user's code, the framework turned the call down.
            answer = {"text": f"{INVALID}{blame.message_of(error)}", "error": True}
            raised.insert(0, error)
        if raised:
            self.accuse(answer, own_file, arguments, at_fault)
        if remedy and "thrown" in answer:
            answer["thrown"]["ends_run"] = remedy
        if self.guard.blocked:
            answer["blocked"] = self.guard.blocked
        return answer

    def batch(self, calls: list[dict[str, Any]]) -> list[Answer]:
        """Runs async tools at the same time. Blame is left to single calls, where it is plain whose it is."""
        if not all(inspect.iscoroutinefunction(self.tools[call["tool"]][0].function) for call in calls):
            return [self.call(call["tool"], call.get("arguments", {})) for call in calls]
        import asyncio

        async def one(call: dict[str, Any]) -> Answer:
            tool = self.tools[call["tool"]][0]
            try:
                result = tool.call(call.get("arguments", {}))
                result = await result if hasattr(type(result), "__await__") else result
                answer: Answer = {"text": text_of(result, tool.strict)}
                return answer if tool.output_schema is None else {**answer, "structured": jsonable(result)}
            except Exception as error:
                return {"text": f"{INVALID}{blame.message_of(error)}", "error": True}

        async def together() -> list[Answer]:
            return await asyncio.gather(*map(one, calls))

        raised.clear()
        self.guard.begin()
        self.held.stale = True
        answers: list[Answer] = loop.finish(together())
        return [{**answer, "error": True} for answer in answers] if raised or self.guard.blocked else answers

    def accuse(self, answer: Answer, own_file: str | None, arguments: dict[str, Any], at_fault: bool) -> None:
        found = next(filter(None, (blame.culprit(error, own_file) for error in reversed(raised))), None)
        if found is None:
            return
        error, thrown = found
        answer["text"] = f"{type(error).__name__}: {thrown['message']}"
        answer["exit"] = isinstance(error, SystemExit | KeyboardInterrupt)
        if not thrown["deliberate"] and not answer["exit"] and (advice := wants.behind(thrown["message"])):
            answer["lacks"] = advice
            return
        # Elsewhere a parser's complaint is a refusal, but a server that lets it out has crashed.
        thrown["fault"] = at_fault and not thrown["deliberate"] and isinstance(error, ValueError | ArithmeticError)
        answer["thrown"] = thrown
        if (name := blame.unset_variable(error)) not in arguments.values():
            answer["unset"] = name
        if self.debug:
            self.last = own_frames(error, own_file)

    def idle(self) -> bool:
        loop.drain()
        return all(thread in self.threads or thread.name.startswith(POOL_THREADS) for thread in threading.enumerate())


def own_frames(error: BaseException, own_file: str | None) -> TracebackType | None:
    """The traceback from the first to the last line of the user's code, which is where a debugger should stop."""
    stack = blame.entries(error)
    own = [at for at, entry in enumerate(stack) if blame.is_own(entry.tb_frame.f_code.co_filename, own_file)]
    if not own:
        return error.__traceback__
    stack[own[-1]].tb_next = None
    return stack[own[0]]
