"""Runs a LangChain tool in its ToolNode, whose settings and middleware decide what becomes of an exception."""

from __future__ import annotations

import functools
import sys
from importlib import import_module
from typing import Any

from .. import blame, loop, standins
from ..tool import Lacking, raised

REMEDY = (
    "Raise ToolException from a tool with handle_tool_error=True, or give the ToolNode handle_tool_errors=True; "
    "with create_agent, catch it in a wrap_tool_call middleware."
)

# By the id of a tool: the first ToolNode that has it.
nodes: dict[int, Any] = {}
# The graphs and fallbacks that were seen, and the ids of the graphs' nodes that have no error handler.
wrappers: list[Any] = []
unguarded: set[int] = set()


def note_node(node: Any) -> None:
    for tool in node.tools_by_name.values():
        nodes.setdefault(id(tool), node)


def note_wrapper(wrapper: Any) -> None:
    wrappers.append(wrapper)


def note_graph(graph: Any) -> list[Any]:
    """Returns what the graph's nodes run."""
    note_wrapper(graph)
    defaults = getattr(getattr(graph, "builder", graph), "_node_defaults", None)
    inside = []
    for node in graph.nodes.values():
        inside.append(getattr(node, "bound", None) or getattr(node, "runnable", None))
        if not getattr(node, "error_handler_node", None) and not getattr(defaults, "error_handler", None):
            unguarded.add(id(inside[-1]))
    return inside


def remedy_for(tool: Any) -> str:
    """A ToolNode that a graph does not run directly may be inside a fallback, or a function that catches."""
    node = nodes.get(id(tool))
    return REMEDY if node is not None and (id(node) in unguarded or not wrappers) else ""


@functools.cache
def store() -> Any:
    return standins.given("store") or import_module("langgraph.store.memory").InMemoryStore()


@functools.cache
def watcher() -> Any:
    """A callback handler that has the host see what a ToolNode goes on to swallow."""
    members = {
        "run_inline": True,
        "on_tool_error": lambda self, error, **_: raised.append(error),
        "on_tool_end": lambda self, output, **_: raised.clear(),  # a retry worked, or the tool dealt with another's
    }
    return type("Watcher", (import_module("langchain_core.callbacks").BaseCallbackHandler,), members)()


def skip_backoff() -> None:
    """The waits of ToolRetryMiddleware would look like a hang."""
    retry = sys.modules.get("langchain.agents.middleware.tool_retry")
    if retry is not None:
        vars(retry)["calculate_delay"] = lambda *_, **__: 0


def wants_async(error: NotImplementedError) -> bool:
    """Whether a middleware has only an async form."""
    return blame.entries(error)[-1].tb_frame.f_globals.get("__name__") == "langchain.agents.middleware.types"


class Configurable(standins.State):
    """LangChain looks for keys of its own in it, also below a user's middleware, and the user needs none of them."""

    def get(self, key: str, default: Any = None) -> Any:
        is_langchain = sys._getframe(1).f_code.co_name == "ensure_config"
        return dict.get(self, key, default) if is_langchain else super().get(key, default)

    def copy(self) -> Configurable:
        return Configurable(self)


class Graph:
    """Runs a tool in a ToolNode, in a graph: only there does it get its state, store, runtime and stream."""

    def __init__(self, tool: Any) -> None:
        self.tool = tool
        self.spare_node = import_module("langgraph.prebuilt").ToolNode([tool], handle_tool_errors=False)
        self.messages = import_module("langchain_core.messages")
        self.outputs: list[Any] = []
        graph = import_module("langgraph.graph").StateGraph(dict)
        graph.add_node("tools", import_module("langchain_core.runnables").RunnableLambda(self.step, self.astep))
        graph.set_entry_point("tools")
        self.graph = graph.compile(store=store())
        skip_backoff()

    @property
    def node(self) -> Any:
        return nodes.get(id(self.tool), self.spare_node)

    @property
    def messages_key(self) -> str:
        return getattr(self.node, "_messages_key", None) or getattr(self.node, "messages_key", "messages")

    def inputs(self, call: Any, config: Any) -> tuple[Any, Any]:
        state = standins.state().copy()
        earlier = dict.get(state, self.messages_key) or [self.messages.HumanMessage("Hello.")]
        state[self.messages_key] = [*earlier, self.messages.AIMessage("", tool_calls=[call])]
        config = {**config, "configurable": Configurable(config["configurable"])}
        if self.node is not self.spare_node:
            config["callbacks"] = [watcher()]
        return state, config

    def step(self, call: Any, config: Any) -> None:
        try:
            self.outputs.append(self.node.invoke(*self.inputs(call, config)))
        except NotImplementedError as error:
            if not wants_async(error):
                raise
            loop.finish(self.astep(call, config))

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
        return output[self.messages_key][0] if isinstance(output, dict) else output[0]
