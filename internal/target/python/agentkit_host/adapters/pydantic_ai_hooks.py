"""Runs a Pydantic AI tool between the hooks of its agent's capabilities."""

from __future__ import annotations

import json
from importlib import import_module
from typing import Any

from ..endings import ending, settled
from ..tool import raised

PACKAGE = "pydantic_ai"
REMEDY = "Catch it and raise ModelRetry(message), which Pydantic AI hands to the model."
NO_RETRIES_REMEDY = "Set retries above 0, or return the error as text."
# Their hooks do not see these, and the run goes on or waits.
SIGNALS = ("ModelRetry", "ToolFailed", "CallDeferred", "ApprovalRequired", "SkipToolExecution")

# By a tool's validator, which wrappers keep: the first agent that has it, and its retries there.
agents: dict[int, tuple[Any, int | None]] = {}


def note_agent(agent: Any, toolsets: list[Any]) -> None:
    for toolset in toolsets:
        tools = getattr(toolset, "tools", None)
        for tool in tools.values() if isinstance(tools, dict) else ():
            limits = (tool.max_retries, toolset.max_retries, getattr(agent, "_max_tool_retries", None))
            retries = next((limit for limit in limits if limit is not None), None)
            agents.setdefault(id(tool.function_schema.validator), (agent, retries))


def exceptions(*names: str) -> tuple[type[Exception], ...]:
    module = import_module(f"{PACKAGE}.exceptions")
    return tuple(getattr(module, name) for name in names if hasattr(module, name))


class Hooks:
    def __init__(self, toolset: Any, name: str, offered: Any) -> None:
        self.toolset = toolset
        self.name = name
        self.offered = offered
        self.signals = exceptions(*SIGNALS)
        self.retried = (*exceptions("ModelRetry"), import_module("pydantic").ValidationError)

    async def call(self, arguments: dict[str, Any], context: Any) -> Any:
        agent, retries = agents.get(id(self.offered.args_validator), (None, None))
        capability = getattr(agent, "root_capability", None)
        with ending(REMEDY if agent else "", *self.signals, *self.retried):
            try:
                if capability is None:
                    return await self.execute(await self.validate(arguments, context), context)
                return await self.call_with(capability, arguments, context)
            except self.retried:
                with ending(NO_RETRIES_REMEDY if retries == 0 else ""):
                    raise

    async def validate(self, arguments: Any, context: Any) -> Any:
        text = arguments if isinstance(arguments, str) else json.dumps(arguments)
        values = self.offered.args_validator.validate_json(text)
        check = getattr(self.offered, "args_validator_func", None)
        if check:
            await settled(check(context, **values))
        return values

    async def execute(self, values: Any, context: Any) -> Any:
        return await self.toolset.call_tool(self.name, values, context, self.offered)

    async def call_with(self, capability: Any, arguments: dict[str, Any], context: Any) -> Any:
        part = import_module(f"{PACKAGE}.messages").ToolCallPart(self.name, arguments, context.tool_call_id)
        about = {"call": part, "tool_def": self.offered.tool_def}

        async def run(values: Any) -> Any:
            values = await capability.before_tool_execute(context, args=values, **about)
            try:
                result = await self.execute(values, context)
            except self.signals:
                raise
            except Exception as error:
                raised.append(error)
                result = await capability.on_tool_execute_error(context, args=values, error=error, **about)
            return await capability.after_tool_execute(context, args=values, result=result, **about)

        sent = await capability.before_tool_validate(context, args=arguments, **about)
        values = await capability.after_tool_validate(context, args=await self.validate(sent, context), **about)
        try:
            return await capability.wrap_tool_execute(context, args=values, handler=run, **about)
        except exceptions("SkipToolExecution") as skipped:
            return vars(skipped)["result"]
