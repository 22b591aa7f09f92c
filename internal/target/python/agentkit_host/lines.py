"""Writes the lines that a setup file lacks, from the types that the user's code names."""

from __future__ import annotations

import datetime
import enum
import inspect
import sys
import types
import typing
from typing import Any

from .hints import Inexpressible, resolved
from .tool import written

Parameter = inspect.Parameter
VARIADIC = (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)
SCALARS = {str: '"test"', int: "1", float: "1.0", bool: "False"}
MAX_DEPTH = 3


def parameters_of(function: Any) -> list[Parameter]:
    try:
        return list(inspect.signature(function).parameters.values())
    except (TypeError, ValueError):
        return []


def is_required(parameter: Parameter) -> bool:
    return parameter.default is Parameter.empty and parameter.kind not in VARIADIC


def hint_of(parameter: Parameter, function: Any) -> Any:
    home = sys.modules.get(getattr(written(function), "__module__", ""))
    try:
        return resolved(parameter.annotation, vars(home) if home else {})
    except Inexpressible:
        return Parameter.empty


def advice(lines: list[str]) -> str:
    """The lines as one, which is valid Python, and where they go."""
    code = "; ".join(dict.fromkeys(lines))
    if "agentkit_setup" in sys.modules:
        return f"add `{code}` to the setup file"
    return f"put `{code}` in a file fakes.py, and add `setup: fakes.py` to the target"


def assignment(name: str, hint: Any) -> list[str]:
    """The lines that give a variable a value of a type, with `...` for what only the user knows."""
    imports: list[str] = []
    value = sample(hint, imports, 0)
    return [*imports, f"{name} = {value}"]


def context(function: Any) -> list[str]:
    """The lines for the context that a function's parameter names, as in `RunContext[Deps]`."""
    for parameter in parameters_of(function):
        hint = hint_of(parameter, function)
        wrapper = getattr(typing.get_origin(hint), "__name__", "")
        if "Context" in wrapper or "Runtime" in wrapper:
            return assignment("context", typing.get_args(hint)[0])
    return ["context = ..."]


def sample(hint: Any, imports: list[str], depth: int) -> str:
    kind, args = typing.get_origin(hint) or hint, typing.get_args(hint)
    if kind is typing.Literal:
        return repr(args[0])
    if kind in (typing.Annotated, typing.Union, types.UnionType):
        return "None" if depth and type(None) in args else sample(args[0], imports, depth)
    if kind in tuple(SCALARS):
        return SCALARS[kind]
    if kind in (dict, list, set, tuple):
        return repr(kind())
    if not isinstance(kind, type) or kind.__module__ in ("builtins", "inspect", "types", "typing"):
        return "..."
    return instance(kind, imports, depth)


def instance(kind: type, imports: list[str], depth: int) -> str:
    name = kind.__name__.partition("[")[0]  # pydantic names a generic model after its arguments
    imports += import_of(kind.__module__, name)
    if issubclass(kind, enum.Enum):
        return f"list({name})[0]"
    if issubclass(kind, datetime.date):
        return f"{name}(2030, 1, 1)"
    is_record = any(hasattr(kind, mark) for mark in ("__dataclass_fields__", "__pydantic_fields__", "_fields"))
    is_service = inspect.isabstract(kind) or getattr(kind, "_is_protocol", False) or depth and not is_record
    if is_service or depth == MAX_DEPTH:
        imports.append("from unittest.mock import create_autospec")
        return f"create_autospec({name}, instance=True)"
    arguments = [f"{key}={sample(hint, imports, depth + 1)}" for key, hint in required_of(kind).items()]
    return f"{name}({', '.join(arguments)})"


def import_of(module: str, name: str) -> list[str]:
    if all(part.isidentifier() for part in module.split(".")):
        return [f"from {module} import {name}"]
    return ["from importlib import import_module", f'{name} = import_module("{module}").{name}']


def required_of(kind: type) -> dict[str, Any]:
    """The hints of what a class must be given. A pydantic model may have no signature until it is first used."""
    fields = getattr(kind, "model_fields", None)
    if isinstance(fields, dict):
        return {field.alias or key: field.annotation for key, field in fields.items() if field.is_required()}
    return {each.name: hint_of(each, kind) for each in parameters_of(kind) if is_required(each)}
