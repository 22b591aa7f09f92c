"""Takes the arguments that no model sends from the setup file, and gives the lines to add where it lacks them."""

from __future__ import annotations

import inspect
import re
import sys
import typing
from collections.abc import Iterable
from types import ModuleType
from typing import Any

from . import standins
from .hints import Inexpressible, resolved
from .tool import written

Parameter = inspect.Parameter
VARIADIC = (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)
SAMPLES = {str: '"test"', int: "1", float: "1.0", bool: "False"}
CONTEXT_NAME = re.compile(r"ctx|context|deps", re.IGNORECASE)


class Unsupplied(Exception):
    """The setup file lacks a value. The message gives the lines to add."""


def parameters_of(function: Any) -> list[Parameter]:
    try:
        return list(inspect.signature(function).parameters.values())
    except (TypeError, ValueError):
        return []


def hint_of(parameter: Parameter, function: Any) -> Any:
    home = sys.modules.get(getattr(written(function), "__module__", ""))
    try:
        return resolved(parameter.annotation, vars(home) if home else {})
    except Inexpressible:
        return Parameter.empty


def by_name(name: str) -> Any:
    value = standins.given(name)
    return None if isinstance(value, ModuleType) else value


def value_for(parameter: Parameter, function: Any) -> Any:
    """The setup file's value of that name or else, for a required object, its state or its context."""
    value = by_name(parameter.name)
    if value is not None or parameter.default is not Parameter.empty:
        return value
    if hint_of(parameter, function) in tuple(SAMPLES):
        return None
    names = ("context", "state") if CONTEXT_NAME.search(parameter.name) else ("state", "context")
    return next((each for each in map(standins.given, names) if each is not None), None)


def arguments_for(function: Any, parameters: Iterable[Parameter]) -> dict[str, Any]:
    wanted = [each for each in parameters if each.kind not in VARIADIC]
    values = {each.name: value_for(each, function) for each in wanted}
    lacking = [each for each in wanted if values[each.name] is None and each.default is Parameter.empty]
    if lacking:
        names = ", ".join(each.name for each in lacking)
        lines = [line for each in lacking for line in assignment(each.name, hint_of(each, function))]
        raise Unsupplied(f"it needs {names}, which no model sends; {advice(lines)}")
    return {name: value for name, value in values.items() if value is not None}


def call(function: Any, values: dict[str, Any]) -> Any:
    leading = [each for each in parameters_of(function) if each.kind is Parameter.POSITIONAL_ONLY]
    rest = dict(values)
    return function(*[rest.pop(each.name, each.default) for each in leading], **rest)


def made_by(maker: Any) -> Any:
    """What a class or a factory makes of the setup file's values. An instance in that file comes first."""
    if isinstance(maker, type):
        values = getattr(sys.modules.get("agentkit_setup"), "__dict__", {}).values()
        ready = [value for value in values if type(value) is maker]
        if ready:
            return ready[0]
    values = arguments_for(maker, parameters_of(maker))
    try:
        return call(maker, values)
    except Exception as error:
        optional = [each.name for each in parameters_of(maker) if each.kind not in VARIADIC and each.name not in values]
        step = advice([f"{name} = ..." for name in optional]) if optional else "put fakes in place in a setup file"
        raise Unsupplied(f"{maker.__name__}() raised {type(error).__name__}: {error}; {step}") from error


def advice(lines: list[str]) -> str:
    where = "the setup file" if "agentkit_setup" in sys.modules else "a file that `setup` in the config names"
    return f"add `{'; '.join(dict.fromkeys(lines))}` to {where}"


def assignment(name: str, hint: Any) -> list[str]:
    """The lines that give a variable a value of a type, with `...` for what only the user knows."""
    imports: list[str] = []
    value = sample(hint, imports)
    return [*imports, f"{name} = {value}"]


def sample(hint: Any, imports: list[str], depth: int = 0) -> str:
    kind = typing.get_origin(hint) or hint
    if kind in tuple(SAMPLES):
        return SAMPLES[kind]
    if kind in (dict, list):
        return repr(kind())
    if not isinstance(kind, type) or depth > 2:
        return "..."
    if kind.__module__ in ("builtins", "inspect", "types", "typing"):
        return "..."
    imports.append(f"from {kind.__module__} import {kind.__name__}")
    required = [each for each in parameters_of(kind) if each.default is Parameter.empty and each.kind not in VARIADIC]
    arguments = [f"{each.name}={sample(hint_of(each, kind), imports, depth + 1)}" for each in required]
    return f"{kind.__name__}({', '.join(arguments)})"
