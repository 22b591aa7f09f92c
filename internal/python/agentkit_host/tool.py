"""What the host and the adapters share: a tool, and a way to see what it raises."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])
Schema = dict[str, Any]


class Tool:
    """One thing that a model may call.

    `call` takes the arguments as the model sent them, which may be any JSON value, and does with them what the
    framework does. It returns the result or an awaitable of it, and raises Refused where the framework reports an
    error. `function` is the user's own code, if known; it says which file the tool belongs to.
    """

    def __init__(
        self,
        name: str,
        description: str,
        input_schema: Schema,
        call: Callable[[Any], Any],
        *,
        function: Callable[..., Any] | None = None,
        output_schema: Schema | None = None,
        read_only: bool = False,
        uncallable: str = "",
    ) -> None:
        self.name = name
        self.description = description
        self.input_schema = input_schema
        self.call = call
        self.function = function
        self.output_schema = output_schema
        self.read_only = read_only
        self.uncallable = uncallable


class Refused(Exception):
    """The framework answered with an error. The message is what the model would read."""


class Unsendable(Exception):
    """The framework cannot send the tool's result to a model."""


# What has left watched functions during the present call. The host empties it.
raised: list[BaseException] = []


def watch(function: Function) -> Function:
    """Wraps a tool's own function, so that the host sees an exception that the framework goes on to swallow."""
    if inspect.iscoroutinefunction(function):

        @functools.wraps(function)
        async def awaited(*args: Any, **kwargs: Any) -> Any:
            before = len(raised)
            try:
                result = await function(*args, **kwargs)
            except BaseException as error:
                raised.append(error)
                raise
            del raised[before:]
            return result

        return cast(Function, awaited)

    @functools.wraps(function)
    def called(*args: Any, **kwargs: Any) -> Any:
        before = len(raised)
        try:
            result = function(*args, **kwargs)
        except BaseException as error:
            raised.append(error)
            raise
        del raised[before:]  # it called another tool, and dealt with what that raised
        return result

    return cast(Function, called)
