"""Watches a whole agent whose model agentkit plays. Package record has the settings and the events."""

from __future__ import annotations

import contextlib
import json
import os
import re
import runpy
import sys
import threading
from types import FrameType, ModuleType, TracebackType
from typing import Any, NoReturn

from . import blame, network, remote

# The packages that run an agent's loop. What they raise, they raise for every agent.
FRAMEWORK = re.compile(
    r"-packages[/\\](?:agents|langgraph|langchain\w*|pydantic_ai|pydantic_graph|google[/\\](?:adk|genai)|openai"
    r"|anthropic|litellm|crewai|autogen\w*|llama_index|workflows|smolagents|swarm|agno|strands)[/\\]"
)
CONTROL_FLOW = (StopIteration, StopAsyncIteration)
settings: dict[str, Any] = {}


def write(event: dict[str, Any]) -> None:
    with contextlib.suppress(OSError), open(settings["journal"], "ab", buffering=0) as journal:
        journal.write(f"{json.dumps(event)}\n".encode())


def is_frameworks(error: BaseException) -> bool:
    """Whether a framework lies between the user's last line and the place where an exception began."""
    for entry in reversed(blame.entries(blame.origin(error))):
        file = entry.tb_frame.f_code.co_filename
        if FRAMEWORK.search(file):
            return True
        if blame.is_own(file):
            return False
    return False


def describe(error: BaseException) -> dict[str, Any]:
    """The exception as a tool.Thrown. A framework may have wrapped one of the user's own."""
    for cause in reversed(blame.causes(blame.origin(error))):
        thrown = blame.describe(cause)
        if thrown and not is_frameworks(cause):
            return thrown
    inner = blame.origin(error)
    return {"class": type(inner).__name__, "message": blame.message_of(inner), "framework": True}


def note(kind: str, error: BaseException) -> None:
    with contextlib.suppress(Exception):
        event = {kind: describe(error)}
        variable = blame.unset_variable(error)
        write({**event, "unset": variable} if variable else event)


def on_call(frame: FrameType, _event: str, _arg: object) -> Any:
    if not blame.is_own(frame.f_code.co_filename):
        return None
    frame.f_trace_lines = False
    return on_event


def on_event(_frame: FrameType, event: str, arg: Any) -> Any:
    if event == "exception" and isinstance(arg[1], Exception) and not isinstance(arg[1], CONTROL_FLOW):
        note("raised", arg[1].with_traceback(arg[2]))
    return on_event


def watch_endings() -> None:
    usual = sys.excepthook

    def on_ending(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        note("ending", error)
        usual(kind, error, trace)

    sys.excepthook = on_ending


def watch_network() -> None:
    guard = network.install(settings["allow_hosts"] or [])

    def on_block() -> None:
        write({"blocked": guard.blocked})
        guard.blocked = ""

    guard.on_block = on_block


def begin() -> None:
    """Runs as a process starts, and again in a fork, which has settings of its own."""
    if not settings:
        watch_endings()
    settings.update(json.loads(os.environ["AGENTKIT_AGENT"]))
    watch_network()
    if settings["meter"]:
        port, token = settings["meter"].split()
        with contextlib.suppress(OSError):  # the programs that the agent runs later are not measured
            remote.connect(int(port), token)
    if settings["trace"]:
        threading.settrace(on_call)
        sys.settrace(on_call)


def teach(lesson: Any, source: str) -> None:
    """Tells the fork server what the agent has imported by the time of its first connection."""
    waiting = [lesson]

    def on_audit(event: str, _args: tuple[Any, ...]) -> None:
        if event == "socket.connect" and waiting:
            waiting.pop().send({"source": source, "setup": "", "allow_hosts": settings["allow_hosts"] or []})

    sys.addaudithook(on_audit)


def run(lesson: Any) -> NoReturn:
    """Does in a fork what `python ARGUMENTS` would do."""
    begin()
    os.environ.update(entry.split("=", 1) for entry in settings["env"])
    if events := sys.modules.get("agentkit_host.recorder.events"):
        vars(events)["journal"] = settings["journal"]
    first, *rest = settings["arguments"]
    is_file = first not in ("-m", "-c")
    source = os.path.abspath(first) if is_file else rest.pop(0)
    sys.argv[:] = [first, *rest]
    sys.path.insert(0, os.path.dirname(os.path.realpath(source)) if is_file else os.getcwd())
    if lesson is not None:
        teach(lesson, source)
    if is_file:
        runpy.run_path(source, run_name="__main__")
    elif first == "-m":
        runpy.run_module(source, run_name="__main__", alter_sys=True)
    else:
        sys.modules["__main__"] = ModuleType("__main__")
        exec(source, vars(sys.modules["__main__"]))
    sys.exit(0)
