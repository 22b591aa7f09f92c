"""Finds the tools in a module."""

from __future__ import annotations

import functools
import inspect
import re
import sys
from types import ModuleType
from typing import Any

from . import adapters, classes
from .loader import Problem
from .plain import Plain, declared, tool_of
from .tool import Tool, written

TOOL_LIST = re.compile(r"tool|function", re.IGNORECASE)
MAX_DEPTH, MAX_ITEMS = 2, 1000  # anything deeper or longer is data


def tools_in(module: ModuleType, name: str) -> list[Tool]:
    where = getattr(module, "__file__", None) or module.__name__
    unique: dict[str, Tool] = {}
    for tool in distinct(named(module, name, where) if name else everything(module)):
        first = unique.setdefault(tool.name, tool)
        if isinstance(first, Plain) and not isinstance(tool, Plain) and first.function is tool.function:
            unique[tool.name] = tool  # as its agent has it, with callbacks and ways with errors
    if not unique:
        raise Problem(
            f"found no tools in {where}{name and ':' + name}; a tool is a public function that is defined there, or a "
            "framework's tool, agent, server or app at the top level. Pick anything else by name, as in tools.py:name"
        )
    return list(unique.values())


def distinct(tools: list[Tool]) -> list[Tool]:
    """Drops a tool that was also found as it is really used: in an app, as an instance, or under a prefix."""
    namesakes: dict[int, list[Tool]] = {}
    for tool in tools:
        namesakes.setdefault(id(written(tool.function) or tool), []).append(tool)
    return [
        tool
        for tool in tools
        if not any(
            not other.spare and (tool.spare or other.name.endswith(f"_{tool.name}"))
            for other in namesakes[id(written(tool.function) or tool)]
        )
    ]


def is_function(value: Any) -> bool:
    if isinstance(value, type) or not callable(value):
        return False
    try:
        inner = inspect.unwrap(value)
    except Exception:  # a proxy that answers to any attribute, or to none
        return False
    return inspect.isfunction(inner) or inspect.ismethod(inner) or isinstance(inner, functools.partial)


def held(value: Any, plain: bool, depth: int = 0) -> list[Tool]:
    """The tools in a value or a collection. Functions in one count with plain, or beside a framework's tools."""
    if value is None or type(value) in (str, int, float, bool, bytes) or isinstance(value, ModuleType):
        return []
    if (found := adapters.find(value)) is not None:
        return found
    if found := classes.find(value, plain and depth > 0 and not is_function(value)):
        return found
    if type(value).__name__ == "Agent" and isinstance(getattr(value, "functions", None), list):  # Swarm's
        value, plain = value.functions, True
    if not isinstance(value, dict | list | tuple | set | frozenset) or depth == MAX_DEPTH or len(value) > MAX_ITEMS:
        return []
    items = list(value.items() if isinstance(value, dict) else enumerate(value))
    inside = [held(item, plain, depth + 1) for _, item in items]
    plain = plain or any(inside)
    tools = []
    for (key, item), found in zip(items, inside, strict=True):
        if not found and plain and is_function(item):
            found = [tool_of(item, key if isinstance(key, str) and key.isidentifier() and not depth else "")]
        tools += [tool for tool in found if tool.name != "<lambda>"]
    return tools


def everything(module: ModuleType) -> list[Tool]:
    exported = getattr(module, "__all__", None)
    names = [name for name in vars(module) if not name.startswith("_")] if exported is None else exported
    values = {name: getattr(module, name) for name in names if hasattr(module, name)}
    tools, imported = [], []
    for name, value in values.items():
        if isinstance(value, type) and exported is None and value.__module__ != module.__name__:
            continue
        found = held(value, bool(TOOL_LIST.search(name)))
        if exported is None and len(found) == 1 and is_imported(value, found[0], module):
            imported += found
        else:
            tools += found
    if not all(isinstance(tool, Plain) for tool in tools):
        return tools  # where tools are marked as such, the other functions are helpers

    claimed = {id(tool.function) for tool in tools}
    decorators = set(re.findall(r"^\s*@(\w+)", source_of(module), re.MULTILINE))
    for name, value in values.items():
        if name == "main" or name in decorators or id(value) in claimed or not is_function(value):
            continue
        if exported is not None or getattr(declared(value), "__module__", "") == module.__name__:
            claimed.add(id(value))
            tools.append(tool_of(value, name))
    return tools or imported


def is_imported(value: object, tool: Tool, module: ModuleType) -> bool:
    home = sys.modules.get(getattr(tool.function, "__module__", ""), module)
    return home is not module and any(value is other for other in vars(home).values())


def source_of(module: ModuleType) -> str:
    try:
        with open(module.__file__ or "", encoding="utf-8", errors="replace") as file:
            return file.read()
    except (OSError, AttributeError):
        return ""


def named(module: ModuleType, name: str, where: str) -> list[Tool]:
    try:
        value: Any = functools.reduce(getattr, name.split("."), module)
    except AttributeError:
        tools = everything(module)
        if matches := [tool for tool in tools if tool.name == name]:
            return matches
        choices = ", ".join(dict.fromkeys(tool.name for tool in tools)) or "none"
        raise Problem(f"{where} has nothing named {name}; its tools are: {choices}") from None
    if found := held(value, True):
        return found
    if isinstance(value, ModuleType):
        return everything(value)
    if is_function(value):
        # Some decorators register a function with a server and hand it back as it was.
        registered = [tool for other in list(vars(module).values()) for tool in held(other, False)]
        own = [tool for tool in registered if tool.function and inspect.unwrap(tool.function) is inspect.unwrap(value)]
        return own or [tool_of(value, name.rpartition(".")[2])]
    if isinstance(value, type):
        try:
            inspect.signature(value).bind()
        except (TypeError, ValueError):
            raise Problem(
                f"{name} is a class that needs arguments; make an instance in {where}, and name that"
            ) from None
        value = value()
    return held(value, True) or methods_of(value, name)


def methods_of(value: Any, name: str) -> list[Tool]:
    """The public methods that an object's class defines, or inherits from the same package."""
    package = type(value).__module__.partition(".")[0]
    bases = [base for base in type(value).__mro__ if base.__module__.partition(".")[0] == package != "builtins"]
    members = {
        key: getattr(value, key)
        for base in bases
        for key, member in vars(base).items()
        if not key.startswith("_") and not isinstance(member, property | functools.cached_property)
        if hasattr(value, key)
    }
    tools = [tool for member in members.values() for tool in held(member, False)] or held(members, True)
    return tools or ([tool_of(value.__call__, name)] if bases and callable(value) else [])
