"""Makes a tool of a class, or of its instance, that has a method such as `invoke` or `run`."""

from __future__ import annotations

import contextlib
import inspect
from types import CodeType
from typing import Any

from . import adapters, blame, declarations, described, supplied
from .declarations import SCHEMA_KEYS, Declaration
from .plain import Plain
from .tool import Tool, file_of, written

RUN_METHODS = ("invoke", "run", "execute", "call", "ainvoke", "arun", "_run", "_execute", "__call__")
ATTRIBUTES = ("definition", "declaration", "spec", "info", "tool_schema", *SCHEMA_KEYS)


def class_of(value: Any) -> type:
    return value if isinstance(value, type) else type(value)


def members(kind: type) -> dict[str, Any]:
    """What a class and its bases define, as they define it. Reading that runs none of their code."""
    return {name: member for base in kind.__mro__[-2::-1] for name, member in vars(base).items()}


def run_method(kind: type) -> str:
    """The name of the method that does the work. The class's own comes before that of a base."""
    for base in kind.__mro__:
        for name in RUN_METHODS:
            member = vars(base).get(name)
            function = member.__func__ if isinstance(member, staticmethod | classmethod) else member
            if inspect.isfunction(function):
                file = file_of(function) or ""
                return name if blame.is_own(file, file) and not adapters.adapter_for(function) else ""
    return ""


def constants(code: CodeType) -> set[str]:
    found: set[str] = set()
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            found |= constants(constant)
        elif isinstance(constant, tuple | frozenset):
            found |= {item for item in constant if isinstance(item, str)}
        elif isinstance(constant, str):
            found.add(constant)
    return found


def schema_methods(kind: type) -> list[str]:
    """The methods and properties that take nothing and spell out a declaration. No other is called to find one."""
    names = []
    for name, member in members(kind).items():
        function = member.fget if isinstance(member, property) else member
        function = function.__func__ if isinstance(function, staticmethod | classmethod) else function
        if not inspect.isfunction(function) or inspect.iscoroutinefunction(function):
            continue
        if name in RUN_METHODS or name.startswith("__"):
            continue
        words = constants(function.__code__)
        required = [each for each in supplied.parameters_of(function) if described.is_required(each)]
        takes_nothing = len(required) == (0 if isinstance(member, staticmethod) else 1)
        if takes_nothing and "name" in words and words.intersection(SCHEMA_KEYS):
            names.append(name)
    return names


def may_declare(value: Any) -> bool:
    kind = class_of(value)
    names = {*members(kind), *getattr(value, "__dict__", ()), *getattr(kind, "__annotations__", ())}
    return bool(names.intersection(ATTRIBUTES) or schema_methods(kind))


def declaration_of(value: Any) -> Declaration | None:
    for name in (*schema_methods(class_of(value)), *ATTRIBUTES):
        with contextlib.suppress(Exception):  # it needs an instance, or is left to subclasses
            member = getattr(value, name)
            is_method = inspect.isroutine(member) and name in schema_methods(class_of(value))
            found = declarations.read(member() if is_method else member)
            if found is not None:
                return found
    with contextlib.suppress(Exception):
        entry = {key: getattr(value, key, None) for key in ("name", "description", *SCHEMA_KEYS)}
        return declarations.read(entry)
    return None


def name_of(value: Any) -> str:
    name = getattr(value, "name", None)
    return name if isinstance(name, str) and name else class_of(value).__name__


def is_base(value: Any) -> bool:
    return isinstance(value, type) and (inspect.isabstract(value) or bool(value.__subclasses__()))


def find(value: Any, bare: bool) -> list[Tool]:
    """The tool that a class or an instance is. One that declares no schema counts only with `bare`."""
    kind = class_of(value)
    method = run_method(kind)
    if not method or not (bare or may_declare(value)):
        return []
    is_class = value is kind
    declaration = declaration_of(value)
    if is_base(value) and (declaration is None or inspect.isabstract(kind)):
        return []
    is_static = isinstance(members(kind)[method], staticmethod | classmethod)
    if is_class and not (is_static and (declaration or not may_declare(value))):
        try:
            value = supplied.made_by(kind)
        except supplied.Unsupplied as lack:
            name = declaration.name if declaration else name_of(kind)
            tool = described.skipped(name, written(getattr(kind, method)), str(lack))
            tool.spare = True
            return [tool] if declaration or bare or schema_methods(kind) else []
        declaration = declaration_of(value)
    if declaration is not None:
        tool = described.tool_of(declaration, getattr(value, method))
    elif bare:
        tool = Plain(getattr(value, method), name_of(value), inject=True)
        tool.description = tool.description or inspect.cleandoc(kind.__doc__ or "")
    else:
        return []
    tool.spare = is_class
    return [tool]
