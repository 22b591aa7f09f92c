"""OpenAI Swarm. Its tools are plain functions, so only the recorder has to know of it."""

from __future__ import annotations

from typing import Any

from ..recorder import events, functions


def record(module: Any) -> None:
    def offer(swarm: Any, tool_calls: Any, tools: Any, *_: Any, **__: Any) -> None:
        for function in tools:
            functions.observe(function, function.__name__)

    events.before(module.Swarm, "handle_tool_calls", offer)
    events.turn(module.Swarm, "handle_tool_calls")
