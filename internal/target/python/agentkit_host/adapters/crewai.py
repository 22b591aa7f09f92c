"""CrewAI."""

from __future__ import annotations

import sys
from typing import Any

from ..recorder import events
from ..tool import Refused, Tool, is_a

SUBCLASSED = ("BaseTool",)


def find(value: Any) -> list[Tool] | None:
    if is_a(value, "crewai", "BaseTool", "CrewStructuredTool"):
        return [tool_of(value)]
    if is_a(value, "crewai", "Crew"):
        inside = [*value.agents, *value.tasks]
    elif is_a(value, "crewai", "BaseAgent", "Task"):
        inside = value.tools or []
    else:
        return None
    return [tool for item in inside for tool in find(item) or ()]


def name_of(tool: Any) -> str:
    """The name that the model sees: "Get order" is get_order."""
    return str(getattr(sys.modules.get("crewai.utilities.string_utils"), "sanitize_tool_name", str)(tool.name))


def function_of(tool: Any) -> Any:
    tool = getattr(tool, "_original_tool", None) or tool
    return getattr(tool, "func", None) or tool._run


def outcome(result: Any) -> Any:
    if is_a(result, "crewai", "ToolFailure"):
        raise Refused(result.message)
    return result


def tool_of(tool: Any) -> Tool:
    def call(arguments: dict[str, Any]) -> Any:
        tool.current_usage_count = 0  # its limit is for one run of a crew
        return outcome(tool.run(**arguments) if hasattr(tool, "run") else tool.invoke(arguments))

    schema = tool.args_schema.model_json_schema() if tool.args_schema else {"type": "object", "properties": {}}
    return Tool(name_of(tool), tool.description, schema, call, function=function_of(tool))


def record(module: Any) -> None:
    def run(tool: Any, /, *args: Any, **kwargs: Any) -> events.Beginning:
        arguments = dict(zip(tool.args_schema.model_fields, args, strict=False)) | kwargs
        return events.Beginning(name_of(tool), arguments, function_of(tool))

    def invoke(tool: Any, input: Any, *_: Any, **__: Any) -> events.Beginning:
        return events.Beginning(name_of(tool), events.parsed(input), function_of(tool))

    if module.__name__.endswith("structured_tool"):
        for name in ("invoke", "ainvoke"):
            events.observe(module.CrewStructuredTool, name, invoke, outcome)
    else:
        for owner in (module.BaseTool, module.Tool):
            for name in ("run", "arun"):
                events.observe(owner, name, run, outcome)
