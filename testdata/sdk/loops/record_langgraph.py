"""The loop, and then the calls that only `record` has to see."""

import json
from concurrent.futures import ThreadPoolExecutor

import loop_langgraph as loop
import scripted
from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware, wrap_tool_call
from langchain_core.messages import ToolMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command


@wrap_tool_call
def _cache(request, handler):
    if request.tool_call["args"]["how"] == "works":
        return handler(request)
    return ToolMessage("from the cache", tool_call_id=request.tool_call["id"])


@wrap_tool_call
def _in_thread(request, handler):
    with ThreadPoolExecutor() as pool:
        return pool.submit(handler, request).result()


def _decide(name, arguments):
    asking = HumanInTheLoopMiddleware({name: True})
    graph = create_agent(loop.Model(), loop._tools(name), middleware=[asking], checkpointer=InMemorySaver())
    config = {"configurable": {"thread_id": "1"}}
    graph.invoke({"messages": [json.dumps({"name": name, "args": {"how": "works"}})]}, config)
    graph.invoke(Command(resume={"decisions": [{"type": arguments["how"]}]}), config)


loop.graphs["cached"] = create_agent(loop.Model(), loop._tools("cached"), middleware=[_cache])
loop.graphs["threaded"] = create_agent(loop.Model(), loop._tools("threaded"), middleware=[_in_thread])
loop.graphs["missing"] = loop.graphs["node"]
loop.graphs["async_missing"] = loop.graphs["node"]
scripted.report(loop._run, {"cached": ["works", "bug"], "threaded": ["works"], "missing": ["works"]})
scripted.report(
    lambda name, arguments: loop._run_async(name, {"messages": [json.dumps({"name": name, "args": arguments})]}),
    {"async_missing": ["works"]},
)
scripted.report(_decide, {"approval": ["approve", "reject"]})
