"""The loop, and then the calls that only `record` has to see."""

import json

import loop_pydantic_ai as loop
import scripted
from pydantic_ai import Agent, DeferredToolRequests, DeferredToolResults, Tool
from pydantic_ai.capabilities import AbstractCapability
from pydantic_ai.exceptions import SkipToolExecution
from pydantic_ai.models.function import FunctionModel


class Cache(AbstractCapability):
    async def before_tool_execute(self, ctx, *, call, tool_def, args):
        raise SkipToolExecution("from the cache")


async def _decide(name, arguments):
    tool = Tool(scripted.named(name), requires_approval=True)
    agent = Agent(FunctionModel(loop._model), tools=[tool], output_type=[str, DeferredToolRequests])
    paused = await agent.run(json.dumps([name, {"how": "works"}]))
    approvals = {paused.output.approvals[0].tool_call_id: arguments["how"] == "approve"}
    await agent.run(
        message_history=paused.all_messages(), deferred_tool_results=DeferredToolResults(approvals=approvals)
    )


loop.agents["cached"] = loop._agent("cached", capabilities=[Cache()])
loop.agents["missing"] = loop.agents["default"]
loop.agents["last_try"] = loop.agents["no_retries"]
scripted.report(loop._run, {"cached": ["works"], "missing": ["works"], "last_try": ["works"]})
scripted.report(_decide, {"approval": ["approve", "reject"]})
