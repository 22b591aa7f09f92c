"""The OpenAI Agents SDK."""

from __future__ import annotations

import asyncio
import inspect
import json
from collections.abc import Callable
from importlib import import_module
from typing import Any

from .. import blame, standins
from ..recorder import events
from ..tool import Refused, Tool, Unsendable, is_a


def find(value: Any) -> list[Tool] | None:
    return tools_in(value, set()) if is_a(value, "agents", "FunctionTool", "AgentBase", "Agent") else None


def tools_in(value: Any, seen: set[int]) -> list[Tool]:
    if id(value) in seen:  # agents hand back to each other
        return []
    seen.add(id(value))
    if is_a(value, "agents", "FunctionTool"):
        agent = getattr(value, "_agent_instance", None)
        return [tool_of(value)] if agent is None else tools_in(agent, seen)
    if is_a(value, "agents", "Handoff"):
        return tools_in((getattr(value, "_agent_ref", None) or (lambda: None))(), seen)
    inside = [*value.tools, *getattr(value, "handoffs", ())] if is_a(value, "agents", "AgentBase", "Agent") else []
    return [tool for item in inside for tool in tools_in(item, seen)]


def adopt(function: Callable[..., Any]) -> Tool:
    return tool_of(import_module("agents").function_tool(function))


def enclosed(function: Any, name: str) -> Any:
    return inspect.getclosurevars(function).nonlocals.get(name) if inspect.isfunction(function) else None


def invoker_of(tool: Any) -> Any:
    """What validates and runs the tool, inside the layer that turns each exception into a message."""
    outer = tool.on_invoke_tool
    return getattr(outer, "_invoke_tool_impl", None) or enclosed(outer, "_on_invoke_tool_impl") or outer


def function_of(tool: Any) -> Any:
    return getattr(tool, "__wrapped__", None) or enclosed(invoker_of(tool), "the_func") or invoker_of(tool)


def tool_of(tool: Any) -> Tool:
    invoke, make_context = invoker_of(tool), import_module("agents.tool_context").ToolContext

    async def call(arguments: dict[str, Any]) -> Any:
        text = json.dumps(arguments)
        context = make_context(
            standins.context(), tool_name=tool.name, tool_call_id="call_agentkit", tool_arguments=text
        )
        limit = getattr(tool, "timeout_seconds", None)
        try:
            return await asyncio.wait_for(invoke(context, text), limit)
        except Exception as error:
            if blame.passed_through(error, "_validate_function_tool_output"):
                raise Unsendable("the result does not fit the tool's output type") from None
            raise

    return Tool(tool.name, tool.description, tool.params_json_schema, call, function=function_of(tool))


def record(module: Any) -> None:
    def describe(*, function_tool: Any, arguments: str, **_: Any) -> events.Beginning:
        return events.Beginning(function_tool.name, events.parsed(arguments), function_of(function_tool), True)

    def outcome(result: Any) -> Any:
        if getattr(result, "is_sdk_generated_error", False):
            raise Refused(result.output)
        return result.output

    if module.__name__ != "agents.tool":
        events.turn(module, "execute_function_tool_calls")
        return
    if hasattr(module, "_invoke_function_tool_with_metadata"):
        events.observe(module, "_invoke_function_tool_with_metadata", describe, outcome)
    else:
        events.observe(module, "invoke_function_tool", describe)
    events.before(module, "maybe_invoke_function_tool_failure_error_function", lambda error, **_: events.note(error))
