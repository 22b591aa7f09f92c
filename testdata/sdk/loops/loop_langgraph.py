import json

import scripted
from langchain.agents import create_agent
from langchain.agents.middleware import ToolRetryMiddleware, wrap_tool_call
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, ToolMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.runnables import RunnableLambda
from langchain_core.tools import StructuredTool, ToolException
from langgraph.graph import MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition


class Model(BaseChatModel):
    _llm_type = "scripted"

    def bind_tools(self, tools, **_):
        return self

    def _generate(self, messages, *_, **__):
        calls = [json.loads(messages[0].content) | {"id": "call"}] if len(messages) == 1 else []
        return ChatResult(generations=[ChatGeneration(message=AIMessage(messages[-1].content, tool_calls=calls))])


def _tools(name, **settings):
    return [StructuredTool.from_function(scripted.named(name, ToolException), **settings)]


def _graph(node, **settings):
    graph = StateGraph(MessagesState)
    graph.add_node("model", lambda state: {"messages": [Model().invoke(state["messages"])]})
    graph.add_node("tools", node, **settings)
    graph.set_entry_point("model").add_conditional_edges("model", tools_condition).add_edge("tools", "model")
    return graph.compile()


def _sorry(_state):
    return {"messages": [ToolMessage("sorry", tool_call_id="call", status="error")]}


@wrap_tool_call
def _catch(request, handler):
    try:
        return handler(request)
    except ValueError:
        return _sorry(request)["messages"][0]


@wrap_tool_call
async def _shout(request, handler):
    message = await handler(request)
    return ToolMessage(message.content.upper(), tool_call_id=message.tool_call_id, status=message.status)


graphs = {
    "default": create_agent(Model(), _tools("default")),
    "tool_handles": create_agent(Model(), _tools("tool_handles", handle_tool_error=True)),
    "middleware": create_agent(Model(), _tools("middleware"), middleware=[_catch]),
    "async_middleware": create_agent(Model(), _tools("async_middleware"), middleware=[_shout]),
    "retried": create_agent(Model(), _tools("retried"), middleware=[ToolRetryMiddleware(initial_delay=0)]),
    "node": _graph(ToolNode(_tools("node"))),
    "handled": _graph(ToolNode(_tools("handled"), handle_tool_errors=True)),
    "some_handled": _graph(ToolNode(_tools("some_handled"), handle_tool_errors=(KeyError,))),
    "fallback": _graph(ToolNode(_tools("fallback")).with_fallbacks([RunnableLambda(_sorry)])),
    "node_handler": _graph(ToolNode(_tools("node_handler")), error_handler=_sorry),
}


def _run(name, arguments):
    state = {"messages": [json.dumps({"name": name, "args": arguments})]}
    return _run_async(name, state) if name == "async_middleware" else graphs[name].invoke(state)["messages"][-1].content


async def _run_async(name, state):
    return (await graphs[name].ainvoke(state))["messages"][-1].content


_hows = (*scripted.HOWS, "special")
scripted.report(_run, dict.fromkeys(graphs, _hows) | {"default": (*_hows, "invalid", "object", 5)})
