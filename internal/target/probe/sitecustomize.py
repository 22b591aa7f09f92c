"""Logs each exception that reaches an MCP SDK, before the SDK can hide it. Or else it loads a meter."""

from __future__ import annotations

import contextlib
import importlib
import importlib.machinery
import importlib.util
import json
import marshal
import os
import re
import sys
import threading
import traceback
from types import CodeType, FrameType
from typing import Any

SDK = re.compile(r"[/\\](mcp[/\\]server|fastmcp)[/\\]")
CONTROL_FLOW = {"StopIteration", "StopAsyncIteration", "WouldBlock", "EndOfStream"}
MARK = "_agentkit_logged"
HERE = os.path.dirname(__file__)
METER = os.path.join(HERE, "meter.txt")
COMPILED = os.environ.get("AGENTKIT_COMPILED")
compile_module = importlib.machinery.SourceFileLoader.get_code


def get_code(loader: importlib.machinery.SourceFileLoader, fullname: str) -> CodeType | None:
    """Compiles an installed module once in a run. uv installs no bytecode, and the server may not write any."""
    usual = importlib.util.cache_from_source(loader.path)
    if "site-packages" not in usual or os.path.exists(usual):
        return compile_module(loader, fullname)
    kept = f"{COMPILED}{os.path.splitdrive(os.path.abspath(usual))[1]}"
    with contextlib.suppress(OSError), open(kept, "rb") as reader:
        stored: CodeType = marshal.loads(reader.read())
        return stored
    code = compile_module(loader, fullname)
    with contextlib.suppress(OSError):
        os.makedirs(os.path.dirname(kept), exist_ok=True)
        partial = f"{kept}.{os.getpid()}"
        with open(partial, "wb") as writer:
            writer.write(marshal.dumps(code))
        os.replace(partial, kept)
    return code


def on_call(frame: FrameType, _event: str, _arg: object) -> Any:
    if not SDK.search(frame.f_code.co_filename):
        return None
    frame.f_trace_lines = False
    return on_event


def on_event(_frame: FrameType, event: str, arg: Any) -> Any:
    if event == "exception":
        kind, error, trace = arg
        if isinstance(error, Exception) and kind.__name__ not in CONTROL_FLOW:
            with contextlib.suppress(Exception):
                log(error, trace)
    return on_event


def log(error: Exception, trace: Any) -> None:
    if trace is None or trace.tb_next is None or vars(error).get(MARK):
        return
    vars(error)[MARK] = True
    lines = traceback.format_exception(type(error), error, trace, limit=-40)
    text = "".join(line if len(line) < 2000 else line[:2000] + "\n" for line in lines)
    os.write(2, f"agentkit-probe {json.dumps({'traceback': text})}\n".encode())


def load_shadowed() -> None:
    """Runs the sitecustomize that this one stands in front of, if there is one."""
    sys.path[:] = [entry for entry in sys.path if entry != HERE]
    this = sys.modules.pop(__name__)
    try:
        importlib.import_module(__name__)
    except ImportError:
        sys.modules[__name__] = this


def on_audit(event: str, _args: tuple[Any, ...]) -> None:
    # Tracing would slow the imports down. An event loop opens a socket as it starts.
    if event == "socket.__new__" and sys.gettrace() is None:
        threading.settrace(on_call)
        sys.settrace(on_call)


def load_meter() -> None:
    with contextlib.suppress(OSError), open(METER, encoding="ascii") as file:
        port, token = file.read().split()
        importlib.import_module("agentkit_host.remote").connect(int(port), token)


if COMPILED:
    importlib.machinery.SourceFileLoader.get_code = get_code  # type: ignore[method-assign,assignment]
if os.path.isdir(os.path.join(HERE, "agentkit_host")):
    load_meter()
    load_shadowed()
else:
    load_shadowed()
    sys.addaudithook(on_audit)
