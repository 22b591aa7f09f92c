"""LangChain and LangGraph."""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable
from importlib import import_module
from typing import Any

from .. import blame, standins
from ..recorder import events
from ..tool import Lacking, Refused, Schema, Tool, is_a

SUBCLASSED = ("BaseTool", "BaseToolkit")
CALL_ID = "call_agentkit"


def find(value: Any) -> list[Tool] | None:
    if is_a(value, "langchain_core", "BaseTool"):
        return [tool_of(value)]
    if is_a(value, "langchain_core", "BaseToolkit"):
        inside = value.get_tools()
    elif is_a(value, "langgraph", "ToolNode"):
        inside = value.tools_by_name.values()
    elif is_a(value, "langgraph", "Pregel", "StateGraph"):
        inside = [getattr(node, "bound", None) or getattr(node, "runnable", None) for node in value.nodes.values()]
    elif is_a(value, "langchain_core", "Runnable") and isinstance(vars(value).get("tools"), list):  # an AgentExecutor
        inside = value.tools
    else:
        return None
    return [tool for item in inside for tool in find(item) or ()]


def adopt(function: Callable[..., Any]) -> Tool:
    return tool_of(import_module("langchain_core.tools").tool(function))


def function_of(tool: Any) -> Any:
    return getattr(tool, "func", None) or getattr(tool, "coroutine", None) or tool._run


def schema_of(tool: Any) -> Schema:
    convert = import_module("langchain_core.utils.function_calling").convert_to_openai_tool
    model = tool.tool_call_schema
    # The provider's form cuts a type that contains itself short.
    if tool.args_schema is not None and hasattr(model, "model_json_schema"):
        return dict(model.model_json_schema())
    return dict(convert(tool)["function"]["parameters"])


def injected(tool: Any) -> set[str]:
    """The arguments that the agent fills in, and the model never sees."""
    declared = getattr(tool.get_input_schema(), "model_fields", {}) if isinstance(tool.args_schema, type) else {}
    return {*declared, *getattr(tool, "_injected_args_keys", ())} - {
        *getattr(tool.tool_call_schema, "model_fields", tool.args)
    }


def outcome(output: Any) -> Any:
    if not is_a(output, "langchain_core", "ToolMessage"):
        return getattr(output, "update", output) if is_a(output, "langgraph", "Command") else output
    if output.status == "error":
        raise Refused(output.content)
    return output.content


def tool_of(tool: Any) -> Tool:
    hidden = injected(tool)
    base = import_module("langchain_core.tools").BaseTool
    is_async = bool(tool.coroutine) if hasattr(tool, "coroutine") else type(tool)._arun is not base._arun
    runner = Graph(tool) if "langgraph" in sys.modules else tool

    def request(arguments: dict[str, Any]) -> tuple[Any, Any]:
        state = standins.state()
        values = {key: value for key, value in arguments.items() if key not in hidden}
        values |= {key: state[key] for key in hidden & state.keys()}
        return {"type": "tool_call", "id": CALL_ID, "name": tool.name, "args": values}, {"configurable": state.copy()}

    def explain(error: Exception) -> None:
        for cause in blame.causes(error):
            if type(cause) is KeyError and blame.entries(cause)[-1].tb_frame.f_code.co_name == "_inject_tool_args":
                raise Lacking(standins.STATE.format(cause.args[0]))
            if type(cause).__name__ == "ValidationError" and blame.passed_through(cause, "_parse_input"):
                places = {str(problem["loc"][0]) for problem in cause.errors() if problem["loc"]}  # type: ignore[attr-defined]
                if absent := sorted(places & hidden):
                    raise Lacking(standins.STATE.format(absent[0]))

    def call(arguments: dict[str, Any]) -> Any:
        try:
            return outcome(runner.invoke(*request(arguments)))
        except Exception as error:
            explain(error)
            raise

    async def acall(arguments: dict[str, Any]) -> Any:
        try:
            return outcome(await runner.ainvoke(*request(arguments)))
        except Exception as error:
            explain(error)
            raise

    return Tool(tool.name, tool.description, schema_of(tool), acall if is_async else call, function=function_of(tool))


@functools.cache
def store() -> Any:
    return standins.given("store") or import_module("langgraph.store.memory").InMemoryStore()


class Graph:
    """Runs a tool in a ToolNode, in a graph: only there does it get its state, store, runtime and stream."""

    def __init__(self, tool: Any) -> None:
        self.node = import_module("langgraph.prebuilt").ToolNode([tool], handle_tool_errors=False)
        self.messages = import_module("langchain_core.messages")
        self.outputs: list[Any] = []
        graph = import_module("langgraph.graph").StateGraph(dict)
        graph.add_node("tools", import_module("langchain_core.runnables").RunnableLambda(self.step, self.astep))
        graph.set_entry_point("tools")
        self.graph = graph.compile(store=store())

    def inputs(self, call: Any, config: Any) -> tuple[Any, Any]:
        state = standins.state().copy()
        earlier = dict.get(state, "messages") or [self.messages.HumanMessage("Hello.")]
        state["messages"] = [*earlier, self.messages.AIMessage("", tool_calls=[call])]
        return state, {**config, "configurable": standins.State(config["configurable"])}

    def step(self, call: Any, config: Any) -> None:
        self.outputs.append(self.node.invoke(*self.inputs(call, config)))

    async def astep(self, call: Any, config: Any) -> None:
        self.outputs.append(await self.node.ainvoke(*self.inputs(call, config)))

    def invoke(self, call: Any, config: Any) -> Any:
        self.graph.invoke(call, config, context=standins.context())
        return self.output()

    async def ainvoke(self, call: Any, config: Any) -> Any:
        await self.graph.ainvoke(call, config, context=standins.context())
        return self.output()

    def output(self) -> Any:
        if not self.outputs:
            raise Lacking("the tool interrupts its graph to ask a person; replace `interrupt` in a setup file")
        output = self.outputs.pop()
        return output["messages"][0] if isinstance(output, dict) else output[0]


def record(module: Any) -> None:
    def describe(tool: Any, tool_input: Any, *_: Any, **options: Any) -> events.Beginning:
        if isinstance(tool_input, dict):
            hidden = injected(tool)
            arguments = {key: value for key, value in tool_input.items() if key not in hidden}
        else:
            arguments = {next(iter(tool.args), "input"): tool_input}
        asked = options.get("tool_call_id") is not None
        # The calls of one message run in one step of the graph, and so from one checkpoint.
        step = (options.get("config") or {}).get("configurable", {}).get("checkpoint_map")
        return events.Beginning(tool.name, arguments, function_of(tool), asked, str(step) if asked and step else "")

    for name in ("run", "arun"):
        events.observe(module.BaseTool, name, describe, outcome)
