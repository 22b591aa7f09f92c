import json
import logging
import os

os.environ.update(CREWAI_DISABLE_TELEMETRY="true", CREWAI_TRACING_ENABLED="false", OTEL_SDK_DISABLED="true")

import crewai
import scripted
from crewai.hooks import register_after_tool_call_hook, register_before_tool_call_hook
from crewai.tools import tool

logging.disable()
_asked = []


class Model(crewai.BaseLLM):
    def supports_function_calling(self):
        return True

    def call(self, messages, *_, **__):
        results = [message["content"] for message in messages if message["role"] == "tool"]
        if results:
            return results[-1]
        name, arguments = _asked[-1]
        return [{"id": "call", "function": {"name": name, "arguments": json.dumps(arguments)}}]


def _crew(name, **settings):
    agent = crewai.Agent(
        role=name, goal="Obey.", backstory="None.", llm=Model(model="scripted"), tools=[tool(scripted.named(name))]
    )
    task = crewai.Task(description="Call it.", expected_output="Its result.", agent=agent)
    return crewai.Crew(agents=[agent], tasks=[task], cache=False, **settings)


def _before(context):
    if context.tool_name != "hooks":
        return None
    context.tool_input["how"] = context.tool_input["how"].replace("bug", "works")
    return context.tool_input["how"] != "decimal"


register_before_tool_call_hook(_before)
register_after_tool_call_hook(lambda context: context.tool_result.upper() if context.tool_name == "hooks" else None)
crews = {"default": _crew("default"), "strict": _crew("strict", tool_failure_policy="raise"), "hooks": _crew("hooks")}


def _run(name, arguments):
    _asked.append((name, arguments))
    return crews[name].kickoff().raw


scripted.report(_run, {"default": (*scripted.HOWS, "object"), "strict": scripted.HOWS, "hooks": ("bug", "decimal")})
