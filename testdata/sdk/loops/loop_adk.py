import json
import logging

import scripted
from google.adk.agents import Agent
from google.adk.apps import App
from google.adk.models import BaseLlm, LlmResponse
from google.adk.plugins import BasePlugin, ReflectAndRetryToolPlugin
from google.adk.runners import InMemoryRunner
from google.genai import types

logging.disable()
tools = []  # agentkit finds each function here first, and must still call it as its agent does


class Model(BaseLlm):
    async def generate_content_async(self, llm_request, stream=False):
        last = llm_request.contents[-1].parts[0]
        if last.function_response:
            part = types.Part(text=json.dumps(last.model_dump(mode="json")["function_response"]["response"]))
        else:
            part = types.Part.from_function_call(**json.loads(last.text))
        yield LlmResponse(content=types.Content(role="model", parts=[part]))


class Catcher(BasePlugin):
    async def on_tool_error_callback(self, *, tool, tool_args, tool_context, error):
        return {"error": str(error)}


def _app(name, plugins=(), **callbacks):
    tools.append(scripted.named(name))
    agent = Agent(name=name, model=Model(model="scripted"), tools=tools[-1:], **callbacks)
    return App(name=name, root_agent=agent, plugins=list(plugins))


def _log_in(callback_context):
    callback_context.state["user"] = "Ada"


def _before(tool, args, tool_context):
    if args["how"].strip() == "library":
        return {"cached for": tool_context.state["user"]}
    args["how"] = args["how"].replace("bug", "works")
    return None


async def _after(_tool, _args, _context, response):
    return {"altered": response.upper()}


apps = {
    app.name: app
    for app in (
        _app("default"),
        _app("handled", on_tool_error_callback=lambda tool, args, tool_context, error: {"error": str(error)}),
        _app("passed_on", on_tool_error_callback=lambda tool, args, tool_context, error: None),
        _app("plugin", [Catcher("catcher")]),
        _app("reflecting", [ReflectAndRetryToolPlugin(max_retries=1)]),
        _app("before", before_agent_callback=_log_in, before_tool_callback=_before),
        _app("after", after_tool_callback=_after),
    )
}


async def _run(name, arguments):
    events = await InMemoryRunner(app=apps[name]).run_debug(json.dumps({"name": name, "args": arguments}), quiet=True)
    return events[-1].content.parts[0].text


_calls = dict.fromkeys(apps, scripted.HOWS) | {
    "default": (*scripted.HOWS, "object", "decimal", "number keys"),
    "before": (*scripted.HOWS, 5),
    "after": ("works", "decimal"),
}
scripted.report(_run, _calls)
