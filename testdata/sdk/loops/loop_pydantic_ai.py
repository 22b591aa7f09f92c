import json

import scripted
from pydantic_ai import Agent, ModelRetry, Tool
from pydantic_ai.capabilities import AbstractCapability
from pydantic_ai.exceptions import ToolFailed
from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart
from pydantic_ai.models.function import FunctionModel


def _model(messages, _info):
    last = messages[-1].parts[-1]
    if len(messages) == 1:
        return ModelResponse([ToolCallPart(*json.loads(last.content))])
    return ModelResponse([TextPart(getattr(last, "model_response_str", None) and last.model_response_str() or "retry")])


class Catcher(AbstractCapability):
    async def on_tool_execute_error(self, ctx, *, call, tool_def, args, error):
        raise ModelRetry(str(error))


class Hooks(AbstractCapability):
    async def before_tool_execute(self, ctx, *, call, tool_def, args):
        return {"how": args["how"].replace("bug", "works")}

    async def after_tool_execute(self, ctx, *, call, tool_def, args, result):
        return result.upper()


def _agent(name, special=ModelRetry, **settings):
    return Agent(FunctionModel(_model), name=name, tools=[Tool(scripted.named(name, special))], **settings)


agents = {
    agent.name: agent
    for agent in (
        _agent("default"),
        _agent("failed", ToolFailed),
        _agent("no_retries", retries=0),
        _agent("handled", capabilities=[Catcher()]),
        _agent("hooks", capabilities=[Hooks()]),
    )
}


async def _run(name, arguments):
    return (await agents[name].run(json.dumps([name, arguments]))).output


_hows = (*scripted.HOWS, "special", "invalid")
scripted.report(_run, dict.fromkeys(agents, _hows) | {"default": (*_hows, "object", "decimal", 5)})
