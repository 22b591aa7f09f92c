"""Records the calls that the OpenAI Agents SDK settles itself: handoffs, unknown tools and rejected approvals."""

from __future__ import annotations

from typing import Any

from .. import blame
from ..recorder import events, handled
from ..tool import is_a


def asked(call: Any) -> events.Beginning:
    return events.Beginning(call.name, events.parsed(call.arguments))


def handed_off(step: Any, *, run_handoffs: list[Any], **_: Any) -> None:
    """The SDK makes the first handoff of a turn, and turns the others down."""
    first, *others = (asked(run.tool_call) for run in run_handoffs)
    if isinstance(step, Exception):
        handled.report(first, handled.HANDOFF, blame.message_of(step))
    elif is_a(step.next_step, "agents", "NextStepHandoff"):
        handled.report(first, handled.HANDOFF, step.next_step.new_agent, lambda agent: {"assistant": agent.name})
    else:
        handled.report(first, handled.HANDOFF, "the handoff failed")
    for other in others:
        handled.report(other, handled.ANSWERED, "another handoff of this turn came first")


def ended_on_unknown_tool(error: Any, *, response: Any, **_: Any) -> None:
    if not is_a(error, "agents", "ModelBehaviorError"):
        return
    message = blame.message_of(error)
    for item in response.output:
        if item.type == "function_call" and f"Tool {item.name} not found" in message:
            handled.report(asked(item), handled.ANSWERED, message)


def answered_unknown_tool(message: Any, *, tool_call: Any, **_: Any) -> None:
    handled.report(asked(tool_call), handled.ANSWERED, message)


def rejected(item: Any, _agent: Any, tool_call: Any, **_: Any) -> None:
    handled.report(asked(tool_call), handled.ANSWERED, item.output)


def record(module: Any) -> None:
    handled.after(module, "execute_handoffs", handed_off)
    handled.after(module, "process_model_response", ended_on_unknown_tool)
    handled.after(module, "_resolve_tool_not_found_message", answered_unknown_tool)
    handled.after(module, "function_rejection_item", rejected)
