"""What the host and the adapters share: a tool, and a way to see what it raises."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable
from typing import Any

Schema = dict[str, Any]
# A reason may quote the arguments, and this keeps agentkit from reading it as a crash.
INVALID = "Input validation error: "


class Tool:
    """One thing that a model may call.

    `call` takes the arguments as the model sent them, and does with them what the framework does. It returns the
    result or an awaitable of it, and raises Refused where the framework reports an error. `function` is the user's
    own code, if known; it says which file the tool belongs to.
    """

    # A spare tool was put together here, and gives way to one that the user made of the same function.
    spare = False
    # With no framework to make text of it, a result must have a JSON form.
    strict = False

    def __init__(
        self,
        name: str,
        description: str | None,
        input_schema: Schema,
        call: Callable[[dict[str, Any]], Any],
        *,
        function: Callable[..., Any] | None = None,
        output_schema: Schema | None = None,
        read_only: bool = False,
        uncallable: str = "",
    ) -> None:
        self.name = name
        self.description = description or ""
        self.input_schema = input_schema
        self.call = call
        self.function = function
        self.output_schema = output_schema
        self.read_only = read_only
        self.uncallable = uncallable
        # Does what its agent does before the first call. It runs once all tools are found.
        self.prepare: Callable[[], None] = lambda: None


class Refused(Exception):
    """The framework answered with an error. The message is what the model would read."""


class ServerError(Refused):
    """The framework answered that the tool is at fault, as an HTTP 500 does."""


class Lacking(Exception):
    """The call needs what only a running agent has. The message says how to supply it."""


class Unsendable(Exception):
    """The framework cannot send the tool's result to a model."""


# What has left watched functions during the present call. The host empties it.
raised: list[BaseException] = []


def watch(owner: Any, name: str) -> None:
    """Has the host see what leaves a framework's coroutine function, which the framework goes on to swallow."""
    function = getattr(owner, name)
    if hasattr(function, "agentkit_watched"):
        return

    @functools.wraps(function)
    async def watched(*args: Any, **kwargs: Any) -> Any:
        before = len(raised)
        try:
            result = await function(*args, **kwargs)
        except BaseException as error:
            raised.append(error)
            raise
        del raised[before:]  # it called another tool, and dealt with what that raised
        return result

    vars(watched)["agentkit_watched"] = True
    setattr(owner, name, watched)


def is_a(value: object, package: str, *names: str) -> bool:
    """Whether a value is of one of a package's classes. Going by name imports nothing, and survives their moving."""
    return derives(type(value), package, *names)


def derives(kind: type, package: str, *names: str) -> bool:
    return any(base.__name__ in names and f"{base.__module__}.".startswith(f"{package}.") for base in kind.__mro__)


def is_function(value: Any) -> bool:
    if isinstance(value, type) or not callable(value):
        return False
    try:
        inner = inspect.unwrap(value)
    except Exception:  # a proxy that answers to any attribute, or to none
        return False
    return inspect.isfunction(inner) or inspect.ismethod(inner) or isinstance(inner, functools.partial)


def written(function: Any) -> Any:
    """The function under its decorators, its partial arguments and its instance."""
    while True:
        function = inspect.unwrap(function)
        if isinstance(function, functools.partial):
            function = function.func
        elif inspect.ismethod(function):
            function = function.__func__
        elif callable(function) and not inspect.isroutine(function) and not isinstance(function, type):
            return type(function).__call__
        else:
            return function


def file_of(function: Any) -> str | None:
    code = getattr(written(function), "__code__", None)
    return code.co_filename if code else None
