"""The loop, and then the calls that only `record` has to see."""

import json

import loop_adk as loop
import scripted
from google.adk.agents import Agent
from google.adk.apps import App
from google.adk.models import BaseLlm, LlmResponse
from google.adk.runners import InMemoryRunner
from google.adk.tools import FunctionTool
from google.genai import types


class Silent(BaseLlm):
    async def generate_content_async(self, llm_request, stream=False):
        yield LlmResponse(content=types.Content(role="model", parts=[types.Part(text="Hello.")]))


def _app(name, **settings):
    return App(name=name, root_agent=Agent(name=name, model=loop.Model(model="scripted"), **settings))


async def _hand_over(_name, arguments):
    app = _app("triage", sub_agents=[Agent(name=name, model=Silent(model="silent")) for name in ("billing", "faq")])
    call = {"name": "transfer_to_agent", "args": {"agent_name": arguments["how"]}}
    await InMemoryRunner(app=app).run_debug(json.dumps(call), quiet=True)


loop.apps["missing"] = loop.apps["default"]
loop.apps["waiting"] = _app("waiting", tools=[FunctionTool(scripted.named("waiting"), require_confirmation=True)])
scripted.report(loop._run, {"missing": ["works"], "waiting": ["works"]})
scripted.report(_hand_over, {"handoff": ["billing", "faq"]})
