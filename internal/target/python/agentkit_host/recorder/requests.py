"""Tracks whether the calls that a model asked for reach their tools."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from contextvars import ContextVar


class Request:
    def __init__(self, tool: str) -> None:
        self.tool = tool
        self.reached = False


waiting: set[Request] = set()
current: ContextVar[Request | None] = ContextVar("agentkit_request", default=None)


@contextlib.contextmanager
def opened(tool: str) -> Iterator[Request]:
    request = Request(tool)
    waiting.add(request)
    token = current.set(request)
    try:
        yield request
    finally:
        waiting.discard(request)
        with contextlib.suppress(ValueError):  # an abandoned coroutine is closed in another context
            current.reset(token)


def reach(tool: str) -> None:
    """Notes that a tool starts. In a thread that did not inherit the context, any request may be meant."""
    own = current.get()
    candidates = [own] if own is not None and own in waiting else list(waiting)
    for request in candidates:
        if request.tool == tool:
            request.reached = True
