"""Keeps each tool once, and gives different tools different names."""

from __future__ import annotations

import functools
import inspect
import itertools
from typing import Any

from .described import Described
from .plain import Plain
from .tool import Tool, written


def distinct(tools: list[Tool]) -> list[Tool]:
    """The first tool of a name keeps it, and the next is `name_2`."""
    taken = {tool.name for tool in tools}
    kept: dict[str, list[Tool]] = {}
    result = []
    for tool in as_used(tools):
        namesakes = kept.setdefault(tool.name, [])
        if any(is_same(tool, other) for other in namesakes):
            continue
        if namesakes:
            numbered = (f"{tool.name}_{number}" for number in itertools.count(2))
            tool.name = next(name for name in numbered if name not in taken)
            taken.add(tool.name)
        namesakes.append(tool)
        result.append(tool)
    return result


def as_used(tools: list[Tool]) -> list[Tool]:
    """Drops a tool that was also found as it is really used: in an app, as an instance, or under a prefix."""
    sharing: dict[int, list[Tool]] = {}
    for tool in tools:
        sharing.setdefault(id(written(tool.function) or tool), []).append(tool)
    return [
        tool
        for tool in tools
        if not any(gives_way(tool, other) for other in sharing[id(written(tool.function) or tool)])
    ]


def gives_way(tool: Tool, other: Tool) -> bool:
    if other.spare:
        return False
    if tool.spare:
        return True
    if type(tool) is Plain and not isinstance(other, Plain | Described):
        return tool.function is other.function  # its agent has callbacks and ways with errors
    if isinstance(tool, Described) or bindings(tool.function) != bindings(other.function):
        return False
    return other.name.endswith(f"_{tool.name}")


def is_same(tool: Tool, other: Tool) -> bool:
    """Whether two tools of one name are one tool that was found twice."""
    if tool.function is None or other.function is None:
        return tool.description == other.description
    first, second = written(tool.function), written(other.function)
    if isinstance(tool, Plain):
        return first is second and bindings(tool.function) == bindings(other.function)
    # A framework may wrap a function anew for each agent that has it.
    same_code = getattr(first, "__code__", first) is getattr(second, "__code__", second)
    return first is second or same_code and tool.description == other.description


def bindings(function: Any) -> list[int]:
    """What a partial or a method holds besides its function."""
    if isinstance(function, functools.partial):
        return [*map(id, function.args), *map(id, function.keywords.values())]
    return [id(function.__self__)] if inspect.ismethod(function) else []
