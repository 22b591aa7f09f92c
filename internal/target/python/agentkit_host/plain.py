"""Makes a tool of a function that no framework has wrapped."""

from __future__ import annotations

import functools
import inspect
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from typing import Any

from . import adapters, docstrings, lines, standins, supplied
from .hints import MISSING, Field, Inexpressible, Reader, unpacked
from .tool import Refused, Tool

Parameter = inspect.Parameter
VARIADIC = (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)


def declared(function: Any) -> Any:
    """The function as it was written, under its decorators, also those that do not use functools.wraps."""
    function = inspect.unwrap(function)
    code = getattr(function, "__code__", None)
    if code and code.co_flags & inspect.CO_VARKEYWORDS and not code.co_argcount and not code.co_kwonlyargcount:
        enclosed = [value for value in inspect.getclosurevars(function).nonlocals.values() if inspect.isfunction(value)]
        if len(enclosed) == 1 and enclosed[0] is not function:
            return declared(enclosed[0])
    return function


def bound_keywords(function: Any) -> set[str]:
    """The parameters that a functools.partial has fixed. They stay in its signature, but no model sends them."""
    return set(function.keywords) if isinstance(function, functools.partial) else set()


class Plain(Tool):
    strict = True
    # The user's code says that this one is a tool, so the functions beside it are helpers.
    marked = False

    def __init__(self, function: Callable[..., Any], name: str, inject: bool = False) -> None:
        """With `inject`, any parameter that the setup file has a value for gets that value."""
        written = declared(function)
        signature = inspect.signature(function if written is inspect.unwrap(function) else written)
        while isinstance(written, functools.partial):
            written = declared(written.func)
        doc = docstrings.parse(inspect.getdoc(written) or "")
        name = name or str(getattr(written, "__name__", type(written).__name__))
        super().__init__(name, doc.summary, {}, self.invoke, function=function)
        self.target = function
        self.fields: dict[str, Field] = {}
        self.injected: dict[str, Callable[[], Any]] = {}
        self.inexpressible: dict[Parameter, str] = {}
        parameters = signature.parameters.values()
        self.positional = {p.name: p.default for p in parameters if p.kind is Parameter.POSITIONAL_ONLY}
        self.open = any(p.kind is Parameter.VAR_KEYWORD for p in parameters)

        reader, scope = Reader(), getattr(written, "__globals__", {})
        for p in parameters:
            if p.name in bound_keywords(function):
                continue
            if inject and supplied.by_name(p.name) is not None:
                self.injected[p.name] = functools.partial(supplied.by_name, p.name)
                continue
            if p.name == "context_variables":  # Swarm hides it from the model
                self.injected[p.name] = standins.state
                continue
            hint = doc.types.get(p.name, MISSING) if p.annotation is p.empty else p.annotation
            default = MISSING if p.default is p.empty else p.default
            try:
                if p.kind is Parameter.VAR_KEYWORD and (keys := unpacked(hint, scope)):
                    self.fields.update(reader.fields_of(keys))
                elif p.kind not in VARIADIC:
                    self.fields[p.name] = reader.field(hint, default, scope, doc.parameters.get(p.name, ""))
            except Inexpressible as error:
                if default is MISSING and p.kind not in VARIADIC:
                    self.inexpressible[p] = str(error)
        self.input_schema = reader.root(self.fields, self.open)
        self.required = {name for name, field in self.fields.items() if field.required}
        self.special = {name: field for name, field in self.fields.items() if field.convert or field.fill}
        for p, reason in self.inexpressible.items():
            if supplied.by_name(p.name) is not None:
                self.injected[p.name] = functools.partial(supplied.by_name, p.name)
            elif not self.uncallable:
                step = lines.advice(lines.assignment(p.name, lines.hint_of(p, written)))
                self.uncallable = f"JSON cannot express its parameter {p.name}: {reason}; {step}"

    def invoke(self, arguments: dict[str, Any]) -> Any:
        if not self.required <= arguments.keys():
            raise Refused(f"missing required arguments: {', '.join(sorted(self.required - arguments.keys()))}")
        if not self.open and not arguments.keys() <= self.fields.keys():
            raise Refused(f"unknown arguments: {', '.join(sorted(arguments.keys() - self.fields.keys()))}")
        values = dict(arguments) if self.special or self.injected or self.positional else arguments
        for name, field in self.special.items():
            if name not in values and field.fill:
                values[name] = field.fill()
            elif name in values and field.convert:
                try:
                    values[name] = field.convert(values[name])
                except Exception as error:
                    raise Refused(f"invalid value for {name} ({type(error).__name__})") from None
        for name, make in self.injected.items():
            values[name] = make()
        leading = [values.pop(name, default) for name, default in self.positional.items()] if self.positional else ()
        return finished(self.target(*leading, **values))


def finished(result: Any) -> Any:
    """A function's result, or an awaitable of it, with all that a generator yields."""
    if type(result) in (str, dict, list):
        return result
    return awaited(result) if isinstance(result, Awaitable | AsyncIterator) else collected(result)


def collected(result: Any) -> Any:
    return list(result) if isinstance(result, Iterator) else result


async def awaited(result: Any) -> Any:
    if isinstance(result, Awaitable):
        result = await result
    return collected([item async for item in result] if isinstance(result, AsyncIterator) else result)


def tool_of(function: Callable[..., Any], name: str = "") -> Tool:
    plain = Plain(function, name)
    # What JSON cannot express may be a context that some framework passes.
    return plain.inexpressible and adapters.adopt(function) or plain
