"""Finds the line of the user's own code that an exception belongs to."""

from __future__ import annotations

import functools
import opcode
import os
import re
from types import TracebackType
from typing import Any

HOST = os.path.dirname(__file__) + os.sep
ENTRY = os.path.join("agentkit_host", "start.py")  # Python keeps the path that it was started by
STANDARD = os.path.dirname(os.__file__) + os.sep
PACKAGE = re.compile(r".*[/\\](?:site|dist)-packages[/\\][^/\\]+")
RAISE = opcode.opmap["RAISE_VARARGS"]
MAX_MESSAGE = 4000


@functools.cache
def is_own(file: str, own_file: str | None = None) -> bool:
    """Whether a file is the user's. An installed package is theirs only if it holds own_file."""
    if package := PACKAGE.match(file):
        home = PACKAGE.match(own_file or "")
        return home is not None and home[0] == package[0]
    return not file.startswith(("<", HOST, STANDARD)) and not file.endswith((".pyx", ".pxi", ".c", ENTRY))


def entries(error: BaseException) -> list[TracebackType]:
    found, entry = [], error.__traceback__
    while entry is not None:
        found.append(entry)
        entry = entry.tb_next
    return found


def origin(error: BaseException) -> BaseException:
    """Takes off the wrapping that task groups, generators and coroutines put on an exception."""
    if hasattr(error, "exceptions") and any(base.__name__ == "BaseExceptionGroup" for base in type(error).__mro__):
        return origin(error.exceptions[0])
    if isinstance(error.__cause__, StopIteration) and str(error).endswith(" raised StopIteration"):
        return error.__cause__
    return error


def message_of(error: BaseException) -> str:
    try:
        return str(error)[:MAX_MESSAGE]
    except Exception:
        return "<the exception cannot be printed>"


def describe(error: BaseException, own_file: str | None = None) -> dict[str, Any] | None:
    """The exception as a tool.Thrown, or None if it never passed through the user's code."""
    outer, error = error, origin(error)
    stack = entries(error) if error is outer else entries(outer) + entries(error)
    for entry in reversed(stack):
        code = entry.tb_frame.f_code
        if is_own(code.co_filename, own_file):
            kind = type(error)
            bare = kind.__module__ in ("builtins", entry.tb_frame.f_globals.get("__name__"))
            return {
                "class": kind.__name__ if bare else f"{kind.__module__}.{kind.__name__}",
                "message": message_of(error),
                "file": code.co_filename,
                "line": entry.tb_lineno or code.co_firstlineno,
                # A re-raise keeps the first traceback, so its innermost entry is still the line that failed.
                "deliberate": entry is stack[-1] and code.co_code[entry.tb_lasti] == RAISE,
            }
    return None


def causes(error: BaseException | None) -> list[BaseException]:
    """An exception and those that it was raised from, outermost first."""
    chain: list[BaseException] = []
    while error is not None and not any(error is seen for seen in chain):
        chain.append(error)
        error = error.__cause__
    return chain


def culprit(error: BaseException, own_file: str | None) -> tuple[BaseException, dict[str, Any]] | None:
    """What left the user's code, under any wrapping of a framework's, and its description."""
    for cause in causes(error) if error.__cause__ else (error,):
        if thrown := describe(cause, own_file):
            return origin(cause), thrown
    return None


def passed_through(error: BaseException, *functions: str) -> bool:
    return any(entry.tb_frame.f_code.co_name in functions for cause in causes(error) for entry in entries(cause))


def unset_variable(error: BaseException) -> str:
    """The name that os.environ lacks, if that is what the exception says."""
    if type(error) is KeyError and error.args and (stack := entries(error)):
        frame = stack[-1].tb_frame
        if frame.f_globals.get("__name__") == "os" and frame.f_code.co_name == "__getitem__":
            return str(error.args[0])
    return ""
