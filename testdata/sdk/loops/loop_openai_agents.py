import json
import logging

import agents as sdk
import scripted
from openai.types.responses import ResponseFunctionToolCall, ResponseOutputMessage, ResponseOutputText

logging.disable()
sdk.set_tracing_disabled(True)
Verdict = sdk.ToolGuardrailFunctionOutput


class Model(sdk.Model):
    async def get_response(self, system_instructions, input, *_, **__):
        if len(input) == 1:
            name, arguments = json.loads(input[0]["content"])
            item = ResponseFunctionToolCall(
                type="function_call", call_id="c", name=name, arguments=json.dumps(arguments)
            )
        else:
            text = ResponseOutputText(type="output_text", text=input[-1]["output"], annotations=[])
            item = ResponseOutputMessage(id="m", type="message", role="assistant", status="completed", content=[text])
        return sdk.ModelResponse([item], sdk.Usage(), None)

    def stream_response(self, *_, **__):
        raise NotImplementedError


class Hooks(sdk.AgentHooks):
    async def on_tool_end(self, context, agent, tool, result):
        result.strip()


@sdk.tool_input_guardrail
def _before(data):
    verdicts = {"raises": Verdict.reject_content("no"), "library": Verdict.raise_exception()}
    return verdicts.get(json.loads(data.context.tool_arguments)["how"].strip(), Verdict.allow())


@sdk.tool_output_guardrail
def _after(data):
    return Verdict.reject_content("withheld") if data.output.strip() == "shipped" else Verdict.allow()


def _values_only(_context, error):
    if not isinstance(error, ValueError):
        raise error
    return str(error)


async def _by_hand(_context, arguments):
    return scripted.act(json.loads(arguments)["how"])


def _agent(name, hooks=None, **settings):
    return sdk.Agent(name, model=Model(), hooks=hooks, tools=[sdk.function_tool(scripted.named(name), **settings)])


_schema = {"type": "object", "properties": {"how": {"type": "string"}}}
agents = {
    agent.name: agent
    for agent in (
        _agent("default"),
        _agent("unhandled", failure_error_function=None),
        _agent("some_handled", failure_error_function=_values_only),
        _agent("before", tool_input_guardrails=[_before]),
        _agent("after", tool_output_guardrails=[_after]),
        _agent("hooks", Hooks()),
        sdk.Agent("by_hand", model=Model(), tools=[sdk.FunctionTool("by_hand", "", _schema, _by_hand)]),
    )
}


async def _run(name, arguments):
    return (await sdk.Runner.run(agents[name], json.dumps([name, arguments]))).final_output


_calls = dict.fromkeys(agents, scripted.HOWS) | {
    "default": (*scripted.HOWS, "object", 5),
    "before": (*scripted.HOWS, 5),
    "after": ("works", "decimal"),
    "hooks": ("works", "decimal"),
}
scripted.report(_run, _calls, (sdk.ToolInputGuardrailTripwireTriggered,))
