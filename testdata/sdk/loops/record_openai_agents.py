"""The loop, and then the calls that only `record` has to see."""

import json

import agents as sdk
import loop_openai_agents as loop
import scripted


def _refuse(_context):
    raise ValueError("closed")


_billing, _faq, _closed = (sdk.Agent(name, model=loop.Model()) for name in ("billing", "faq", "closed"))
_triage = sdk.Agent("triage", model=loop.Model(), handoffs=[_billing, _faq, sdk.handoff(_closed, on_handoff=_refuse)])
_careful = loop._agent("approval", needs_approval=True)


async def _hand_over(_name, arguments):
    await sdk.Runner.run(_triage, json.dumps([f"transfer_to_{arguments['how']}", {}]))


async def _miss(name, arguments):
    await sdk.Runner.run(
        _triage, json.dumps([name, {}]), run_config=sdk.RunConfig(tool_not_found_behavior=arguments["how"])
    )


async def _decide(name, arguments):
    paused = await sdk.Runner.run(_careful, json.dumps([name, {"how": "works"}]))
    state = paused.to_state()
    getattr(state, arguments["how"])(paused.interruptions[0])
    await sdk.Runner.run(_careful, state)


scripted.report(_hand_over, {"handoff": ["billing", "faq", "closed"]})
scripted.report(_miss, {"missing": ["raise_error", "return_error_to_model"]})
scripted.report(_decide, {"approval": ["approve", "reject"]})
