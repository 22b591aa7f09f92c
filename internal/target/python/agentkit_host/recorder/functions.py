"""Records plain functions, which no framework calls for us to see."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable
from types import CodeType, FunctionType, ModuleType
from typing import Any

from .. import classes, discover, dispatch, factories, names, supplied
from ..adapters import adapter_for
from ..described import Described, Skipped
from ..plain import Plain, declared
from ..tool import Tool, written
from . import asked, events

HIDDEN = "context_variables"  # Swarm passes it to a function whose code has a variable of that name


def record(module: ModuleType) -> None:
    """Observes the functions that fuzzing would call, unless the module is a framework's to call."""
    kinds = (
        value if inspect.isclass(value) or inspect.isfunction(value) else type(value) for value in vars(module).values()
    )
    if any(adapter_for(kind) for kind in kinds):
        return
    # The agent makes its own objects. Making more of them here would change what it does.
    with supplied.making_nothing():
        offer(discover.everything(module))
    for value in list(vars(module).values()):
        if isinstance(value, type) and value.__module__ == module.__name__:
            observe_class(value)


def offer(tools: list[Tool]) -> None:
    """Observes each function once. Tools that share one are told apart by what is bound to it."""
    sharing: dict[Any, list[Tool]] = {}
    for tool in names.distinct(tools):
        if isinstance(tool, Plain | Described | Skipped) and tool.function:
            sharing.setdefault(innermost(tool.function), []).append(tool)
    for function, found in sharing.items():
        if not isinstance(found[0], Skipped):
            replace_code(function, functools.partial(asked.by_tools, found))
        elif factories.is_factory(function):
            replace_code(function, lambda arguments: None, offer_product)
        elif function.__name__ in classes.RUN_METHODS and not dispatch.dispatcher_of(function):
            replace_code(function, functools.partial(asked.by_instance, found[0].name))


def offer_product(product: Any) -> None:
    offer(discover.product_tools(product))


def observe_class(kind: type) -> None:
    """Observes the dispatcher of an agent that will be made later."""
    dispatcher = dispatch.dispatcher_in(classes.members(kind), set())
    if dispatcher and dispatch.has_declarations(kind):
        replace_code(innermost(dispatcher.function), functools.partial(asked.by_dispatcher, dispatcher))


def innermost(function: Any) -> Any:
    return declared(written(function))


def observe(function: Any, name: str) -> None:
    replace_code(function, lambda arguments: (name, arguments))


def replace_code(function: Any, read: asked.Read, then: Callable[[Any], None] | None = None) -> None:
    """Replaces a function's code, not the function, since lists, registries and agents hold it already.

    `read` tells what a model asked for from a call's arguments, and `then` gets each result.
    """
    if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
        return  # frameworks tell these by their code
    if not inspect.isfunction(function) or hasattr(function, "__wrapped__"):
        return
    original = FunctionType(
        function.__code__, function.__globals__, function.__name__, function.__defaults__, function.__closure__
    )
    for attribute in ("__kwdefaults__", "__annotations__", "__doc__", "__qualname__", "__module__"):
        setattr(original, attribute, getattr(function, attribute))
    signature = inspect.signature(function)
    positional = [
        p.name for p in signature.parameters.values() if p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD)
    ]

    def describe(*args: Any, **kwargs: Any) -> events.Beginning | None:
        arguments = dict(zip(positional, args, strict=False)) | kwargs
        arguments.pop(HIDDEN, None)
        call = read(arguments)
        return events.Beginning(*call, original) if call else None

    observed = events.wrapped(original, events.following(then) if then else events.recording(describe))
    code = forwarder(inspect.iscoroutinefunction(function), len(function.__closure__ or ()))
    local = HIDDEN if HIDDEN in original.__code__.co_varnames else "observed"
    function.__code__ = code.replace(
        co_consts=tuple(observed if value == "observed" else value for value in code.co_consts),
        co_varnames=tuple(local if variable == "observed" else variable for variable in code.co_varnames),
    )
    vars(function).update(__wrapped__=original, __signature__=signature)


@functools.cache
def forwarder(is_async: bool, cells: int) -> CodeType:
    """Code that calls the constant "observed". A closure only takes code with as many free variables as it has."""
    free = "".join(f"cell{number}, " for number in range(cells))
    define, wait = ("async def", "await") if is_async else ("def", "")
    lines = [
        f"def outer({free}):",
        f"    {define} called(*args, **kwargs):",
        "        observed = 'observed'",
        f"        if not observed: return ({free})",
        f"        return {wait} observed(*args, **kwargs)",
    ]
    code = compile("\n".join(lines), __file__, "exec")
    for _ in range(2):
        code = next(each for each in code.co_consts if isinstance(each, CodeType))
    return code
