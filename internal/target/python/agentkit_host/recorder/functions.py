"""Records plain functions, which no framework calls for us to see."""

from __future__ import annotations

import inspect
from types import FunctionType, ModuleType
from typing import Any

from .. import discover
from ..adapters import adapter_for
from ..plain import Plain, declared
from . import events

HIDDEN = "context_variables"  # Swarm passes it to a function whose code has a variable of that name


def record(module: ModuleType) -> None:
    """Observes the functions that fuzzing would call, unless the module is a framework's to call."""
    kinds = (
        value if inspect.isclass(value) or inspect.isfunction(value) else type(value) for value in vars(module).values()
    )
    if not any(adapter_for(kind) for kind in kinds):
        for tool in discover.everything(module):
            if isinstance(tool, Plain):
                observe(declared(tool.function), tool.name)


def called(*args: Any, **kwargs: Any) -> Any:
    observed: Any = "observed"
    return observed(*args, **kwargs)


async def awaited(*args: Any, **kwargs: Any) -> Any:
    observed: Any = "observed"
    return await observed(*args, **kwargs)


def observe(function: Any, name: str) -> None:
    """Replaces a function's code, not the function, since lists, registries and agents hold it already."""
    if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
        return  # frameworks tell these by their code
    if not inspect.isfunction(function) or function.__closure__ or hasattr(function, "__wrapped__"):
        return
    original = FunctionType(function.__code__, function.__globals__, function.__name__, function.__defaults__)
    for attribute in ("__kwdefaults__", "__annotations__", "__doc__", "__qualname__", "__module__"):
        setattr(original, attribute, getattr(function, attribute))
    signature = inspect.signature(function)
    positional = [
        p.name for p in signature.parameters.values() if p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD)
    ]

    def describe(*args: Any, **kwargs: Any) -> events.Beginning:
        arguments = dict(zip(positional, args, strict=False)) | kwargs
        arguments.pop(HIDDEN, None)
        return events.Beginning(name, arguments, original)

    observed = events.wrapped(original, events.recording(describe))
    code = (awaited if inspect.iscoroutinefunction(function) else called).__code__
    local = HIDDEN if HIDDEN in original.__code__.co_varnames else "observed"
    function.__code__ = code.replace(
        co_consts=tuple(observed if value == "observed" else value for value in code.co_consts),
        co_varnames=tuple(local if variable == "observed" else variable for variable in code.co_varnames),
    )
    vars(function).update(__wrapped__=original, __signature__=signature)
