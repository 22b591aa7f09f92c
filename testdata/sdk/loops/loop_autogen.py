import json

import scripted
from autogen_agentchat.agents import AssistantAgent
from autogen_core import FunctionCall
from autogen_core.models import CreateResult, RequestUsage
from autogen_core.tools import FunctionTool


class Model:
    model_info = dict.fromkeys(("function_calling", "vision"), True)  # noqa: RUF012

    async def create(self, messages, **_):
        name, arguments = json.loads(messages[-1].content)
        calls = [FunctionCall("call", json.dumps(arguments), name)]
        return CreateResult(finish_reason="function_calls", content=calls, usage=RequestUsage(1, 1), cached=False)


_function = scripted.named("default")
_function.__annotations__["return"] = str
agent = AssistantAgent("agent", Model(), tools=[FunctionTool(_function, "Do as told.")])


async def _run(name, arguments):
    return (await agent.run(task=json.dumps([name, arguments]))).messages[-1].content


scripted.report(_run, {"default": (*scripted.HOWS, "object", 5)})
